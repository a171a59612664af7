import pytest

import rtsim
from rtsim.execution.options import RunOptions
from rtsim.execution.runner import runner_for
from rtsim.planning.search import by_node
from rtsim.results.verdicts.consequences import consequences
from rtsim.results.verdicts.judgement import Judgement, severity


def two_nodes(works, miss_ratio=0.001):
    """Each has four loops on one CPU, whose deadlines no analysis vouches for."""

    def loop(index, work):
        task = {"name": "job", "period": "10ms", "work": {"exponential": work}}
        return {"name": f"plc{index}", "node": f"box-{index // 4}", "tasks": [task]}

    return rtsim.Scenario(
        duration="1s",
        nodes=[{"name": "box", "count": 2, "cpus": 1}],
        workloads=[loop(index, work) for index, work in enumerate(works)],
        objectives=[{"of": f"plc{index}/job", "miss_ratio": miss_ratio} for index in range(len(works))],
    )


@pytest.fixture
def judge(monkeypatch):
    """Gives the verdicts, and the number of objectives on each node that was simulated for them."""
    verdicts, simulated, nodes = by_node.NodeVerdicts(), by_node.simulated, []

    async def counted(scenario, options):
        nodes.extend([len(scenario.objectives)] * (len(scenario.machines) == 1))
        return await simulated(scenario, options)

    def judged(scenario, **options):
        nodes.clear()
        with runner_for(1, None) as runner:
            result = runner.drive(verdicts.result(scenario, RunOptions(stop_at_miss=True, **options), ()))
        return [judgement.verdict for judgement in result.objectives], nodes

    monkeypatch.setattr(by_node, "simulated", counted)
    return judged


def test_objectives_on_one_node_share_its_runs_and_later_candidates_reuse_them(judge):
    scenario = two_nodes(["200us"] * 8)
    assert judge(scenario) == (["met"] * 8, [4, 4])
    assert judge(scenario) == (["met"] * 8, [])


def test_the_node_that_fared_worst_is_judged_first_and_its_miss_ends_it(judge):
    # Four jobs of 1 ms on average take over 10 ms together in 1 % of the periods.
    verdicts, nodes = judge(two_nodes(["200us"] * 4 + ["1ms"] * 4))
    assert "missed" in verdicts[4:]
    assert (verdicts[:4], nodes) == (["undecided"] * 4, [4])


def test_a_verdict_that_a_neighbours_miss_cut_short_is_not_reused(judge):
    scenario = two_nodes(["200us"] * 4 + ["1ms"] * 4)
    lax = [rtsim.Objective(of=f"plc{index}/job", miss_ratio=0.1) for index in range(4, 8)]
    verdicts, _ = judge(scenario.replace(objectives=[*scenario.objectives[4:7], lax[-1]]))
    assert ("missed" in verdicts, verdicts[-1]) == (True, "undecided")
    assert judge(scenario.replace(objectives=lax)) == (["met"] * 4, [4])


def test_each_objective_can_have_the_whole_effort():
    # Each limit is the true p99, so its verdict spends all it has.
    task = {"name": "serve", "rate": "500/s", "work": {"exponential": "1ms"}}
    scenario = rtsim.Scenario(
        duration="1s",
        seed=2,
        nodes=[{"name": "box", "count": 2, "cpus": 1}],
        workloads=[{"name": f"api{index}", "node": f"box-{index}", "tasks": [task]} for index in range(2)],
        objectives=[{"of": f"api{index}/serve", "p99": "9.21ms"} for index in range(2)],
    )
    shared, each = (
        rtsim.Runner(jobs=1).run([rtsim.Trial(scenario, effort=0.01, effort_for_each=own)])[0].findings.events
        for own in (False, True)
    )
    assert shared <= 1.02 * 1_500_000 < each <= 1.02 * 3_000_000


def test_objectives_that_are_only_undecided_are_not_said_to_fail():
    verdicts = ["missed"] * 4 + ["undecided"] * 2
    said = consequences([Judgement("plc", "miss_ratio", 0.001, verdict, 0.01) for verdict in verdicts])
    assert said.endswith("1 more would not hold, and 2 more stayed undecided")


def test_where_no_job_was_late_the_least_certain_objective_is_the_closest_to_its_limit():
    proved = Judgement("a", "miss_ratio", 0.001, "met", 0, method="analysis")
    counted = [Judgement(of, "miss_ratio", 0.001, "met", 0, 0, high) for of, high in (("b", 1e-5), ("c", 9e-4))]
    assert [own.of for own in sorted([proved, *counted], key=severity)] == ["c", "b", "a"]
