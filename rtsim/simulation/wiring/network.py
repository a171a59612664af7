"""Services, and the ways from each caller to their replicas."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from librt.vecs import vec

from rtsim.analysis.routes import Routes
from rtsim.cluster.plane import Balancing, CallerLocation, Instance
from rtsim.engine.core.ids import LinkId, ShaperId
from rtsim.engine.core.streams import UNIFORM_RANGE
from rtsim.engine.network import balancing as rules
from rtsim.engine.network.hops import SimplexLink
from rtsim.engine.workload.endpoints import BalancingRule, Endpoint, LoadBalancer, Picker
from rtsim.engine.workload.job import Hop, Station
from rtsim.engine.workload.pool import WorkerPool
from rtsim.scenario import InputError, Link, Scenario, Workload
from rtsim.scenario.ids import TaskRef
from rtsim.scenario.units import SECOND
from rtsim.simulation.wiring.streams import Draw, Streams
from rtsim.simulation.wiring.user_code import checked_pick

_RULES: dict[str, Callable[[Workload], BalancingRule]] = {
    "random": lambda workload: rules.WeightedRandom(),
    "round-robin": lambda workload: rules.RoundRobin(),
    "least-request": lambda workload: rules.LeastRequest(),
    "peak-ewma": lambda workload: rules.PeakEwma(),
    "per-connection": lambda workload: rules.PerConnection(workload.connections),
}


class EndpointSet:
    """One workload's published pods, with the pools of each serving task."""

    def __init__(self, workload: Workload, scenario: Scenario) -> None:
        self._workload, self._scenario = workload, scenario
        self._balancing = Balancing()
        self._pods: dict[Instance, dict[str, list[WorkerPool]]] = {}
        self._surveys: dict[tuple[str, CallerLocation | None], tuple[list[WorkerPool], list[float] | None]] = {}
        self.balancer = LoadBalancer(rules.WeightedRandom())

    @property
    def picks_blindly(self) -> bool:
        """Whether no reply has a say in a later pick."""
        return isinstance(self.balancer.rule, rules.WeightedRandom | rules.RoundRobin | rules.PerConnection)

    def publish(self, pod: Instance, pools: dict[str, list[WorkerPool]]) -> None:
        self._pods[pod] = pools
        self._changed()

    def withdraw(self, pod: Instance) -> None:
        if self._pods.pop(pod, None) is not None:
            self._changed()

    def balance(self, balancing: Balancing) -> None:
        self._balancing, rule = balancing, balancing.rule
        self.balancer.rule = (
            _RULES[rule](self._workload)
            if isinstance(rule, str)
            else rules.ChooserRule(checked_pick(rule, self._scenario))
        )
        self._changed()

    def survey(self, task: str, site: CallerLocation) -> tuple[list[WorkerPool], list[float] | None]:
        weigh = self._balancing.weigh
        key = (task, site if weigh else None)
        if key not in self._surveys:
            pods = list(self._pods)
            weights = weigh(site, pods) if weigh and pods else [1.0] * len(pods)
            used = [
                (pool, float(weight))
                for pod, weight in zip(pods, weights, strict=True)
                if weight > 0
                for pool in self._pods[pod][task]
            ]
            uneven = len({weight for _, weight in used}) > 1
            self._surveys[key] = [pool for pool, _ in used], [weight for _, weight in used] if uneven else None
        return self._surveys[key]

    def audience(self, task: str, site: CallerLocation) -> tuple[list[WorkerPool], None]:
        """The survey for a broadcast, in which the balancer's preferences have no say."""
        pods, narrow = list(self._pods), self._balancing.audience
        return [pool for pod in (narrow(site, pods) if narrow else pods) for pool in self._pods[pod][task]], None

    def _changed(self) -> None:
        self._surveys.clear()
        self.balancer.version += 1


class Network:
    """`daemon_of` gives a node's network daemon, if it has one."""

    def __init__(
        self, scenario: Scenario, routes: Routes, streams: Streams, daemon_of: Callable[[str], Hop | None]
    ) -> None:
        self._routes = routes
        self._streams, self._daemon_of = streams, daemon_of
        self._scenario = scenario
        self._endpoint_sets: dict[str, EndpointSet] = {}
        self._directions: dict[tuple[str, frozenset[str]], SimplexLink] = {}
        self._ways: dict[tuple[str | None, str | None], vec[Hop]] = {}
        self._link_changes = 0
        self._shapers: dict[Station, SimplexLink] = {}

    def endpoint_set(self, workload: str) -> EndpointSet:
        if workload not in self._endpoint_sets:
            self._endpoint_sets[workload] = EndpointSet(self._scenario.graph.workloads[workload], self._scenario)
        return self._endpoint_sets[workload]

    def connect(self, station: Station, site: CallerLocation, callees: Iterable[tuple[TaskRef, bool]]) -> None:
        """Gives the station a picker for each task that it calls."""
        for callee, broadcast in callees:
            endpoint_set, task = self.endpoint_set(callee.workload.name), callee.spec.name
            draw = Draw("pick", station.counter.series, station.counter.replica, len(station.pickers))
            uniform = self._streams.uniform(draw, partial(_picks_once, endpoint_set.balancer))
            survey = partial(endpoint_set.audience if broadcast else endpoint_set.survey, task, site)
            endpoint = partial(self._endpoint, station, site)
            station.pickers += (Picker(station.clock, endpoint_set.balancer, uniform, survey, endpoint),)

    def limit(self, id: ShaperId, pools: Sequence[WorkerPool], bandwidth: float) -> None:
        """All that the pod sends shares one queue."""
        shaper = SimplexLink(id, self._streams.uniform(Draw("loss", id.pod)))
        shaper.configure(0, 8 * SECOND / bandwidth, None, 0)
        self._shapers.update(dict.fromkeys(pools, shaper))

    def set_link(self, link: Link) -> None:
        self._routes = self._routes.with_link(link)
        for end in link.between:
            self._link_changes += 1
            self._configure(self._direction(end, link), end, link)

    def _endpoint(self, station: Station, site: CallerLocation, pool: WorkerPool) -> Endpoint:
        there = CallerLocation(pool.node, pool.zone)
        return Endpoint(pool, self.way(station, site, there), self.way(pool, there, site))

    def way(self, sender: Station, origin: CallerLocation, target: CallerLocation) -> vec[Hop]:
        key = (self._routes.place_of(origin.node, origin.zone), self._routes.place_of(target.node, target.zone))
        if key not in self._ways:
            hops = self._routes.hops(*key)
            if hops is None:
                raise InputError(f"no links lead from {key[0]} to {key[1]}", key=("links",))
            self._ways[key] = vec[Hop]([self._direction(end, link) for end, link in hops])
        daemons = [
            self._daemon_of(end.node) if end.node and origin.node != target.node else None for end in (origin, target)
        ]
        shaper = self._shapers.get(sender)
        if not shaper and not any(daemons):
            return self._ways[key]
        return vec[Hop]([hop for hop in (shaper, daemons[0], *self._ways[key], daemons[1]) if hop])

    def _direction(self, entry: str, link: Link) -> SimplexLink:
        key = (entry, frozenset(link.between))
        if key not in self._directions:
            loss = self._streams.uniform(Draw("loss", entry, _other_end(link, entry)))
            self._directions[key] = SimplexLink(LinkId(link.between), loss)
            self._configure(self._directions[key], entry, link)
        return self._directions[key]

    def _configure(self, direction: SimplexLink, entry: str, link: Link) -> None:
        draw = Draw("link jitter", entry, _other_end(link, entry), self._link_changes)
        jitter = self._streams.times(draw, link.jitter) if link.jitter else None
        time_per_byte = 8 * SECOND / link.bandwidth if link.bandwidth and self._scenario.graph.has_sizes else 0.0
        direction.configure(link.latency, time_per_byte, jitter, round(link.loss * float(UNIFORM_RANGE)))


def _other_end(link: Link, end: str) -> str:
    return link.between[link.between[0] == end]


def _picks_once(balancer: LoadBalancer) -> bool:
    return isinstance(balancer.rule, rules.PerConnection | rules.RoundRobin)
