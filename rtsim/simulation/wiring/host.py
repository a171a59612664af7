"""One node's kernel: it makes the threads of pods, or refuses their settings as Linux would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from librt.vecs import vec

from rtsim.analysis.admission import Admission
from rtsim.engine.core.cpu import Cpu
from rtsim.engine.core.ids import BudgetId
from rtsim.engine.core.thread import Policy
from rtsim.engine.measure.counter import JobCounter
from rtsim.engine.sched.custom import CustomDomain, CustomPolicy
from rtsim.engine.sched.fair.cfs import Cfs
from rtsim.engine.sched.fair.eevdf import Eevdf
from rtsim.engine.sched.fair.group import FairRules
from rtsim.engine.sched.fair.policy import FairPolicy
from rtsim.engine.sched.machine import Machine
from rtsim.engine.sched.realtime.deadline import DeadlinePolicy, Grub, ReclaimingPolicy, ThreadServer
from rtsim.engine.sched.realtime.hcbs import GroupRunQueue, ReservedPolicy
from rtsim.engine.sched.realtime.rt import RtPolicy
from rtsim.engine.workload.pool import Worker, WorkerPool
from rtsim.engine.workload.request import Partition
from rtsim.scenario import Kernel, Node, Reservation
from rtsim.scenario.cgroup import Cgroup
from rtsim.scenario.task import Scheduling
from rtsim.scenario.units import SECOND
from rtsim.simulation.wiring.cgroups import CgroupNode, CgroupTree
from rtsim.simulation.wiring.kubelet import Kubelet
from rtsim.simulation.wiring.noise import add_noise
from rtsim.simulation.wiring.resources import NodeDevices
from rtsim.simulation.wiring.streams import Draw, Streams
from rtsim.simulation.wiring.user_code import UsersClass
from rtsim.simulation.wiring.weights import thread_weight


@dataclass(slots=True)
class ThreadContext:
    """Where a pool's threads run. `undo` collects what must be given back when they end."""

    group: CgroupNode
    cpus: Sequence[int]
    undo: list[Callable[[], None]] = field(default_factory=list)
    # A container's reservation, or why it was refused.
    served: list[GroupRunQueue] | str | None = None
    # The workload and the task.
    owner: tuple[str, str] = ("", "")


def _fair_rules(kernel: Kernel, cpus: int) -> FairRules:
    scale, tick = min(cpus, 8).bit_length(), SECOND // kernel.hz
    if not kernel.eevdf:
        wakeup = scale * 1_000_000 if kernel.wakeup_granularity is None else kernel.wakeup_granularity
        return Cfs(
            kernel.exact_budgets, kernel.latency or scale * 6_000_000, kernel.min_granularity or scale * 750_000, wakeup
        )
    base_slice = kernel.base_slice or scale * kernel.base_slice_on_one_cpu
    lag_limit = base_slice + tick if kernel.profile == "7.2" else max(2 * base_slice, tick)
    return Eevdf(kernel.exact_budgets, base_slice, lag_limit, kernel.delays_dequeue)


class Host:
    def __init__(
        self,
        name: str,
        node: Node,
        partition: Partition,
        cgroups: dict[str, Cgroup],
        streams: Streams,
        new_users_class: Callable[[], UsersClass],
    ) -> None:
        self.name, self.node, self.partition, self._streams = name, node, partition, streams
        kernel, server = node.kernel, node.kernel.fair_server_budget
        tick = SECOND // kernel.hz
        phase = streams.phase(Draw("tick", name), tick) if kernel.random_phases else 0
        self.cpus = [Cpu(partition.clock, index, tick, phase, node.switch_cost) for index in range(node.cpus)]
        for cpu in self.cpus:
            cpu.tree.enlist(cpu)
        budget = (int(server.runtime), int(server.period)) if server else None
        self.machine = Machine(self.cpus, _fair_rules(kernel, node.cpus), node.smt_slowdown != 1, budget)
        self.tree = CgroupTree(name, node, self.machine, cgroups, streams)
        self.kubelet = Kubelet(node, self.tree, streams.cache)
        self.devices = NodeDevices(node, partition.clock)
        self._new_users_class = new_users_class
        self.rt_group_scheduling = kernel.rt_group_scheduling or any(group.rt_quota for group in cgroups.values())
        self._admission = Admission(node)
        self._grubs: dict[int, Grub] = {}
        # The static CPU manager may widen a thread's CPUs later.
        self._fair_threads_roam = node.cpu_manager == "static"
        self._masks: dict[tuple[int, ...], vec[bool]] = {}
        add_noise(name, node, self.cpus, streams)

    @property
    def ticks_mattered(self) -> bool:
        moved = self._fair_threads_roam and self.machine.has_balanced()
        return (moved or any(cpu.tick_phase_mattered for cpu in self.cpus)) and self.node.kernel.random_phases

    def mask(self, cpus: Sequence[int]) -> vec[bool]:
        key = tuple(cpus)
        if key not in self._masks:
            usable = set(key)
            self._masks[key] = vec[bool]([cpu in usable for cpu in range(self.node.cpus)])
        return self._masks[key]

    def reserve(self, workload: str, reservation: Reservation, context: ThreadContext) -> None:
        """Gives a container one server on each of its CPUs."""
        cpus = self._admission.admit_group(reservation, context.cpus)
        if isinstance(cpus, str):
            context.served = cpus
            return
        context.undo.append(partial(self._admission.release_group, reservation, cpus))
        deadline = reservation.relative_deadline
        context.served = self.machine.group_runqueues(
            BudgetId("reservation", workload), reservation.runtime, deadline, reservation.period
        )
        for cpu in cpus:
            containers = self._grub(cpu).containers
            containers.append(context.served[cpu])
            context.undo.append(partial(containers.remove, context.served[cpu]))

    def new_pool(self, counter: JobCounter, pod: str) -> WorkerPool:
        pool = WorkerPool(self.partition, counter, pod, self.name, self.node.zone)
        pool.wakeup_cost = self.node.wakeup_cost
        return pool

    def create_threads(
        self, pool: WorkerPool, scheduling: Scheduling, workers: int, context: ThreadContext
    ) -> str | None:
        """Gives the pool its threads. Those whose policy Linux refuses run in the fair class, and it says why."""
        refusal = None
        cpus = self.node.cpus_for(scheduling, context.cpus)
        if scheduling.affinity and not set(scheduling.affinity) & set(context.cpus):
            refusal = f"none of the CPUs of its affinity, {list(scheduling.affinity)}, is open to it (EINVAL)"
        mask, cold, fair, machine = self.mask(cpus), self.node.cold_start, [], self.machine
        reservation, fixed_priority, name = scheduling.reservation, scheduling.fixed_priority, scheduling.policy
        for _ in range(workers):
            worker = pool.new_worker(self.cpus[0], mask)
            if cold and cold.workloads:
                worker.has_cold_start = context.owner[0] in cold.workloads
            policy: Policy | str | None = None
            if reservation:
                policy = self._deadline_policy(worker, reservation, cpus, context)
            elif fixed_priority:
                policy = self._rt_policy(worker, scheduling, cpus, context)
            elif name == "custom":
                machine.start(worker, cpus)
                policy = CustomPolicy(worker, self._custom_domain)
            if not isinstance(policy, Policy):
                refusal = policy or refusal
                runqueue = machine.fair_runqueue(machine.start(worker, cpus))
                fair.append(policy := FairPolicy(worker, runqueue, machine.root_group, name))
            worker.set_base_policy(policy)
        if fair:
            self._fair_threads_roam |= not fair[0].pinned
            context.group.add(fair, thread_weight(scheduling))
            context.undo.append(partial(context.group.discard, fair))
        return refusal

    @cached_property
    def _custom_domain(self) -> CustomDomain:
        users_class = self._new_users_class()
        return self.machine.custom_domain(users_class.ranking, users_class.quantum)

    def _rt_policy(
        self, worker: Worker, scheduling: Scheduling, cpus: Sequence[int], context: ThreadContext
    ) -> Policy | str:
        kernel, priority = self.node.kernel, scheduling.priority or 1
        quantum = -(-kernel.rr_timeslice * kernel.hz // SECOND) if scheduling.policy == "rr" else 0
        if isinstance(context.served, str):
            return context.served
        if context.served:
            served = context.served[self.machine.start(worker, cpus)]
            return ReservedPolicy(worker, served, priority, quantum, kernel.exact_container_budgets)
        budget = None
        if self.rt_group_scheduling:
            if refusal := self.tree.rt_refusal(context.group):
                return refusal
            budget = self.tree.rt_budget(context.group)
        elif kernel.throttles_rt:
            budget = self.tree.rt_budget(self.tree.root)
        return RtPolicy(
            worker, self.machine.realtime_runqueue(self.machine.start(worker, cpus)), priority, quantum, budget
        )

    def _deadline_policy(
        self, worker: Worker, reserved: Reservation, wanted: Sequence[int], context: ThreadContext
    ) -> Policy | str:
        cpus = self._admission.admit_task(reserved, wanted)
        if isinstance(cpus, str):
            return cpus
        worker.allowed = self.mask(cpus)
        context.undo.append(partial(self._admission.release_task, reserved, cpus))
        kernel, id = self.node.kernel, BudgetId("reservation", *context.owner)
        server = ThreadServer(worker, id, reserved.runtime, reserved.relative_deadline, reserved.period)
        root_budget = self.tree.rt_budget(self.tree.root) if self.rt_group_scheduling or kernel.throttles_rt else None
        runqueue, grub = self.machine.deadline_runqueue(self.machine.start(worker, cpus)), self._grub(cpus[0])
        policy = ReclaimingPolicy if reserved.reclaim else DeadlinePolicy
        grub.policies.append(policy(runqueue, server, kernel.exact_budgets, grub, root_budget))
        return grub.policies[-1]

    def _grub(self, cpu: int) -> Grub:
        """That of the CPU's root domain."""
        node, kernel = self.node, self.node.kernel
        first, cpus = (cpu, 1) if node.partitioned or node.is_isolated(cpu) else (-1, len(node.housekeeping_cpus))
        if first not in self._grubs:
            fair_server = kernel.fair_server_budget
            # Linux 6.12 takes the fair server's share out of the spare bandwidth twice.
            withheld = fair_server.bandwidth * (2 if kernel.profile == "6.12" else 1) if fair_server else 0
            self._grubs[first] = Grub(cpus, node.rt_budget.bandwidth, withheld, kernel.eevdf)
        return self._grubs[first]
