"""Each command that simulates many alternatives, and the library call that does the same."""

import time
from unittest.mock import patch

import rtsim
from benchmarks.commands import among_inputs, print_times
from benchmarks.measuring import print_table, timed
from rtsim import load
from rtsim.simulation.run import SimulationModel

TITLE = "Searches"
CALLS = {
    "compare policies shop.yaml --placement kubernetes,binpack --jobs 1": lambda: rtsim.compare(
        load("shop.yaml"), placement=["kubernetes", "binpack"], jobs=1
    ),
    "sweep shop.yaml --vary nodes.node.cpus=3,4,8 --jobs 1": lambda: rtsim.sweep(
        load("shop.yaml"), "nodes.node.cpus=3,4,8", jobs=1
    ),
    "explain shop.yaml --jobs 1": lambda: rtsim.explain(load("shop.yaml"), jobs=1),
    "calibrate host.yaml --traces spans.jsonl --jobs 1": lambda: rtsim.calibrate(
        load("host.yaml"), traces=["spans.jsonl"], jobs=1
    ),
    "tune shop.yaml --load --jobs 1": lambda: rtsim.tune(load("shop.yaml"), load=True, jobs=1),
    "plan shop.yaml --catalog machines.csv --jobs 1": lambda: rtsim.plan(load("shop.yaml"), "machines.csv", jobs=1),
    "plan shop.yaml --catalog machines.csv --survive node --jobs 1": lambda: rtsim.plan(
        load("shop.yaml"), "machines.csv", survive="node", jobs=1
    ),
    "plan plant.yaml --catalog machines.csv --jobs 1": lambda: rtsim.plan(load("plant.yaml"), "machines.csv", jobs=1),
    "rightsize shop.yaml --jobs 1": lambda: rtsim.rightsize(load("shop.yaml"), jobs=1),
}


def share_of_set_up(call):
    """Of its CPU time, in placing pods and building runs."""
    boot, spent = SimulationModel.boot, []

    def timed_boot(*arguments):
        start = time.process_time()
        simulation = boot(*arguments)
        spent.append(time.process_time() - start)
        return simulation

    with patch.object(SimulationModel, "boot", timed_boot):
        seconds, _ = timed(call)
    return len(spent), f"{sum(spent) / seconds:.0%}"


def main():
    print_times(CALLS)
    with among_inputs(1):
        rows = (
            (f"`rtsim {arguments.removesuffix(' --jobs 1')}`", *share_of_set_up(call))
            for arguments, call in CALLS.items()
        )
        print_table(("Search", "Boots", "Placing and building"), rows)
