"""A node's CPUs, with the run queues of each scheduling class, which are added when its first thread needs them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from rtsim.engine.core.cpu import Cpu
from rtsim.engine.core.ids import BudgetId
from rtsim.engine.core.thread import DEADLINE, REALTIME, Thread
from rtsim.engine.sched.custom import CustomDomain, Ranking
from rtsim.engine.sched.fair.balance import FairBalancer
from rtsim.engine.sched.fair.group import FairGroup, FairRules
from rtsim.engine.sched.fair.runqueue import FairRunQueue
from rtsim.engine.sched.fair.server import FairServer
from rtsim.engine.sched.realtime.hcbs import GroupRunQueue
from rtsim.engine.sched.realtime.priority import PriorityRunQueue, RootDomain


@final
class Machine:
    """`fair_server` is the runtime and period of each CPU's fair server, if the kernel has one."""

    def __init__(self, cpus: list[Cpu], rules: FairRules, smt: bool, fair_server: tuple[int, int] | None) -> None:
        self.cpus: Final = cpus
        self.rules: Final = rules
        self.smt: Final = smt
        self.fair_server = fair_server
        self.root_group: Final = FairGroup(None, len(cpus), 0, None)
        self._threads_on: Final = vec[i64]([0] * len(cpus))
        self._deadline: RootDomain | None = None
        self._realtime: RootDomain | None = None
        self._fair: FairBalancer | None = None
        self._custom: CustomDomain | None = None

    def start(self, thread: Thread, cpus: Sequence[int]) -> i64:
        """A new thread starts on the least crowded of the CPUs that it may use."""
        best: i64 = -1
        for cpu in cpus:
            if best < 0 or self._threads_on[cpu] < self._threads_on[best]:
                best = cpu
        self._threads_on[best] += 1
        thread.cpu = self.cpus[best]
        return best

    def deadline_runqueue(self, cpu: i64) -> PriorityRunQueue:
        if self._deadline is None:
            self._deadline = self._install(DEADLINE)
            self._connect()
        return self._deadline.runqueues[cpu]

    def realtime_runqueue(self, cpu: i64) -> PriorityRunQueue:
        if self._realtime is None:
            self._realtime = self._install(REALTIME)
            self._connect()
        return self._realtime.runqueues[cpu]

    def fair_runqueue(self, cpu: i64) -> FairRunQueue:
        if self._fair is None:
            self._fair = FairBalancer(self.cpus[0].clock, len(self.cpus), self.smt)
            for member in self.cpus:
                runqueue = FairRunQueue(member, self.rules, self._fair)
                runqueue.root = self.root_group.queue_on(runqueue)
                self._fair.add_runqueue(runqueue)
                member.install(runqueue)
            self._connect()
        return self._fair.runqueues[cpu]

    def custom_domain(self, ranking: Ranking, quantum: i64) -> CustomDomain:
        if self._custom is None:
            self._custom = CustomDomain(self.cpus, ranking, quantum)
            for runqueue in self._custom.runqueues:
                runqueue.cpu.install(runqueue)
            self._connect()
        return self._custom

    def group_runqueues(self, id: BudgetId, runtime: i64, deadline: i64, period: i64) -> list[GroupRunQueue]:
        """A container's reservation, with a run queue for each CPU."""
        domain = RootDomain(len(self.cpus))
        runqueues = [
            GroupRunQueue(self.deadline_runqueue(cpu.index), domain, id, runtime, deadline, period) for cpu in self.cpus
        ]
        for runqueue in runqueues:
            domain.add_runqueue(runqueue)
        return runqueues

    def has_balanced(self) -> bool:
        """Whether a fair thread has ever waited for the tick that might move it."""
        return self._fair is not None and self._fair.slot >= 0

    def _install(self, class_rank: i64) -> RootDomain:
        domain = RootDomain(len(self.cpus))
        for cpu in self.cpus:
            runqueue = PriorityRunQueue(cpu, class_rank, domain)
            domain.add_runqueue(runqueue)
            cpu.install(runqueue)
        return domain

    def _connect(self) -> None:
        """Ties together the classes that are now in use."""
        if self._deadline is not None and self._realtime is not None:
            for runqueue in self._deadline.runqueues:
                runqueue.lower_class = self._realtime.runqueues[runqueue.cpu.index]
                runqueue.set_blocked(False)
        budget = self.fair_server
        if budget is not None and self._fair is not None and (self._realtime or self._deadline or self._custom):
            self.fair_server = None
            for fair in self._fair.runqueues:
                fair.cpu.charge(fair.cpu.clock.now)
                fair.server = FairServer(self.deadline_runqueue(fair.cpu.index), fair, budget[0], budget[1])
                fair.server.begin()
                fair.cpu.idle_observer = fair
