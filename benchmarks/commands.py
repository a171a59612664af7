"""Each command that reads, runs or writes once, and the library call that does the same."""

import compileall
import time
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import rtsim
from benchmarks.inputs import write_inputs
from benchmarks.measuring import children_cpu_seconds, output_of, print_table, timed
from rtsim import load

TITLE = "Commands and library calls"
MOST_ROUNDS, SECONDS_OF_ROUNDS = 3, 0.6
LARGER = 10
START_UPS = ("--help", "run plant.yaml --replications 1 --effort 0")
CALLS = {
    "run shop.yaml --jobs 1": lambda: rtsim.simulate(load("shop.yaml"), jobs=1).to_dict(),
    "run plant.yaml --jobs 1": lambda: rtsim.simulate(load("plant.yaml"), jobs=1).to_dict(),
    "run shop.yaml --jobs 1 --report out.html": lambda: rtsim.simulate(load("shop.yaml"), jobs=1).to_html("out.html"),
    "run cluster.yaml": lambda: rtsim.simulate(load("cluster.yaml")).to_dict(),
    "place cluster.yaml": lambda: rtsim.place(load("cluster.yaml")),
    "import deployments.yaml": lambda: rtsim.import_files("deployments.yaml"),
    "import spans.jsonl": lambda: rtsim.import_files("spans.jsonl"),
    "import sched.txt.gz": lambda: rtsim.import_files("sched.txt.gz"),
    "fit cyclictest.log": lambda: rtsim.fit("cyclictest.log"),
    "fit-distribution times.csv": lambda: rtsim.fit_distribution("times.csv"),
    "export kubernetes shop.yaml": lambda: rtsim.export_kubernetes(load("shop.yaml")),
    "export trace plant.yaml -o out.json": lambda: rtsim.export_trace(load("plant.yaml")),
    "export jobs plant.yaml -o out.csv": lambda: rtsim.export_jobs(load("plant.yaml")),
}


@contextmanager
def among_inputs(size):
    # As an installed package has it, even where Python is told to write no bytecode.
    compileall.compile_dir(Path(rtsim.__file__).parent, quiet=2)
    with TemporaryDirectory() as folder, chdir(folder):
        write_inputs(size)
        yield


def cpu_seconds_with_workers():
    return time.process_time() + children_cpu_seconds()


def least_seconds(call, clock=cpu_seconds_with_workers):
    """The best of several rounds, or of fewer where they are long."""
    rounds = []
    while len(rounds) < MOST_ROUNDS and sum(rounds) < SECONDS_OF_ROUNDS:
        rounds.append(timed(call, clock)[0])
    return min(rounds)


def command_seconds(arguments, clock=children_cpu_seconds):
    return least_seconds(partial(output_of, "rtsim", *arguments.split()), clock)


def print_times(calls):
    rows = {arguments: [f"`rtsim {arguments.replace(' --jobs 1', '')}`"] for arguments in calls}
    for size in (1, LARGER):
        with among_inputs(size):
            for arguments, call in calls.items():
                rows[arguments] += [f"{command_seconds(arguments):.2f}", f"{least_seconds(call):.2f}"]
    print_table(("CPU seconds", "Command", "Library", f"Command, × {LARGER}", f"Library, × {LARGER}"), rows.values())


def main():
    with among_inputs(1):
        elapsed = ((f"`rtsim {each}`", f"{command_seconds(each, time.perf_counter):.2f}") for each in START_UPS)
        print_table(("Start-up", "Elapsed s"), elapsed)
    print_times(CALLS)
