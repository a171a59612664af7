"""EEVDF, as in Linux since 6.6: of the entities that are owed time, the earliest virtual deadline runs."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from rtsim.engine.core.runqueue import RunQueue
from rtsim.engine.sched.fair.group import FairGroup, FairRules
from rtsim.engine.sched.fair.queue import FairEntity, FairQueue
from rtsim.engine.sched.fair.runqueue import FairRunQueue

_LONG_QUEUE: Final[i64] = 16


@final
class Eevdf(FairRules):
    """`lag_limit` is the most real time that an entity can carry across a sleep.

    Before 6.12 there is no delayed dequeue, and a pick pays no heed to buddies.
    """

    def __init__(self, hrtick: bool, base_slice: i64, lag_limit: i64, delays_dequeue: bool) -> None:
        super().__init__(hrtick, not delays_dequeue)
        self.base_slice: Final = base_slice
        self.lag_limit: Final = lag_limit
        self.delays_dequeue: Final = delays_dequeue

    def new_queue(self, runqueue: FairRunQueue, group: FairGroup, owner: FairEntity | None) -> FairQueue:
        return EevdfQueue(runqueue, group, owner, self)


@final
class EevdfQueue(FairQueue):
    """The weighted mean vruntime is `origin + offsets / load`. Following it keeps the products small."""

    def __init__(self, runqueue: FairRunQueue, group: FairGroup, owner: FairEntity | None, rules: Eevdf) -> None:
        super().__init__(runqueue, group, owner)
        self.slice: Final = rules.base_slice
        self.lag_limit: Final = rules.lag_limit
        self.delays_dequeue: Final = rules.delays_dequeue
        self.offsets: i64 = 0
        # Whether the phase of the ticks has decided where a request began, which matters once there is a rival.
        self.renewed_by_ticks = False

    def key_of(self, entity: FairEntity) -> i64:
        return entity.vruntime + entity.virtual(self.slice - entity.ran)

    def place(self, entity: FairEntity, waking: bool) -> None:
        if self.count == 0:
            entity.vruntime = self.min_vruntime
        else:
            # Its own weight will move the mean, so the lag is inflated to survive that.
            entity.vruntime = self._mean() - entity.lag * (self.load + entity.weight) // self.load
            self.offsets += (entity.vruntime - self.min_vruntime) * entity.weight
            if self.renewed_by_ticks:
                self.runqueue.cpu.tick_phase_mattered = True
        if waking:
            entity.ran = 0
            entity.protected = False

    def unplace(self, entity: FairEntity) -> None:
        if self.count == 1:
            entity.lag = self.offsets = 0
            return
        limit = entity.virtual(self.lag_limit)
        entity.lag = max(-limit, min(self._mean() - entity.vruntime, i64(0) if entity.delayed else limit))
        self.offsets -= (entity.vruntime - self.min_vruntime) * entity.weight

    def delays_sleeper(self, entity: FairEntity) -> bool:
        return self.count > 1 and self.delays_dequeue and not self._is_eligible(entity)

    def requeue_delayed(self, entity: FairEntity) -> None:
        if self._mean() > entity.vruntime:
            self.dequeue(entity)
            self.enqueue(entity, True)
        elif entity.set_aside:
            self._reinsert(entity)
        entity.delayed = False

    def reweight(self, entity: FairEntity, weight: i64) -> None:
        if not entity.queued:
            entity.lag = entity.lag * entity.weight // weight
            entity.weight = weight
            return
        offset = (entity.vruntime - self._mean()) * entity.weight
        entity.vruntime = self.min_vruntime + offset // weight
        self.offsets += offset // weight * weight - offset
        super().reweight(entity, weight)
        if entity is not self.current:
            self._reinsert(entity)

    def charge(self, entity: FairEntity, elapsed: i64) -> None:
        progress = entity.virtual(elapsed)
        entity.vruntime += progress
        entity.ran += elapsed
        if entity.queued:
            self.offsets += progress * entity.weight

    def begin_slice(self, entity: FairEntity) -> None:
        entity.protected = True

    def check_slice(self, current: FairEntity) -> None:
        if current.ran < self.slice:
            return
        # An entity that had no rival was not ticked. Those ticks would each have begun a new request.
        cpu = self.runqueue.cpu
        if current.ran > self.slice:
            self.renewed_by_ticks = True
        since_renewal = cpu.charged_until - cpu.next_tick(cpu.charged_until - current.ran + self.slice)
        if since_renewal > 0:
            since_renewal %= -(-self.slice // cpu.tick) * cpu.tick
        current.ran = since_renewal if 0 < since_renewal < self.slice else i64(0)
        current.protected = False
        if self.count > 1:
            self.runqueue.must_pick = True

    def slice_left(self, current: FairEntity) -> i64:
        return self.slice - current.ran

    def choose(self) -> FairEntity:
        self._mean()
        buddy = self.next_buddy
        return buddy if buddy is not None and self.delays_dequeue and self._is_eligible(buddy) else self._earliest()

    def preempts(self, woken: FairEntity, current: FairEntity) -> bool:
        return self._earliest() is woken

    def _earliest(self) -> FairEntity:
        current = self.queued_current()
        if current is not None:
            if not self._is_eligible(current):
                current = None
            elif current.protected:
                return current
        entity = self.first_ineligible()
        while isinstance(entity, FairEntity) and self._is_eligible(entity):
            self._reinsert(entity)
            entity = self.first_ineligible()
        entity = self.waiting.first
        while isinstance(entity, FairEntity):
            if self._is_eligible(entity):
                return entity if current is None or entity.key <= self.key_of(current) else current
            following = entity.after
            if entity.delayed and self.count > _LONG_QUEUE:
                self.waiting.remove(entity)
                entity.key, entity.set_aside = entity.vruntime, True
                self.ineligible = self.ineligible or RunQueue()
                self.ineligible.insert(entity, entity.key)
            entity = following
        assert current is not None
        return current

    def _reinsert(self, entity: FairEntity) -> None:
        self.remove(entity)
        self.insert(entity)

    def _is_eligible(self, entity: FairEntity) -> bool:
        return (entity.vruntime - self.min_vruntime) * self.load <= self.offsets

    def _mean(self) -> i64:
        shift = self.offsets // self.load
        self.min_vruntime += shift
        self.offsets -= shift * self.load
        return self.min_vruntime
