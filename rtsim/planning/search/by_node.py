"""Where no pod talks to another, each node is a system of its own, and only the fullest of a type need be simulated."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rtsim.cluster.place import rehearse
from rtsim.cluster.records import ClusterRecord
from rtsim.execution.options import RunOptions
from rtsim.execution.trial import simulated
from rtsim.planning.search.outcome import Outcome
from rtsim.policies.registry import placement_for
from rtsim.results.result import Result
from rtsim.results.sampling import fixed_gap, is_scripted
from rtsim.results.verdicts.boots import fewest_boots
from rtsim.results.verdicts.findings import Findings
from rtsim.results.verdicts.judgement import Judgement, severity
from rtsim.results.verdicts.regimes import timed
from rtsim.results.wording import counted
from rtsim.scenario import LatencyProfile, Node, Objective, Scenario, Task, Workload
from rtsim.scenario.objective import breakable_by_one_job
from rtsim.scenario.units import SECOND

# What says where a pod goes and when, and not how it runs there.
_PLACEMENT_KEYS = {
    *("daemon", "node", "node_selector", "node_affinity", "volume_affinity", "pod_affinity", "pod_anti_affinity"),
    *("spread", "zones", "strict_zones", "dependencies", "standby", "rollout", "origin", "disruption_budget"),
}
_CHANGING_HOOKS = ("prepare", "priorities", "deschedule")
_FIRST_RUN = 2 * SECOND

_PodsByType = Mapping[str, tuple[Node, list[Counter[str]]]]
"""For each type of node: one such machine, and the running pods of each such node in each layout."""


def is_worse_when_idle(machine: Node) -> bool:
    """Whether fewer pods may fare worse on it, as its CPUs fall asleep or slow down."""
    profile = machine.latency_profile
    by_state = isinstance(profile, LatencyProfile) and any(group.idle and group.loaded for group in profile.groups)
    steal_varies = machine.steal and machine.steal.loaded_share is not None
    return bool(by_state or steal_varies or machine.idle_wakeup_latency or machine.governor or machine.cold_start)


def splits_by_node(scenario: Scenario, options: RunOptions) -> bool:
    """Whether no pod talks to another, all stay as they start, and more pods on a node never help."""
    if not scenario.objectives or scenario.clients or scenario.graph.networked:
        return False
    placement = placement_for(options.placement or scenario.placement)
    return not (
        scenario.has_changing_pods
        or is_scripted(scenario)
        or options.scripts
        or not placement.builtin
        or any(map(placement.hooks, _CHANGING_HOOKS))
        or any(workload.start for workload in scenario.workloads)
        or any(source.spec.offset == "staggered" for source in scenario.graph.sources.values())
        or any(node.partitioned or node.autoscale or is_worse_when_idle(node) for node in scenario.nodes)
    )


def on_one_node(
    scenario: Scenario, machine: Node, pods: Mapping[str, int], objectives: Sequence[Objective]
) -> Scenario:
    """So many pods of each workload, taken out of their cluster."""
    kept = ("duration", "warmup", "seed", "confidence", "cgroups", "limit_ranges")
    return Scenario(
        **{key: getattr(scenario, key) for key in kept},
        nodes=(machine.model_copy(update={"count": None, "zone": None, "taints": ()}),),
        workloads=tuple(_unplaced(own, pods[own.name]) for own in scenario.workloads if own.name in pods),
        chains=[chain for chain in scenario.chains if scenario.graph.tasks[chain.path[0]].workload.name in pods],
        objectives=objectives,
    )


def _unplaced(workload: Workload, replicas: int) -> Workload:
    stated = {key: value for key, value in workload.stated().items() if key not in _PLACEMENT_KEYS}
    return Workload(**stated | {"replicas": replicas})


@dataclass(frozen=True)
class _Host:
    """A node with its pods, and the confidence that a verdict on it needs."""

    type: str
    pods: tuple[tuple[str, int], ...]
    confidence: float
    machine: Node = field(compare=False)


@dataclass(frozen=True)
class _Known:
    """The verdicts on one objective, on a node with these pods."""

    pods: Counter[str]
    effort: float
    boots: int
    judgements: list[Judgement]

    def answers(self, pods: Counter[str], effort: float, boots: int) -> bool:
        verdict = min(self.judgements, key=severity).verdict
        if verdict == "missed":
            return pods >= self.pods
        is_proved = all(judgement.method == "analysis" for judgement in self.judgements)
        as_thorough = is_proved or (self.effort >= effort and self.boots >= boots)
        return as_thorough and (pods <= self.pods if verdict == "met" else pods == self.pods)

    def on_the_fullest(self) -> list[Judgement]:
        where = f"on the fullest node, with {counted(self.pods.total(), 'pod')}."
        return [
            replace(own, replica=None, basis=own.basis and f"{own.basis.removesuffix('.')}, {where}")
            for own in self.judgements
        ]


class NodeVerdicts:
    """It keeps each node's verdicts, for all the candidates and failures that have such a node."""

    def __init__(self) -> None:
        self._known: defaultdict[Hashable, list[_Known]] = defaultdict(list)

    async def result(self, scenario: Scenario, options: RunOptions, excused: Collection[str]) -> Result:
        """The whole cluster's stated run, with each objective judged where it has most to compete with."""
        if len(scenario.machines) == 1:
            # With one budget for all, a single machine would lose to two only for want of runs.
            return await simulated(scenario, replace(options, effort_for_each=True))
        whole = await simulated(scenario, replace(options, effort=0, boots=None, max_replications=None))
        if Outcome.of(whole, excused).verdict != "undecided" or not options.effort:
            return whole
        if not whole.runs[0].cluster.static:
            return await simulated(scenario, options)
        layouts = [whole.runs[0].cluster]
        if layouts[0].by_chance:
            boots = options.boots or fewest_boots(scenario.confidence)
            layouts += [rehearse(timed(scenario, 1, 0), options.placement, boot) for boot in range(1, boots)]
        pending = {pod: (own.workloads[pod], why) for own in layouts for pod, why in own.pending.items()}
        found = _by_objective(whole)
        if all(workload in excused for workload, _ in pending.values()):
            found = await self._on_fullest(scenario, options, _pods_by_type(scenario, layouts), found)
        return Result(whole.scenario, whole.runs, Findings(found, whole.faults, pending=pending))

    async def _on_fullest(
        self, scenario: Scenario, options: RunOptions, nodes: _PodsByType, as_run: Sequence[list[Judgement]]
    ) -> list[list[Judgement]]:
        """Objectives share the runs of a node. Those that fared worst come first, since one miss ends it."""
        still_open = [at for at, own in enumerate(as_run) if any(judgement.open for judgement in own)]
        still_open.sort(key=lambda at: min(map(severity, as_run[at])))
        hosts = {at: _fullest(scenario, scenario.objectives[at], nodes) for at in still_open}
        on_each, sizes = defaultdict[int, list[list[Judgement]]](list), tuple(_sizes(scenario))
        for host in dict.fromkeys(host for own in hosts.values() for host in own):
            guests = {at: scenario.objectives[at] for at, own in hosts.items() if host in own}
            found = await self._on_node(scenario, options, host, list(guests.values()), sizes)
            for at, judgements in zip(guests, found, strict=True):
                on_each[at].append(judgements)
            if any(map(_is_missed, found)):
                break
        worst = {
            at: [_worst(own) for own in zip(*found, strict=True)]
            for at, found in on_each.items()
            if len(found) == len(hosts[at]) or any(map(_is_missed, found))
        }
        return [worst.get(at, own) for at, own in enumerate(as_run)]

    async def _on_node(
        self, scenario: Scenario, options: RunOptions, host: _Host, objectives: Sequence[Objective], sizes: Hashable
    ) -> list[list[Judgement]]:
        fewest, pods = fewest_boots(scenario.confidence), Counter(dict(host.pods))
        boots = min(options.boots or fewest, fewest)
        known = [self._known[host.type, host.confidence, own.model_dump_json(), sizes] for own in objectives]
        found = [next((own for own in past if own.answers(pods, options.effort, boots)), None) for past in known]
        if unknown := [at for at, own in enumerate(found) if not own]:
            alone = on_one_node(scenario, host.machine, pods, [objectives[at] for at in unknown])
            alone = timed(alone, min(scenario.duration, _FIRST_RUN)).model_copy(update={"confidence": host.confidence})
            shared = replace(options, effort_for_each=True, boots=boots, placement=None, balancer=None)
            judged = _by_objective(await simulated(alone, shared))
            is_cut_short = any(map(_is_missed, judged))
            for at, judgements in zip(unknown, judged, strict=True):
                found[at] = new = _Known(pods, options.effort, boots, judgements)
                if not (is_cut_short and any(judgement.open for judgement in judgements)):
                    known[at].append(new)
        return [own.on_the_fullest() for own in found if own]


def _by_objective(result: Result) -> list[list[Judgement]]:
    assert result.findings
    return result.findings.judgements


def _is_missed(judgements: Sequence[Judgement]) -> bool:
    return any(judgement.verdict == "missed" for judgement in judgements)


def _worst(judgements: Sequence[Judgement]) -> Judgement:
    worst = min(judgements, key=severity)
    gaps = (judgement.extrapolated for judgement in judgements if judgement.verdict == worst.verdict == "met")
    return replace(worst, extrapolated=worst.extrapolated or max(gaps, default=""))


def _type_of(machine: Node) -> str:
    return machine.model_dump_json(exclude={"name", "count", "zone", "labels", "price"})


def _sizes(scenario: Scenario) -> Iterator[str]:
    """A search may change the workloads too."""
    unplaced = {*_PLACEMENT_KEYS, "replicas"}
    return (own.model_dump_json(exclude=unplaced, exclude_unset=True) for own in scenario.workloads)


def _pods_by_type(scenario: Scenario, layouts: Sequence[ClusterRecord]) -> _PodsByType:
    machines, workloads = scenario.machines, scenario.graph.workloads
    types = {node.name: _type_of(node) for node in scenario.nodes}
    found: dict[str, tuple[Node, list[Counter[str]]]] = {}
    for layout in layouts:
        residents, standbys = defaultdict[str, Counter[str]](Counter), set(layout.standbys)
        for pod, node in layout.placement.items():
            workload = workloads[layout.workloads[pod]]
            if pod not in standbys or (workload.standby and workload.standby.hot):
                residents[node][workload.name] += 1
        for node, pods in residents.items():
            found.setdefault(types[machines[node].name], (machines[node], []))[1].append(pods)
    return found


def _fullest(scenario: Scenario, objective: Objective, nodes: _PodsByType) -> list[_Host]:
    """Of each type, the node with most work that can delay the series: within its deadline, and in the long run."""
    series = scenario.graph.series[objective.of]
    own = scenario.graph.tasks[series.source.name].spec if series.kind == "task" else None
    window = series.deadline or SECOND
    rivals, everyone = defaultdict[str, list[Task]](list), defaultdict[str, list[Task]](list)
    for task in scenario.graph.tasks.values():
        everyone[task.workload.name].append(task.spec)
        if not (own and own.priority) or (task.spec.realtime and (task.spec.priority or math.inf) >= own.priority):
            rivals[task.workload.name].append(task.spec)

    demands_by_span = [
        [{name: sum(_demand(task, span) for task in tasks[name]) for name in everyone} for tasks in (rivals, everyone)]
        for span in (window, 1000 * window)
    ]

    def fullest(hosts: Sequence[Counter[str]], demands: Sequence[Mapping[str, float]]) -> tuple[tuple[str, int], ...]:
        sorted_pods = (tuple(sorted(pods.items())) for pods in hosts)
        return max(
            sorted_pods,
            key=lambda pods: ([sum(count * demand.get(name, 0) for name, count in pods) for demand in demands], pods),
        )

    confidence = scenario.confidence
    if any(breakable_by_one_job(*bound) for bound in objective.bounds.items()):
        # No node may break it, so each gets its part of the risk.
        confidence **= 1 / len(scenario.machines)
    found = (
        _Host(kind, fullest(hosts, demands), confidence, machine)
        for kind, (machine, seen) in nodes.items()
        if (hosts := [pods for pods in seen if series.workload in pods])
        for demands in demands_by_span
    )
    return list(dict.fromkeys(found))


def _demand(task: Task, span: int) -> float:
    """The mean work that it releases in a span that begins with a release."""
    if task.busy:
        return task.count * span
    gap = fixed_gap(task)
    jobs = task.batch * math.ceil(span / gap) if gap else 1 + task.peak_rate * span / SECOND
    return task.count * jobs * task.mean_work
