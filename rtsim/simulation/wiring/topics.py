"""Joins publishers to subscribers and readers as pods come and go, and lays chains over them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from librt.vecs import vec

from rtsim.cluster.plane import CallerLocation, Launch
from rtsim.engine.measure.chains import ChainEnd, ChainStage, ChainStart
from rtsim.engine.measure.counter import JobCounter
from rtsim.engine.workload.job import Hop
from rtsim.engine.workload.topics import Discovery, Inbox, Ports, Publisher, Receiver
from rtsim.scenario import Chain, Scenario, Workload
from rtsim.scenario.call_graph import TopicEdge
from rtsim.scenario.ids import TaskRef
from rtsim.simulation.records import copy_names
from rtsim.simulation.wiring.network import Network
from rtsim.simulation.wiring.series import SeriesRecorder


@dataclass(frozen=True)
class _TaskPorts:
    """One copy of a task under one pod's name, wherever that pod runs."""

    ports: Ports
    inboxes: dict[str, Inbox]


class Topics:
    def __init__(self, scenario: Scenario, series: Mapping[str, SeriesRecorder], network: Network) -> None:
        self._scenario, self._graph, self._series = scenario, scenario.graph, series
        self._network = network
        self._discovery = Discovery()
        # By task, and then by pod.
        self._copies: defaultdict[str, dict[str, list[_TaskPorts]]] = defaultdict(dict)
        self.ports: dict[JobCounter, Ports] = {}
        self._ports_of: dict[str, list[Ports]] = {}
        self._version_noted = 0
        self._launches: dict[str, Launch] = {}
        self._running: Counter[str] = Counter()
        self._stages: defaultdict[str, list[tuple[Chain, int, int]]] = defaultdict(list)
        stages = ((chain, position) for chain in scenario.chains for position in range(len(chain.path)))
        for number, (chain, position) in enumerate(stages):
            self._stages[chain.path[position]].append((chain, position, number))
        self._workloads_of = {
            chain.name: {self._graph.tasks[name].workload.name for name in chain.path} for chain in scenario.chains
        }
        self._starts: dict[tuple[str, str | None], ChainStart] = {}
        self.ends: defaultdict[str, list[tuple[Chain, ChainEnd]]] = defaultdict(list)
        """By pod."""
        self._pods_running: set[str] = set()

    def expect(self, pod: str, workload: Workload, *, standby: bool) -> None:
        if pod not in self._ports_of:
            self._ports_of[pod] = []
            for task in (TaskRef(workload, spec) for spec in workload.tasks if spec.is_callback or spec.publishes):
                copies = [self._new_ports(task, pod, copy, standby) for copy in copy_names(pod, task.spec.count)]
                self._copies[task.name][pod] = copies
                self._ports_of[pod] += [copy.ports for copy in copies]
        self._set_wanted(pod, True)

    def dismiss(self, pod: str) -> None:
        self._set_wanted(pod, False)

    def started(self, launch: Launch) -> None:
        self._launches[launch.pod] = launch
        self._pods_running.add(launch.pod)
        self._running[launch.workload.name] += not launch.standby
        self._discovery.version += 1

    def stopped(self, launch: Launch) -> None:
        if self._launches[launch.pod] is launch:
            self._pods_running.discard(launch.pod)
        self._running[launch.workload.name] -= not launch.standby
        self._discovery.version += 1

    def note_outages(self, now: int) -> None:
        """A chain is down at an end whose own pod is not running, and at all while one of its workloads has no pod."""
        if self._version_noted == self._discovery.version:
            return
        self._version_noted = self._discovery.version
        for pod, ends in self.ends.items():
            for chain, end in ends:
                is_whole = all(self._running[workload] for workload in self._workloads_of[chain.name])
                end.set_down(not (is_whole and pod in self._pods_running), now)

    def leave_unfinished(self, now: int) -> None:
        for ports in self.ports.values():
            ports.leave_unfinished()
        for ends in self.ends.values():
            for _, end in ends:
                end.leave_unfinished(now)

    def _set_wanted(self, pod: str, wanted: bool) -> None:
        for ports in self._ports_of.get(pod, ()):
            ports.wanted = wanted
        for _, end in self.ends.get(pod, ()):
            end.wanted = wanted
            end.awaited.clear()
        self._discovery.version += 1

    def _new_ports(self, task: TaskRef, pod: str, copy: str, standby: bool) -> _TaskPorts:
        spec = task.spec
        counter = self._counter(task.name, copy)
        ports = self.ports[counter] = Ports(counter, spec.trigger == "all")
        ports.subscriptions.extend(Inbox(ports, spec.depth_of(subscription), True) for subscription in spec.subscribes)
        ports.reads.extend(Inbox(ports, 1, False) for _ in spec.reads)
        for publication in spec.publishes:
            edges = [edge for edge in self._graph.outputs[task.name] if edge.topic == publication.topic]
            edges = [edge for edge in edges if edge.within_pod or not standby]
            survey = partial(self._receivers, ports, pod, edges)
            ports.publishers.append(Publisher(publication.size, self._discovery, survey))
        if not standby:
            ports.stages.extend(self._stage(*place, pod, ports.counter) for place in self._stages.get(task.name, ()))
        return _TaskPorts(ports, dict(zip(spec.inputs, ports.subscriptions + ports.reads, strict=True)))

    def _stage(self, chain: Chain, position: int, number: int, pod: str, counter: JobCounter) -> ChainStage:
        """A chain within one workload is a separate one in each pod."""
        key = chain.name, pod if len(self._workloads_of[chain.name]) == 1 else None
        start = self._starts.setdefault(key, ChainStart(chain.since == "start"))
        if position == 0:
            counter.loss_listeners += (start,)
            return ChainStage(number, start, None)
        if position < len(chain.path) - 1:
            return ChainStage(number, None, None)
        end = ChainEnd(*(self._counter(series, counter.replica) for series in self._graph.chains[chain.name]))
        start.ends.append(end)
        self.ends[pod].append((chain, end))
        return ChainStage(number, None, end)

    def _counter(self, series: str, replica: str) -> JobCounter:
        return self._series[series].meter.replica(replica).counter

    def _receivers(self, sender: Ports, pod: str, edges: list[TopicEdge]) -> list[Receiver]:
        receivers = []
        for edge in edges:
            pods = self._copies[edge.consumer.name]
            for listener in [pod] if edge.within_pod else self._audience(sender, edge):
                for copy in pods[listener]:
                    route = vec[Hop]() if edge.within_pod else self._route(sender, copy.ports)
                    receivers.append(Receiver(copy.inboxes[edge.topic], route))
        return receivers

    def _audience(self, sender: Ports, edge: TopicEdge) -> list[str]:
        """A topic keeps to its publisher's zone, if the subscribing workload has pods for that."""
        pods, zone = self._copies[edge.consumer.name], sender.pool.zone if sender.pool else None
        if zone not in self._scenario.zones_of(edge.consumer.workload):
            return list(pods)
        return [pod for pod in pods if pod in self._launches and self._launches[pod].zone == zone]

    def _route(self, sender: Ports, receiver: Ports) -> vec[Hop]:
        if not (sender.pool and receiver.pool):
            return vec[Hop]()
        here, there = (CallerLocation(pool.node, pool.zone) for pool in (sender.pool, receiver.pool))
        return self._network.way(sender.pool, here, there)
