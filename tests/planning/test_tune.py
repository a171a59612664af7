import asyncio
import json
import math
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import rtsim
from rtsim import InputError, Scenario
from rtsim.cli.main import main
from rtsim.planning.search.outcome import Outcome
from rtsim.planning.tuning.knobs import Knob
from rtsim.planning.tuning.search import KnobSearch


def tune(scenario, **options):
    return rtsim.tune(scenario, jobs=1, **options)


def periodic(*tasks, cpus=1, **pod):
    return Scenario(
        duration="1s",
        nodes=[{"name": "n", "cpus": cpus}],
        workloads=[{"name": task["name"], "tasks": [task], **pod} for task in tasks],
        objectives=[{"of": f"{task['name']}/{task['name']}", "miss_ratio": 0} for task in tasks],
    )


def mm1(p99, rate=500, cpus=1):
    return Scenario(
        duration="20s",
        warmup="1s",
        nodes=[{"name": "n", "cpus": cpus}],
        workloads=[{"name": "api", "tasks": [{"name": "serve", "work": {"exponential": "1ms"}}]}],
        clients=[{"name": "users", "rate": f"{rate}/s", "calls": ["api"]}],
        objectives=[{"of": "users", "p99": p99}],
    )


def reserved(name, work, runtime="1ms"):
    reservation = {"runtime": runtime, "period": "10ms"}
    return {"name": name, "policy": "deadline", "reservation": reservation, "period": "10ms", "work": work}


FIFO = {"name": "a", "policy": "fifo", "priority": 50, "period": "10ms", "work": "1.3ms"}


def test_the_least_reservation_of_a_periodic_task_is_its_work():
    answer = tune(periodic(reserved("a", "2.37ms")), reservation="a")
    assert answer.value == pytest.approx(0.00237)
    assert answer.fails_at.text == "2.36ms"
    assert answer.changes == {"workloads.a.tasks.a.reservation.runtime": "2.37ms"}


def test_finds_a_narrow_window_between_too_little_and_refused():
    # Linux admits 90 %, so only runtimes from 3.9 to 4 ms hold.
    scenario = periodic(reserved("a", "3.9ms"), reserved("b", "4ms", runtime="4.99ms"))
    assert tune(scenario, reservation="a").value == pytest.approx(0.0039)


def test_says_so_when_no_value_holds():
    answer = tune(periodic(reserved("a", "9.5ms")), reservation="a")
    assert (answer.value, answer.met, answer.scenario) == (None, False, None)
    assert "NONE" in repr(answer)


def test_the_least_cpu_limit_covers_a_periodic_job():
    answer = tune(periodic({"name": "a", "period": "100ms", "work": "25ms"}, cpu_request="500m"), cpu_limit="a")
    assert answer.value == 0.25
    assert answer.scenario.workloads[0].cpu_request == answer.scenario.workloads[0].cpu_limit


def test_the_most_copies_fill_the_period():
    assert tune(periodic(FIFO), copies="a").value == 7  # 7 × 1.3 = 9.1 ms, and 8 × 1.3 = 10.4 ms


def test_the_most_load_on_mm1_is_just_under_the_formula():
    answer = tune(mm1("10ms"), load=True)
    most = (1000 - math.log(100) / 0.010) / 500
    assert 0.93 * most < answer.value <= most < answer.fails_at.value


def test_the_fewest_replicas_of_mm1():
    # Each of n replicas gets 2000 / n a second: p99 is 13.8 ms with 3, and 9.2 ms with 4.
    assert tune(mm1("11ms", rate=2000, cpus=8).replace(duration="5s"), replicas="api").value == 4


@pytest.mark.parametrize("least", [11, 14, 23, 40])
def test_no_value_short_of_a_failed_confirmation_is_left_as_likely(least):
    async def screen(scenario):
        return Outcome("undecided", "", promising=True) if scenario.nodes[0].cpus >= 10 else Outcome("missed", "")

    async def confirm(scenario, patience):
        return Outcome("met" if scenario.nodes[0].cpus >= least else "missed", ""), SimpleNamespace(findings=None)

    knob = Knob("CPUs", "least", range(1, 65), (), 0, lambda _: {}, lambda cpus: mm1("1s", cpus=cpus))
    search = KnobSearch(knob, SimpleNamespace(screen=screen, confirm=confirm, options=SimpleNamespace(effort=1)), 1)
    asyncio.run(search.run())
    assert search.confirmation[0] == least
    assert min(cpus for cpus, outcome in search.outcomes.items() if outcome.holds) == least


def test_a_boot_that_fails_at_any_load_is_not_escaped_by_drawing_others():
    # In about one boot in a hundred, three loops share a node and the lowest is always late.
    scenario = rtsim.load(Path(__file__).parents[2] / "examples/edge.yaml")
    answers = (tune(scenario.replace(seed=seed), load=True) for seed in range(8))
    found = next(answer for answer in answers if answer.value != 0.5)
    assert found.value is None
    assert (found.tried[-1].value, found.tried[-1].outcome.binding.value) == (0.01, 1)


def test_a_period_is_not_taken_to_be_monotonic():
    high = {"name": "a", "policy": "fifo", "priority": 60, "period": "10ms", "work": "2ms"}
    low = {"name": "b", "policy": "fifo", "priority": 50, "period": "20ms", "offset": "3ms", "work": "4ms"}
    scenario = periodic(high, low | {"deadline": "5ms"})
    # b runs in a's shadow only where their periods stay in step.
    answer = tune(scenario, least="workloads.b.tasks.b.period=7ms,9ms,10ms,11ms,13ms,20ms")
    assert answer.value == pytest.approx(0.010)
    assert [probe.text for probe in answer.fails_again] == ["11ms", "13ms"]


def test_any_quantity_can_be_searched_in_a_range():
    # A node without a latency profile must leave 100 µs for the wake-up.
    assert tune(periodic(FIFO | {"deadline": "4.56ms"}), most="workloads.a.tasks.a.work=1ms..9ms").value == 0.00446
    assert tune(periodic(FIFO | {"count": 20}), least="nodes.n.cpus=1..8").value == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one"),
        ({"load": True, "copies": "a"}, "exactly one"),
        ({"copies": "b"}, "no workload is called 'b'"),
        ({"reservation": "a"}, "has no reservation"),
        ({"cpu_limit": "a"}, "only the fair class"),
        ({"replicas": "a"}, "serves no requests"),
        ({"least": "placement=binpack,random"}, "does not hold a number"),
        ({"least": "nodes.n.cpus=2"}, "a range"),
    ],
)
def test_a_question_without_an_answer_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        tune(periodic(FIFO), **options)


def test_the_command(tmp_path):
    path = tmp_path / "s.json"
    path.write_text(periodic(FIFO).model_dump_json(exclude_unset=True))
    arguments = ["tune", str(path), "--copies", "a", "--jobs", "1"]
    assert json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)["value"] == 7
    assert "replicas of a: 7" in CliRunner().invoke(main, arguments).stdout


def test_many_objectives_do_not_starve_each_other_of_runs():
    serve = {"name": "serve", "work": {"exponential": "1ms"}}
    scenario = Scenario(
        duration="5s",
        nodes=[{"name": "n", "count": 6, "cpus": 1}],
        workloads=[{"name": f"api{index}", "cpu_request": "900m", "tasks": [serve]} for index in range(6)],
        clients=[{"name": f"users{index}", "rate": "250/s", "calls": [f"api{index}"]} for index in range(6)],
        objectives=[{"of": f"users{index}", "p99": "10ms"} for index in range(6)],
    )
    # Each is M/M/1, whose p99 is ln(100) / (1000 - rate). This effort is too little for all six together.
    assert 1 <= tune(scenario, load=True, effort=0.03).value <= (1000 - 100 * math.log(100)) / 250
