"""Verdicts by analysis, which hold for every phase and at the peak of every load."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from rtsim.analysis.bounds import node_kinds, response_bounds
from rtsim.analysis.miss_probability import late_share
from rtsim.results.verdicts.criteria import Breaches
from rtsim.results.wording import format_share, format_time
from rtsim.scenario import Node, Scenario, Workload
from rtsim.scenario.ids import TaskRef
from rtsim.scenario.units import SECOND

_MOST_THREADS = 100


@dataclass(frozen=True)
class Proof:
    """Either a bound on every response, in nanoseconds, or one on the share of jobs that break the criterion."""

    response: int | None = None
    share: float = 0

    def __str__(self) -> str:
        if self.response is not None:
            return f"response-time analysis, by which no job takes over {format_time(self.response / SECOND)}"
        share = format_share(max(self.share, 1e-30))
        return f"probabilistic response-time analysis, by which at most {share} of the jobs take too long"


class Analysis:
    """Of one scenario under some placements, in each of which no pod moves."""

    def __init__(self, scenario: Scenario, placements: Sequence[Mapping[str, str]]) -> None:
        self._scenario, self._placements = scenario, placements

    def proof(self, breaches: Breaches) -> Proof | None:
        """That the criterion is met."""
        criterion, scenario = breaches.criterion, self._scenario
        task = scenario.graph.tasks.get(criterion.of)
        if not (task and task.spec.realtime and self._placements and criterion.time_limit) or _may_move(scenario):
            return None
        limit, bound = criterion.time_limit - breaches.room, self._responses.get(task.name)
        if bound is not None and bound <= limit and not breaches.series.dropped:
            return Proof(bound)
        changes = any(workload.autoscale or workload.end for workload in scenario.workloads)
        if changes or scenario.has_rt_groups or criterion.is_mean:
            return None
        # It takes so many late jobs in a row to break the bound once.
        in_a_row = criterion.limit + 1 if criterion.metric.unit == "number" else 1
        share = self._late_share(task, limit, breaches.allowed * in_a_row)
        return Proof(share=share) if share <= breaches.allowed * in_a_row else None

    @cached_property
    def _kinds(self) -> list[tuple[Node, list[Workload]]]:
        return node_kinds(self._scenario, *self._placements)

    @cached_property
    def _responses(self) -> dict[str, int]:
        return response_bounds(self._scenario, *self._placements)

    def _late_share(self, task: TaskRef, limit: int, enough_to_fail: float) -> float:
        worst = 0.0
        for node, pods in self._kinds:
            if any(pod.name == task.workload.name for pod in pods):
                threads = sum(spec.count for pod in pods for spec in pod.tasks if spec.realtime)
                worst = max(worst, late_share(node, pods, task.name, limit) if threads <= _MOST_THREADS else 1)
                if worst > enough_to_fail:
                    break
        return worst


def _may_move(scenario: Scenario) -> bool:
    """Whether real-time threads can come or go after the runs that gave the placements have ended."""
    realtime = (workload for workload in scenario.workloads if any(task.realtime for task in workload.threads))
    return (
        any(event.at or event.lasts for event in scenario.events)
        or any(node.autoscale for node in scenario.nodes)
        or any(workload.start >= scenario.end for workload in scenario.workloads)
        or any(workload.autoscale for workload in realtime)
    )


def can_drop(scenario: Scenario, series: str) -> bool:
    """Whether anything is declared that could fail one of its jobs."""
    graph = scenario.graph
    reached = graph.downstream(series)
    tasks = [source for source in reached if isinstance(source, TaskRef)]
    return (
        any(task.spec.queue_limit is not None or task.spec.sheds for task in tasks)
        or any(edge.call.timeout for source in reached for edge in graph.edges[source.name])
        or any(node.autoscale for node in scenario.nodes)
    )
