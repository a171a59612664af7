"""A pod that has been started on a node."""

from collections.abc import Callable, Iterator, Sequence
from operator import sub
from typing import NamedTuple, Protocol

from rtsim.cluster.plane import CallerLocation, Launch, Usage
from rtsim.engine.core.ids import ShaperId
from rtsim.engine.measure.series import ReplicaMeter
from rtsim.engine.sched.realtime.deadline import DeadlinePolicy
from rtsim.engine.sched.realtime.hcbs import ReservedPolicy
from rtsim.engine.sched.realtime.rt import RtPolicy
from rtsim.engine.workload.locks import LockCycle, LockOwner
from rtsim.engine.workload.pool import Worker, WorkerPool
from rtsim.engine.workload.source import Source
from rtsim.scenario import Executor, Task
from rtsim.scenario.ids import task_name
from rtsim.simulation.records import Refusal, copy_names
from rtsim.simulation.wiring.executors import CallbackCopy, add_executor
from rtsim.simulation.wiring.host import Host, ThreadContext
from rtsim.simulation.wiring.kubelet import PodCgroups
from rtsim.simulation.wiring.network import Network
from rtsim.simulation.wiring.programs import Programs
from rtsim.simulation.wiring.resources import resources_of
from rtsim.simulation.wiring.series import SeriesRecorder
from rtsim.simulation.wiring.topics import Topics


class PodPlane(Protocol):
    """What a pod needs of the data plane."""

    series: dict[str, SeriesRecorder]
    programs: Programs
    network: Network
    topics: Topics
    refusals: list[Refusal]

    def flush_starts(self) -> None: ...
    def hand_over(self, source: Source, pool: WorkerPool | None) -> None: ...
    def vacate(self, pod: "RunningPod") -> None: ...


class TaskCopy(NamedTuple):
    task: Task
    replica: ReplicaMeter
    pool: WorkerPool


class RunningPod:
    """It is built at the plane's next `flush_starts`, so that the pods of one instant start in the scenario's order."""

    host: Host
    cgroups: PodCgroups

    def __init__(self, launch: Launch, plane: PodPlane) -> None:
        self._launch, self._plane = launch, plane
        self.members: list[TaskCopy] = []
        self._threads: list[tuple[Task, list[Worker]]] = []
        self.lock_cycles: Sequence[LockCycle] = ()
        self._undo: list[Callable[[], None]] = []
        self._totals_at_start = 0, 0, 0, 0
        self.alive = True

    @property
    def launch(self) -> Launch:
        return self._launch

    def admit(self) -> None:
        self.cgroups = self.host.kubelet.admit(self._launch.pod, self._launch.workload)

    def build(self) -> None:
        launch, plane, host = self._launch, self._plane, self.host
        workload, node = launch.workload, host.node
        reserved = ThreadContext(self.cgroups.group, (), self._undo)
        if workload.reservation:
            served = {workload.container_of(task) for task in workload.threads if task.fixed_priority} or {None}
            reserved.cpus = sorted({cpu for container in served for cpu in self._cpus(container)})
            host.reserve(workload.name, workload.reservation, reserved)
        if workload.cpuset and min(workload.cpuset) >= node.cpus:
            plane.refusals.append(Refusal(launch.pod, "", host.name, "the node has none of the CPUs of its cpuset"))
        copies = {task.name: list(self._copies_of(task)) for task in workload.tasks}
        self.members = [member for members in copies.values() for member in members]
        executors = {executor.name: executor for executor in workload.executors}
        for spec in workload.threads:
            if executor := executors.get(spec.name):
                callbacks = [member for member in self.members if member.task.executor == spec.name]
                self._create_threads(spec, callbacks, executor, reserved)
            for member in copies.get(spec.name, ()):
                self._create_threads(spec, [member], None, reserved)
        self._add_resources()
        if workload.bandwidth:
            plane.network.limit(
                ShaperId(workload.name, launch.pod), [pool for _, _, pool in self.members], workload.bandwidth
            )

    def _add_resources(self) -> None:
        launch, devices = self._launch, self.host.devices
        devices.claim(launch.workload, self._undo)
        if not (places := self._plane.programs.resource_places(launch.workload.name)):
            return
        resources = resources_of(launch.workload, places, devices)
        for member in self.members:
            member.pool.resources = resources
        self.lock_cycles = cycles = list[LockCycle]()
        for thread in (thread for _, threads in self._threads for thread in threads):
            thread.lock_owner = LockOwner(thread, cycles)

    def _copies_of(self, task: Task) -> Iterator[TaskCopy]:
        launch, plane, node = self._launch, self._plane, self.host.node
        name = task_name(launch.workload, task)
        for copy in copy_names(launch.pod, task.count):
            replica = plane.series[name].meter.replica(copy)
            pool = replica.pool = self.host.new_pool(replica.counter, launch.pod)
            pool.work_factor = (1 if launch.workload.cgroup == "/" else node.container_slowdown) / node.speed
            pool.blocking, pool.skips = task.blocking, task.late == "skip"
            pool.after_reply = plane.programs.after_reply(name) if task.after_reply else None
            if task.queue_limit is not None:
                pool.queue_limit = task.queue_limit
            if task.late == "abort":
                pool.abort_after = replica.counter.deadline
            plane.network.connect(pool, CallerLocation(self.host.name, node.zone), plane.programs.callees[name])
            if ports := plane.topics.ports.get(replica.counter):
                ports.pool = pool
            yield TaskCopy(task, replica, pool)

    def _create_threads(
        self, spec: Task, members: list[TaskCopy], executor: Executor | None, reserved: ThreadContext
    ) -> None:
        """The threads of one copy of a task, or those that an executor's callbacks share."""
        launch, plane, first = self._launch, self._plane, members[0].pool
        if members[0].task.is_callback:
            copies = [CallbackCopy(task, pool, plane.topics.ports[pool.counter]) for task, _, pool in members]
            add_executor(executor, copies, plane.programs)
        container = launch.workload.container_of(spec)
        group = self.cgroups.containers.get(container, self.cgroups.group)
        owner = launch.workload.name, spec.name
        context = ThreadContext(group, self._cpus(container), self._undo, reserved.served, owner)
        priority = launch.priorities.get(spec.name)
        scheduling = spec if priority is None else spec.model_copy(update={"priority": priority})
        refusal = self.host.create_threads(first, scheduling, spec.workers, context)
        self._threads.append((spec, first.workers))
        for _, replica, pool in members:
            if pool is not first:
                pool.workers.extend(first.workers)
            replica.threads.extend(first.workers)
            if refusal:
                plane.refusals.append(Refusal(pool.counter.replica, pool.counter.series, self.host.name, refusal))

    def run(self) -> None:
        """Starts all but its tasks' own arrivals, which the plane hands over."""
        serving: dict[str, list[WorkerPool]] = {}
        for task, _, pool in self.members:
            if task.busy:
                pool.spin()
            elif task.serves and not self._launch.standby:
                serving.setdefault(task.name, []).append(pool)
        if serving:
            self._plane.network.endpoint_set(self._launch.workload.name).publish(self, serving)
        self._plane.topics.started(self._launch)
        self._totals_at_start = self._totals()

    def confine(self) -> None:
        """Follows a change in the node's shared pool of CPUs. Reservations stay where they were admitted."""
        for task, threads in self._threads:
            mask = self.host.mask(self.host.node.cpus_for(task, self._cpus(self._launch.workload.container_of(task))))
            for thread in threads:
                if not isinstance(thread.base_policy, DeadlinePolicy | ReservedPolicy):
                    thread.confine(mask)

    def kill(self) -> None:
        if not self.alive:
            return
        self.alive = False
        for _, _, pool in self.members:
            pool.counter.ignores_drops = self._launch.standby
            if pool.source:
                self._plane.hand_over(pool.source, None)
            if (ports := self._plane.topics.ports.get(pool.counter)) and ports.pool is pool:
                ports.detach(pool.clock.now)
            pool.kill()
        self._plane.topics.stopped(self._launch)
        for undo in self._undo:
            undo()
        self.host.kubelet.release(self.cgroups)
        self._plane.vacate(self)

    def withdraw(self) -> None:
        self._plane.flush_starts()
        if self._launch.workload.serves:
            self._plane.network.endpoint_set(self._launch.workload.name).withdraw(self)
        if not self.alive:
            for _, _, pool in self.members:
                pool.refuse()

    def stop(self) -> None:
        self._plane.flush_starts()
        self.kill()
        self.withdraw()

    def set_priority(self, task: str, priority: int) -> None:
        self._plane.flush_starts()
        for thread in (thread for owner, threads in self._threads if owner.name == task for thread in threads):
            if isinstance(thread.base_policy, RtPolicy):
                thread.base_policy.set_priority(priority)

    def usage(self) -> Usage:
        self._plane.flush_starts()
        cpu_time, jobs, response_time, late = map(sub, self._totals(), self._totals_at_start)
        waiting = sum(replica.waiting(pool.clock.now) for _, replica, pool in self.members)
        return Usage(cpu_time, jobs, response_time, late, waiting)

    def container_cpu_time(self, container: str) -> int:
        self._plane.flush_starts()
        inside = (threads for task, threads in self._threads if self._launch.workload.container_of(task) == container)
        return sum(thread.used() for threads in inside for thread in threads)

    def _totals(self) -> tuple[int, int, int, int]:
        """CPU time, jobs, response time and late or dropped jobs, since its name first ran anywhere."""
        cpu_time = jobs = late = 0
        response_time = 0.0
        for _, replica, _ in self.members:
            counter = replica.counter
            counter.flush()
            cpu_time += replica.cpu_time()
            jobs += counter.completed + counter.early_completed
            response_time += counter.responses.total + counter.early_time
            late += counter.late_or_dropped
        return cpu_time, jobs, int(response_time), late

    def _cpus(self, container: str | None) -> list[int]:
        workload, cpus = self._launch.workload, range(self.host.node.cpus)
        if workload.cpuset and (stated := [cpu for cpu in cpus if cpu in workload.cpuset]):
            return stated
        taken = self.host.kubelet.exclusive_cpus if workload.cgroup is None else ()
        return self.cgroups.exclusive.get(container) or [cpu for cpu in cpus if cpu not in taken]
