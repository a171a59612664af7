"""The causes of delay that a scenario declares, split by size, with how often each comes and how long it disturbs."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import product
from operator import attrgetter
from typing import Any

from msgspec import Struct

from rtsim.analysis.routes import Routes
from rtsim.analysis.tails import Bins, binned
from rtsim.analysis.worst_case import slowdown
from rtsim.results.budgets import budgets_over
from rtsim.results.cycles import is_rare
from rtsim.results.sample import Sample
from rtsim.results.verdicts.regimes import at_factor, with_sources
from rtsim.results.wording import format_time
from rtsim.scenario import Distribution, Link, Node, Scenario
from rtsim.scenario.base import Model
from rtsim.scenario.distributions import MixtureComponent
from rtsim.scenario.ids import SourceRef, TaskRef
from rtsim.scenario.latency import FittedStalls
from rtsim.scenario.noise import SpeedLevel, Steal
from rtsim.scenario.rates import call_rates, job_rates
from rtsim.scenario.units import MILLISECOND, SECOND, Duration, Rate, Share

Path = tuple[str | int, ...]
"""Keys and positions that lead from the scenario to a value in it."""

_RETRANSMISSION = 200 * MILLISECOND
_FULLEST = 0.98
# A fair thread's long job may get as little as this of what each always-busy thread beside it gets.
_WEIGHT_OF_A_BUSY_THREAD = 4
_MOST_PROBABLE = 0.2
_NODE_REPLACEMENT = 60 * SECOND


class Hazard(Struct, frozen=True, eq=False):
    """`rate` is a second, of all that can reach one replica of the series."""

    key: Path
    cause: str
    rate: float
    size: float
    """Nanoseconds of work or of waiting."""
    raised: Callable[[float], Scenario]
    """The scenario with so many times the rate."""
    most_factor: float = math.inf
    tilts: float = 0
    """How often a second a tilted run can aim at it."""
    period: int | None = None

    def attainable(self, factor: float) -> float:
        """A period loses only whole seconds, so that its jobs keep their phase beside shorter periods."""
        if self.period:
            return self.period / (math.ceil(self.period / factor / SECOND) * SECOND + self.period % SECOND)
        return min(factor, self.most_factor)


class Inventory:
    """The hazards of one series, with the rates and loads that a sample of `scenario` shows."""

    def __init__(self, scenario: Scenario, sample: Sample, series: str) -> None:
        self._scenario, self._sample, self._series, self._reach = scenario, sample, series, sample.reach
        self._sources = self._reach.influences(series)
        self._nodes = sorted(self._reach.touched(series))
        self._is_local = self._reach.is_local(series)

    @cached_property
    def hazards(self) -> list[Hazard]:
        """From the smallest to the largest."""
        found = [*self._of_workloads(), *self._of_nodes(), *self._of_links(), *self._of_rare_sources()]
        return sorted((hazard for hazard in found if hazard.rate > 0), key=attrgetter("size"))

    def disturbance(self, hazard: Hazard) -> float:
        """The seconds in which jobs can feel one: until its backlog is worked off, and one response more."""
        return hazard.size / SECOND * self.recovery + self._usual_response

    @cached_property
    def recovery(self) -> float:
        """The time that it takes to be rid of a backlog, as a multiple of the work in it."""
        spinning = Counter[str]()
        for task in (source for source in self._sources if isinstance(source, TaskRef) and source.spec.busy):
            for _, node in self._pods(task.workload.name):
                spinning[node] += task.spec.count * task.spec.workers
        fair_hosts = {node for task in self._awaited if not task.spec.realtime for node in self._reach.hosts(task)}
        crowding = max((spinning[node] / self._reach.machines[node].cpus for node in fair_hosts), default=0)
        pace = min([1, *(given for _, given in self._budgets)]) / (1 + _WEIGHT_OF_A_BUSY_THREAD * crowding)
        return 1 / pace / (1 - self.load)

    @cached_property
    def load(self) -> float:
        """Of the fullest thread, budget or node that the series waits for. Always-busy threads are left out."""
        sample, used = self._sample, defaultdict[str, float](float)
        for task in (source for source in self._sources if isinstance(source, TaskRef) and not source.spec.busy):
            for _, node in (pods := self._pods(task.workload.name)):
                used[node] += sample.tasks[task.name].cpu / len(pods)
        loads = [used[node] / self._reach.machines[node].cpus for node in self._nodes]
        loads += [use / given for use, given in self._budgets]
        for task in self._awaited:
            occupied = (record.execution_time for record in sample.tasks[task.name].records)
            loads.append(max(occupied, default=0) / sample.scenario.duration / task.spec.workers)
        return float(min(_FULLEST, max(loads, default=0)))

    @cached_property
    def _awaited(self) -> list[TaskRef]:
        return [source for source in self._reach.awaited(self._series) if isinstance(source, TaskRef)]

    @cached_property
    def _budgets(self) -> list[tuple[float, float]]:
        scenario, run, machines = self._sample.scenario, self._sample.runs[0], self._reach.machines
        pods = ((task, pod, machines[node]) for task in self._awaited for pod, node in self._pods(task.workload.name))
        return [budget for task, pod, node in pods for budget in budgets_over(scenario, run, pod, node, task)]

    @cached_property
    def _usual_response(self) -> float:
        return self._sample.series[self._series].response.p50 or 0

    @cached_property
    def _placed(self) -> dict[str, list[tuple[str, str]]]:
        cluster, placed = self._sample.runs[0].cluster, dict[str, list[tuple[str, str]]]()
        for pod, node in (cluster.initial_placement | cluster.placement).items():
            placed.setdefault(cluster.workloads[pod], []).append((pod, node))
        return placed

    def _pods(self, workload: str) -> list[tuple[str, str]]:
        return self._placed.get(workload, [])

    @cached_property
    def _job_rates(self) -> dict[str, float]:
        """Of each source, in all its pods or in those of one node."""
        declared, rates = job_rates(self._scenario), {}
        for source in self._sources:
            rate = self._sample.series[source.name].released / self._sample.seconds
            rates[source.name] = max(rate, declared.get(source.name, 0)) * self._share_on_a_node(source)
        return rates

    def _share_on_a_node(self, source: SourceRef) -> float:
        if not self._is_local or not source.workload:
            return 1
        counts = Counter(node for _, node in self._pods(source.workload.name))
        return max((counts[node] for node in self._nodes), default=0) / max(1, counts.total())

    def _of_workloads(self) -> Iterator[Hazard]:
        sources = {source.name for source in self._sources}
        for index, workload in enumerate(self._scenario.workloads):
            hosts = [self._reach.machines[node] for _, node in self._pods(workload.name)]
            for position, spec in enumerate(workload.tasks):
                if (name := TaskRef(workload, spec).name) in sources and hosts:
                    factor = max(slowdown(node, workload) for node in {node.name: node for node in hosts}.values())
                    path = ("workloads", index, "tasks", position)
                    yield from self._of_draws(path, self._job_rates[name], factor)
        for index, client in enumerate(self._scenario.clients):
            if client.name in sources:
                yield from self._of_draws(("clients", index), self._job_rates[client.name])

    def _of_draws(self, path: Path, rate: float, factor: float = 1) -> list[Hazard]:
        """One for each octave of each distribution under the path, which is drawn from `rate` times a second."""
        return [
            Hazard(
                own.key, own.cause, rate * own.rate, own.size * factor, own.raised, own.most_factor, rate * own.tilts
            )
            for own in self._scenario.derived(_hazards_of_draws)[path]
        ]

    def _of_nodes(self) -> Iterator[Hazard]:
        used = Counter(self._reach.machines[node].name for node in self._nodes)
        wakeups = sum(rate for name, rate in self._job_rates.items() if name in self._scenario.graph.tasks)
        for index, node in enumerate(self._scenario.nodes):
            if used[node.name]:
                path, count = ("nodes", index), 1 if self._is_local else used[node.name]
                yield from self._of_draws(path, wakeups * count / (1 if self._is_local else used.total()))
                yield from self._of_stalls(path, node, count)
                yield from self._of_steal(path, node, count)
                if node.autoscale and node.autoscale.interruptions:
                    place, startup = (
                        (*path, "autoscale", "interruptions"),
                        max(w.startup for w in self._scenario.workloads),
                    )
                    yield Hazard(
                        place,
                        f"an interruption of {node.name}",
                        node.autoscale.interruptions * count,
                        node.autoscale.boot + startup + _NODE_REPLACEMENT,
                        partial(_with_scaled, self._scenario, place, Rate),
                    )

    def _of_stalls(self, path: Path, node: Node, count: int) -> Iterator[Hazard]:
        for place, stalls, _, _ in _parts(node, path):
            if not isinstance(stalls, FittedStalls) or (stalls.steal and node.steal):
                continue
            in_a_row, between = (stalls.burst.size, stalls.burst.gap) if stalls.burst else (1, 0)
            for stratum in binned(stalls.length).octaves:
                yield Hazard(
                    (*place, int(stratum.ends[-1])),
                    f"a stall of about {format_time(stratum.mean / SECOND)} on {node.name}",
                    stalls.rate * stratum.probability / in_a_row * node.cpus * count,
                    stratum.mean * in_a_row + between * (in_a_row - 1) / self.recovery,
                    partial(_with_more_stalls, self._scenario, place, stratum),
                    tilts=0 if stalls.burst else math.inf,
                )

    def _of_steal(self, path: Path, node: Node, count: int) -> Iterator[Hazard]:
        if not (steal := node.steal) or not steal.pause:
            return
        share = max(steal.idle_share, steal.loaded_share or 0)
        for stratum in binned(steal.pause).octaves:
            raise_by = _with_more_draws if steal.every else _with_more_steal
            yield Hazard(
                (*path, "steal", int(stratum.ends[-1])),
                f"a steal of about {format_time(stratum.mean / SECOND)} on {node.name}",
                share * SECOND / steal.pause.mean * stratum.probability * node.cpus * count,
                stratum.mean,
                partial(raise_by, self._scenario, (*path, "steal", "pause"), stratum),
                _MOST_PROBABLE / stratum.probability if steal.every else math.inf,
                tilts=SECOND / steal.every if steal.every else math.inf,
            )

    def _of_links(self) -> Iterator[Hazard]:
        if self._is_local or not any(link.loss or link.jitter for link in self._scenario.links):
            return
        messages = self._messages()
        for index, link in enumerate(self._scenario.links):
            path, where = ("links", index), _between(link)
            yield from self._of_draws(path, messages[link.between])
            if link.loss:
                raised = partial(_with_scaled, self._scenario, (*path, "loss"), Share)
                rate, size = messages[link.between] * link.loss, _RETRANSMISSION / max(0.01, 1 - 2 * link.loss)
                yield Hazard((*path, "loss"), f"a lost message {where}", rate, size, raised, _MOST_PROBABLE / link.loss)

    def _messages(self) -> defaultdict[tuple[str, str], float]:
        """A second on each link, if calls are spread evenly."""
        routes, messages = Routes(self._scenario), defaultdict[tuple[str, str], float](float)

        def places(source: SourceRef) -> set[str | None]:
            sites: list[tuple[str | None, str | None]] = [(node, None) for node in self._reach.hosts(source)]
            if not isinstance(source, TaskRef):
                sites = [(source.spec.node, source.spec.zone)]
            return {routes.place_of(node, self._reach.machines[node].zone if node else zone) for node, zone in sites}

        for edge, rate in call_rates(self._scenario):
            if edge.caller.name in self._job_rates:
                ways = list(product(places(edge.caller), places(edge.callee)))
                for _, link in (hop for way in ways for hop in routes.hops(*way) or ()):
                    messages[link.between] += (1 if edge.call.one_way else 2) * rate / len(ways)
        return messages

    def _of_rare_sources(self) -> Iterator[Hazard]:
        graph = self._scenario.graph
        for source in self._sources:
            if is_rare(source.spec) and source.name != graph.series[self._series].source.name:
                rates = job_rates(self._scenario, released=partial(_is_called, source.name))
                work = sum(times * graph.mean_work(name) for name, times in rates.items())
                copies = sum(len(run.replicas) for run in self._sample.series[source.name].runs[:1])
                yield Hazard(
                    (source.name,),
                    f"a job of {source.name}",
                    (source.spec.arrival_rate or 0) / source.spec.batch * copies * self._share_on_a_node(source),
                    work * source.spec.batch / min(self._reach.machines[node].speed for node in self._nodes),
                    partial(_with_more_jobs, self._scenario, source.name),
                    period=source.spec.period,
                )


def _hazards_of_draws(scenario: Scenario) -> dict[Path, list[Hazard]]:
    """Of each task, client, node and link, at one draw a second. Every objective and boot only scales them."""
    owners: list[tuple[Path, Model, str]] = [
        (("workloads", index, "tasks", position), task, f"of {TaskRef(workload, task).name}")
        for index, workload in enumerate(scenario.workloads)
        for position, task in enumerate(workload.tasks)
    ]
    owners += [(("clients", index), own, f"of {own.name}") for index, own in enumerate(scenario.clients)]
    owners += [(("nodes", index), own, f"on {own.name}") for index, own in enumerate(scenario.nodes)]
    owners += [(("links", index), own, _between(own)) for index, own in enumerate(scenario.links)]
    return {path: list(_octaves(scenario, path, model, owner)) for path, model, owner in owners}


def _between(link: Link) -> str:
    return f"between {' and '.join(link.between)}"


def _octaves(scenario: Scenario, path: Path, model: Model, owner: str) -> Iterator[Hazard]:
    for place, time, share, branch in _parts(model, path):
        if not isinstance(time, Distribution):
            continue
        for stratum in binned(time).octaves:
            raised, probability = partial(_with_more_draws, scenario, place, stratum), stratum.probability
            if branch and share < probability:
                raised, probability = partial(_with_scaled, scenario, (*branch, "weight"), float), share
            yield Hazard(
                (*place, int(stratum.ends[-1])),
                f"a time of about {format_time(stratum.mean / SECOND)} in the {place[len(path)]} {owner}",
                share * stratum.probability,
                stratum.mean,
                raised,
                _MOST_PROBABLE / probability,
                share if time.constant is None and "cycle" not in place else 0,
            )


def _parts(value: Any, path: Path, share: float = 1, branch: Path = ()) -> Iterator[tuple[Path, Any, float, Path]]:
    """The distributions and stalls within a value. Each comes with the share of jobs that take the branch it is in."""
    if isinstance(value, Distribution) and value.cycle:
        total = sum(step.times for step in value.cycle)
        for index, step in enumerate(value.cycle):
            yield (*path, "cycle", index, "of"), step.of, share * step.times / total, branch
    elif isinstance(value, Distribution | FittedStalls):
        yield path, value, share, branch
    elif isinstance(value, Model) and not isinstance(value, Steal | SpeedLevel):
        # A long gap between jobs delays none.
        for key in sorted(value.model_fields_set - {"interarrival", "think"}):
            yield from _parts(getattr(value, key), (*path, key), share, branch)
    elif isinstance(value, tuple) and value and isinstance(value[0], Model):
        total = sum(getattr(item, "weight", 0) for item in value)
        for index, item in enumerate(value):
            place = (*path, index)
            yield from _parts(item, place, *((share * item.weight / total, place) if total else (share, branch)))


def _changed(value: Any, path: Path, change: Callable[[Any], Any]) -> Any:
    if not path:
        return change(value)
    key = path[0]
    if isinstance(key, int):
        return (*value[:key], _changed(value[key], path[1:], change), *value[key + 1 :])
    return value.model_copy(update={key: _changed(getattr(value, key), path[1:], change)})


def _with_scaled(scenario: Scenario, path: Path, unit: type[float], factor: float) -> Any:
    return _changed(scenario, path, lambda value: unit(value * factor))


def _mixed(time: Distribution, stratum: Bins, added: float) -> Distribution:
    parts = (MixtureComponent(weight=1, of=time), MixtureComponent(weight=added, of=stratum.to_distribution()))
    return Distribution(mixture=parts)


def _with_more_draws(scenario: Scenario, path: Path, stratum: Bins, factor: float) -> Any:
    probability = stratum.probability
    return _changed(
        scenario, path, lambda time: _mixed(time, stratum, (factor - 1) * probability / (1 - factor * probability))
    )


def _with_more_stalls(scenario: Scenario, path: Path, stratum: Bins, factor: float) -> Any:
    def with_another(kinds: tuple[FittedStalls, ...]) -> tuple[FittedStalls, ...]:
        kind = kinds[int(path[-1])]
        rate = Rate(kind.rate * stratum.probability * (factor - 1))
        # A node's own steal stands for no extrapolated stalls, so these stay beside it.
        return *kinds, kind.model_copy(update={"rate": rate, "length": stratum.to_distribution(), "extrapolated": True})

    return _changed(scenario, path[:-1], with_another)


def _with_more_steal(scenario: Scenario, path: Path, stratum: Bins, factor: float) -> Any:
    def raised(steal: Steal) -> Steal:
        assert steal.pause
        added = (factor - 1) * stratum.probability
        growth = 1 + added * stratum.mean / steal.pause.mean
        shares = {key: Share(share * growth) for key in ("share", "loaded_share") if (share := getattr(steal, key))}
        return steal.model_copy(update={"pause": _mixed(steal.pause, stratum, added), **shares})

    return _changed(scenario, path[:-1], raised)


def _is_called(name: str, source: SourceRef) -> bool:
    return source.name == name


def _with_more_jobs(scenario: Scenario, name: str, factor: float) -> Scenario:
    spec = scenario.graph.sources[name].spec
    offset = spec.offset if isinstance(spec.offset, str) else Duration(spec.offset % SECOND)
    changes = at_factor(spec, factor) | {"offset": offset}
    return with_sources(scenario, lambda source: changes if source.name == name else None)
