"""One level of the fair class's tree on one CPU. CFS and EEVDF fill in the rules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, cast, final

from mypy_extensions import i64

from rtsim.engine.core.clock import NEVER
from rtsim.engine.core.runqueue import Entity, RunQueue
from rtsim.engine.core.thread import Thread

if TYPE_CHECKING:
    from rtsim.engine.sched.fair.bandwidth import CfsBandwidth
    from rtsim.engine.sched.fair.group import FairGroup
    from rtsim.engine.sched.fair.policy import FairPolicy
    from rtsim.engine.sched.fair.runqueue import FairRunQueue

NICE_0_WEIGHT: Final[i64] = 1024


@final
class FairEntity(Entity):
    """A thread, or a cgroup on one CPU, among its siblings in `queue`."""

    def __init__(self, queue: FairQueue, weight: i64) -> None:
        super().__init__()
        self.queue = queue
        self.weight = weight
        self.policy: FairPolicy | None = None
        self.thread: Thread | None = None
        self.children: FairQueue | None = None
        self.is_group = True
        self.idle_policy = False
        self.queued = False
        # Asleep, but left in the queue until it has worked off its negative lag.
        self.delayed = False
        self.set_aside = False
        self.vruntime: i64 = 0
        self.lag: i64 = 0
        # Run time in its present slice (CFS) or request (EEVDF).
        self.ran: i64 = 0
        self.protected = False

    def virtual(self, time: i64) -> i64:
        return time if self.weight == NICE_0_WEIGHT else time * NICE_0_WEIGHT // self.weight


class FairQueue:
    """`current` is out of `waiting`, and stays set until the next pick even if it has gone to sleep."""

    def __init__(self, runqueue: FairRunQueue, group: FairGroup, owner: FairEntity | None) -> None:
        self.runqueue: Final = runqueue
        self.group: Final = group
        self.owner: Final = owner
        self.parent_queue: Final[FairQueue | None] = None if owner is None else owner.queue
        self.depth: Final[i64] = 0 if owner is None else owner.queue.depth + 1
        self.waiting: Final = RunQueue()
        # Delayed entities that cannot be picked yet, by vruntime. A long queue would step over them at every pick.
        self.ineligible: RunQueue | None = None
        self.current: FairEntity | None = None
        self.next_buddy: FairEntity | None = None
        self.last_buddy: FairEntity | None = None
        self.count: i64 = 0
        self.load: i64 = 0
        # Threads here and below, but not those under a throttled queue.
        self.runnable: i64 = 0
        # Under EEVDF, the point from which the mean vruntime is kept.
        self.min_vruntime: i64 = 0

        self.bandwidth: Final[CfsBandwidth | None] = group.bandwidth
        self.runtime_remaining: i64 = 0
        self.throttled = False
        self.throttled_since: i64 = 0

    @final
    def enqueue(self, entity: FairEntity, waking: bool) -> None:
        self.place(entity, waking)
        entity.queued = True
        self.count += 1
        self.add_load(entity.weight)
        if entity is not self.current:
            self.insert(entity)

    @final
    def dequeue(self, entity: FairEntity) -> None:
        if entity is not self.current:
            self.remove(entity)
        entity.queued = False
        self.clear_buddies(entity)
        self.unplace(entity)
        entity.delayed = False
        self.count -= 1
        self.add_load(-entity.weight)

    @final
    def add_load(self, weight: i64) -> None:
        self.load += weight
        self.group.load += weight

    @final
    def insert(self, entity: FairEntity) -> None:
        entity.key = self.key_of(entity)
        self.waiting.insert(entity, entity.key)

    @final
    def remove(self, entity: FairEntity) -> None:
        if entity.set_aside and self.ineligible is not None:
            entity.set_aside = False
            self.ineligible.remove(entity)
        else:
            self.waiting.remove(entity)

    @final
    def pick_next(self) -> FairEntity:
        """The entity to run next, of one or more."""
        if self.count > 1:
            return self.choose()
        return cast(FairEntity, self.waiting.first or self.first_ineligible() or self.current)

    @final
    def first_ineligible(self) -> Entity | None:
        return None if self.ineligible is None else self.ineligible.first

    @final
    def queued_current(self) -> FairEntity | None:
        """`current`, if it may be picked again."""
        return self.current if self.current is not None and self.current.queued else None

    @final
    def set_current(self, entity: FairEntity) -> None:
        self.waiting.remove(entity)
        self.current = entity
        self.clear_buddies(entity)
        self.begin_slice(entity)

    @final
    def put_prev(self) -> None:
        if self.current is not None and self.current.queued:
            self.insert(self.current)
        self.current = None

    @final
    def update_current(self) -> None:
        """Looks at what has been charged to the running entity, as `update_curr` would."""
        if self.current is not None:
            self.check_slice(self.current)
            if self.bandwidth is not None and self.runtime_remaining <= 0 and not self.bandwidth.assign_runtime(self):
                self.runqueue.must_pick = True

    @final
    def account(self, current: FairEntity, elapsed: i64) -> None:
        self.charge(current, elapsed)
        self.runtime_remaining -= elapsed

    @final
    def next_check_time(self, current: FairEntity, finish: i64) -> i64:
        """When the kernel sees that its slice or its quota is over."""
        next_check_time = NEVER
        if self.count > 1:
            next_check_time = self.runqueue.cpu.expiry_seen_at(
                self.slice_left(current), self.runqueue.rules.hrtick, finish
            )
        if self.bandwidth is not None:
            next_check_time = min(
                next_check_time, self.runqueue.cpu.expiry_seen_at(self.runtime_remaining, False, finish)
            )
        return next_check_time

    @final
    def set_next_buddy(self, entity: FairEntity) -> None:
        """Makes it, and each group above it, the next buddy."""
        if entity.queued and not entity.idle_policy:
            self.next_buddy = entity
            if self.owner is not None:
                self.owner.queue.set_next_buddy(self.owner)

    @final
    def clear_buddies(self, entity: FairEntity) -> None:
        if self.next_buddy is entity:
            self.next_buddy = None
        if self.last_buddy is entity:
            self.last_buddy = None

    def current_min_vruntime(self) -> i64:
        """`min_vruntime` as of now. A thread that changes queue keeps its distance from it."""
        return self.min_vruntime

    def key_of(self, entity: FairEntity) -> i64:
        raise NotImplementedError

    def place(self, entity: FairEntity, waking: bool) -> None:
        """Sets the vruntime of an entity that is about to be counted in."""
        raise NotImplementedError

    def unplace(self, entity: FairEntity) -> None:
        """The opposite of `place`, for an entity that is about to be counted out."""
        raise NotImplementedError

    def delays_sleeper(self, entity: FairEntity) -> bool:
        """Whether an entity that goes to sleep is delayed."""
        return False

    def requeue_delayed(self, entity: FairEntity) -> None:
        """Wakes a delayed entity."""

    def reweight(self, entity: FairEntity, weight: i64) -> None:
        if entity.queued:
            self.add_load(weight - entity.weight)
        entity.weight = weight

    def charge(self, entity: FairEntity, elapsed: i64) -> None:
        raise NotImplementedError

    def begin_slice(self, entity: FairEntity) -> None:
        raise NotImplementedError

    def check_slice(self, current: FairEntity) -> None:
        raise NotImplementedError

    def slice_left(self, current: FairEntity) -> i64:
        """The run time after which a tick would end its slice. Asked only when it has rivals."""
        raise NotImplementedError

    def tick(self, current: FairEntity) -> None:
        """What a tick does besides `update_current`."""

    def choose(self) -> FairEntity:
        """The entity to run next, of two or more."""
        raise NotImplementedError

    def preempts(self, woken: FairEntity, current: FairEntity) -> bool:
        raise NotImplementedError
