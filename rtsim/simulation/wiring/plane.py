"""The data plane that the cluster drives, built on the engine."""

import math
from collections.abc import Callable, Iterable

from rtsim.analysis.routes import Routes
from rtsim.cluster.plane import Balancing, CallerLocation, Instance, Launch
from rtsim.engine.core.clock import NEVER, Clock
from rtsim.engine.measure.counter import JobCounter
from rtsim.engine.measure.series import ReplicaMeter, SeriesMeter
from rtsim.engine.measure.timestamps import TimestampLog
from rtsim.engine.network.hops import NetworkDaemon
from rtsim.engine.workload.client import ClientStation, ClosedLoopUser
from rtsim.engine.workload.job import Hop
from rtsim.engine.workload.pool import WorkerPool
from rtsim.engine.workload.request import MOST_JOBS, Partition
from rtsim.engine.workload.shards import ShardedClient
from rtsim.engine.workload.source import Source
from rtsim.engine.workload.topics import PublishStep
from rtsim.scenario import Client, Link, Scenario, Workload
from rtsim.scenario.ids import task_name
from rtsim.scenario.units import SECOND
from rtsim.simulation.records import Refusal, copy_names
from rtsim.simulation.wiring.arrivals import source_of
from rtsim.simulation.wiring.host import Host, ThreadContext
from rtsim.simulation.wiring.network import Network
from rtsim.simulation.wiring.pod import RunningPod, TaskCopy
from rtsim.simulation.wiring.programs import Programs
from rtsim.simulation.wiring.series import SeriesRecorder
from rtsim.simulation.wiring.sharding import shardable_clients
from rtsim.simulation.wiring.streams import Draw, Streams
from rtsim.simulation.wiring.topics import Topics
from rtsim.simulation.wiring.user_code import UsersClass

_EVENTS_BETWEEN_SIGNALS = 200_000
_REQUESTS_DEALT_TO_A_SHARD, _MOST_REQUESTS_DEALT = 40, 600_000


class EnginePlane:
    """The nodes that messages can reach share a clock. Each other has its own, which keeps its state in cache."""

    def __init__(
        self,
        scenario: Scenario,
        streams: Streams,
        routes: Routes,
        series: dict[str, SeriesRecorder],
        timestamps: TimestampLog | None,
    ) -> None:
        self.scenario, self.streams, self.now = scenario, streams, 0
        # Is told, now and then, the time that the clocks have reached on average.
        self.progress: Callable[[float], None] | None = None
        self.series = series
        self.network = Network(scenario, routes, self.streams, self._daemon_of)
        self.topics = Topics(scenario, self.series, self.network)
        self.programs = Programs(scenario, self.streams, PublishStep(self.topics.ports), timestamps)
        self.refusals: list[Refusal] = []
        self.hosts: dict[str, Host] = {}
        self.pods: list[RunningPod] = []
        self.partitions: list[Partition] = []
        # Each source of a task, with the pool that takes its jobs.
        self.sources: dict[Source, WorkerPool | None] = {}
        self.clients: list[ClientStation] = []
        self.sharded_clients: dict[str, ShardedClient] = {}

        # A user's, for the tasks of policy custom.
        self.scheduling_class: object = None

        self._machines = scenario.machines
        self._cgroups = {"/" + group.path.strip("/"): group for group in scenario.cgroups}
        self._order = {workload.name: index for index, workload in enumerate(scenario.workloads)}
        connected = scenario.clients or scenario.graph.networked
        self._silent_nodes = set() if connected else set(self._machines)
        self.shared_partition: Partition | None = None
        self._sources_of: dict[str, list[Source]] = {}
        self._ordinals: dict[str, dict[str, int]] = {}
        self._daemons: dict[str, Hop] = {}
        self._residents: dict[Host, dict[RunningPod, None]] = {}
        self._starting: list[RunningPod] = []
        self._changed: dict[Host, None] = {}
        self._clients_to_add = list(scenario.clients)
        self._clients_to_shard: set[str] = set()
        self._longest_stretch = NEVER

    @property
    def events(self) -> int:
        return sum(partition.clock.events for partition in self.partitions)

    def expect(self, pod: str, workload: Workload, *, standby: bool = False) -> None:
        if pod not in self._sources_of:
            self._sources_of[pod] = self._new_sources(pod, workload)
        self.topics.expect(pod, workload, standby=standby)
        for source in self._sources_of[pod]:
            self.sources.setdefault(source, None)
            if source.closes_at != NEVER:
                # The jobs from before its dismissal were wanted, and nobody took them.
                source.drop_before(self.now)
            source.open(self.now)

    def dismiss(self, pod: str) -> None:
        self.topics.dismiss(pod)
        for source in self._sources_of.get(pod, ()):
            source.close(self.now)

    def start(self, launch: Launch) -> Instance:
        pod = RunningPod(launch, self)
        self._starting.append(pod)
        return pod

    def fix_placement(self) -> None:
        """A promise that no more pods will start, so that only the nodes that exchange messages need share a clock."""
        launches = [pod.launch for pod in (*self.pods, *self._starting)]
        if self._clients_to_add:
            self._clients_to_shard = shardable_clients(self.scenario, launches, self.network, self.streams)
        networked = self.scenario.graph.networked_without(self._clients_to_shard)
        talking = {client.node for client in self.scenario.clients if client.name not in self._clients_to_shard}
        talking.update(launch.node for launch in launches if launch.workload.name in networked)
        self._silent_nodes |= self._machines.keys() - talking

    def crash(self, node: str) -> None:
        self.flush_starts()
        if node in self.hosts:
            for pod in list(self._residents[self.hosts[node]]):
                pod.kill()

    def balance(self, workload: str, balancing: Balancing) -> None:
        self.network.endpoint_set(workload).balance(balancing)

    def set_link(self, link: Link) -> None:
        self.network.set_link(link)

    def busy_time(self, node: str) -> int:
        return sum(cpu.busy + cpu.uncharged() for cpu in self.hosts[node].cpus) if node in self.hosts else 0

    def hand_over(self, source: Source, pool: WorkerPool | None) -> None:
        """Jobs that the last taker had not begun, or that came while there was none, are dropped."""
        if last := self.sources[source]:
            last.source = None
        source.drop_before(self.now)
        self.sources[source] = pool
        if pool:
            pool.listen(source)

    def vacate(self, pod: RunningPod) -> None:
        del self._residents[pod.host][pod]
        self._changed[pod.host] = None

    def flush_starts(self) -> None:
        """Carries out the starts, and the changes to cgroups, that have gathered at this instant."""
        if self._starting or self._changed:
            self._start_pods()
        self.topics.note_outages(self.now)
        if self._clients_to_add:
            self._add_clients()

    def _start_pods(self) -> None:
        for pod in self._starting:
            pod.host = self.host(pod.launch.node)
        starting, self._starting = sorted(self._starting, key=self._place_in_scenario), []
        for pod in starting:
            pod.host.rt_group_scheduling |= pod.launch.workload.rt_quota is not None
            pod.admit()
            self._changed[pod.host] = None
        for host in self._changed:
            if host.node.cpu_manager == "static":
                for resident in self._residents[host]:
                    resident.confine()
        for pod in starting:
            pod.build()
            self._residents[pod.host][pod] = None
        for host in self._changed:
            host.tree.arrange()
        self._changed.clear()
        for pod in starting:
            pod.run()
        for _, replica, pool in self._in_order_of_release([member for pod in starting for member in pod.members]):
            assert replica.source
            self.hand_over(replica.source, pool)
        for member in (member for pod in starting for member in pod.members):
            member.pool.counter.ignores_drops = False
        self.pods += starting

    def prepare(self, until: int) -> int:
        """Gets all ready for `advance`, and says how far that may go: to `until` at most."""
        self.flush_starts()
        if not self.sharded_clients:
            return until
        until = min(until, self.now + self._longest_stretch)
        for client in self.sharded_clients.values():
            client.deal(until)
        # The clocks that a client is split among share one limit on their open jobs.
        room = max(0, MOST_JOBS - sum(partition.open for partition in self.partitions))
        for partition in self.partitions:
            partition.most_open = partition.open + room if room else 0
        return until

    def advance(self, until: int) -> None:
        """Runs every clock up to `until`."""
        for done, partition in enumerate(self.partitions):
            while not partition.clock.advance(until, _EVENTS_BETWEEN_SIGNALS):
                if self.progress:
                    passed = done * (until - self.now) + partition.clock.now - self.now
                    self.progress(self.now + passed / len(self.partitions))
        self.now = until

    def _in_order_of_release(self, members: list[TaskCopy]) -> list[TaskCopy]:
        """Linux wakes all that are due before it switches, so chance orders only equal real-time threads."""
        members = [member for member in members if member.replica.source]
        members.sort(key=lambda member: self._tie_rank(member.pool.counter, [member.pool.node]))
        places = [at for at, member in enumerate(members) if member.task.realtime]
        for at, member in zip(places, sorted((members[at] for at in places), key=_urgency), strict=True):
            members[at] = member
        return members

    def _tie_rank(self, counter: JobCounter, nodes: Iterable[str]) -> int:
        """Of releases at one instant, the source that was armed first goes first. Each boot draws that order."""
        by_chance = any(self._machines[node].kernel.random_phases for node in nodes)
        return self.streams.phase(Draw("tie", counter.series, counter.replica), 1 << 62) if by_chance else 0

    def _place_in_scenario(self, pod: RunningPod) -> tuple[int, int]:
        workload = pod.launch.workload.name
        return self._order[workload], self._ordinals[workload][pod.launch.pod]

    def _partition(self, node: str | None = None) -> Partition:
        if node in self._silent_nodes:
            return self._new_partition()
        self.shared_partition = self.shared_partition or self._new_partition()
        return self.shared_partition

    def _new_partition(self) -> Partition:
        clock = Clock()
        clock.advance(self.now, _EVENTS_BETWEEN_SIGNALS)
        self.partitions.append(Partition(clock))
        return self.partitions[-1]

    def host(self, name: str) -> Host:
        if name in self.hosts:
            return self.hosts[name]
        node = self._machines[name]
        host = self.hosts[name] = Host(
            name, node, self._partition(name), self._cgroups, self.streams, self._new_users_class
        )
        self._residents[host] = {}
        if daemon := node.network_daemon:
            uncounted = SeriesMeter(f"the network daemon of {name}", NEVER, NEVER, NEVER, None, False)
            pool = host.new_pool(uncounted.replica(name).counter, name)
            pool.work_factor = 1 / node.speed
            context = ThreadContext(host.tree.at(daemon.cgroup), range(node.cpus))
            if refusal := host.create_threads(pool, daemon, daemon.workers, context):
                self.refusals.append(Refusal(name, "network daemon", name, refusal))
            host.tree.arrange()
            self._daemons[name] = NetworkDaemon(pool, self.streams.times(Draw("daemon work", name), daemon.work))
        return host

    def _new_users_class(self) -> UsersClass:
        return UsersClass(self.scheduling_class, self.scenario)

    def _daemon_of(self, node: str) -> Hop | None:
        return self._daemons.get(node)

    def _new_sources(self, pod: str, workload: Workload) -> list[Source]:
        ordinals = self._ordinals.setdefault(workload.name, {})
        ordinal = ordinals[pod] = len(ordinals)
        sources = []
        for task in workload.tasks:
            name = task_name(workload, task)
            for index, copy in enumerate(copy_names(pod, task.count)):
                replica = self.series[name].meter.replica(copy)
                if not task.patterns:
                    continue
                chain = self._chain(name, copy)
                plain = chain is None and self.programs.is_only_work(name)
                requests = None if plain else self.programs.requests(replica.counter, chain)
                place = (ordinal * task.count + index, max(1, workload.replicas) * task.count)
                replica.source = source_of(task, place, replica.counter, requests, self.streams)
                sources.append(replica.source)
        return sources

    def _chain(self, source: str, replica: str) -> JobCounter | None:
        chain = self.scenario.graph.end_to_end.get(source)
        return self.series[chain.name].meter.replica(replica).counter if chain else None

    def _add_clients(self) -> None:
        clients = [(client, self.series[client.name].meter.replica(client.name)) for client in self._clients_to_add]
        self._clients_to_add = []
        for client, replica in sorted(clients, key=lambda pair: self._tie_rank(pair[1].counter, self._machines)):
            self._add_client(client, replica)
        if sharded := self.sharded_clients:
            rate = sum(client.peak_rate for client, _ in clients if client.name in sharded)
            shards = sum(len(client.shards) for client in sharded.values())
            requests = min(_REQUESTS_DEALT_TO_A_SHARD * shards, _MOST_REQUESTS_DEALT)
            self._longest_stretch = math.ceil(SECOND * requests / rate) if rate else NEVER

    def _add_client(self, client: Client, replica: ReplicaMeter) -> None:
        requests = self.programs.requests(replica.counter, self._chain(client.name, client.name))
        if not client.users:
            replica.source = source_of(client, (0, 1), replica.counter, requests, self.streams)
        station = ClientStation(self._partition(), requests, replica.source)
        site = CallerLocation(client.node, self.host(client.node).node.zone if client.node else client.zone)
        self.network.connect(station, site, self.programs.callees[client.name])
        self.clients.append(station)
        if replica.source and client.name in self._clients_to_shard and station.pickers[0].count():
            self.sharded_clients[client.name] = ShardedClient(station, replica.source)
        elif replica.source:
            station.arm(replica.source.ready)
        think = self.streams.times(Draw("think", client.name), client.think)
        for _ in range(client.users or 0):
            ClosedLoopUser(station, think).arm(think.next() if client.think and client.think.constant is None else 0)


def _urgency(member: TaskCopy) -> tuple[int, int]:
    task = member.task
    return (0, task.reservation.relative_deadline) if task.reservation else (1, -(task.priority or 0))
