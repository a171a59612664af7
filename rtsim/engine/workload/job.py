"""A job: it travels to a pool of workers, goes through the steps of its program, and replies."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from rtsim.engine.core.clock import NEVER, Timer
from rtsim.engine.core.ids import ResourceId
from rtsim.engine.core.streams import Stream
from rtsim.engine.measure.counter import JobCounter

if TYPE_CHECKING:
    from rtsim.engine.workload.endpoints import Endpoint, Picker
    from rtsim.engine.workload.locks import LockOwner
    from rtsim.engine.workload.pool import Worker
    from rtsim.engine.workload.request import Partition, Request

# A job's phases. From READY to CALLING it is at its station; READY, it has a worker or is queued for one.
FREE: Final[i64] = 0
OUTBOUND: Final[i64] = 1
READY: Final[i64] = 2
SLEEPING: Final[i64] = 3
BLOCKED: Final[i64] = 4
CALLING: Final[i64] = 5
RETURNING: Final[i64] = 6


class Waiter(Timer):
    """Something that waits for jobs to end."""

    def answered(self, succeeded: bool) -> None:
        raise NotImplementedError


class Resource:
    """What a job can be BLOCKED on: a lock, a condition, a barrier or a device."""

    def __init__(self, id: ResourceId) -> None:
        self.id: Final = id


class Station(Timer):
    """Where jobs are held: a pool of workers, or a client. It has a picker for each service that it calls."""

    def __init__(self, partition: Partition, counter: JobCounter) -> None:
        super().__init__(partition.clock, False)
        self.partition: Final = partition
        self.counter: Final = counter
        self.pickers: tuple[Picker, ...] = ()
        # Its pod's, in the order in which steps name them.
        self.resources: tuple[Resource, ...] = ()
        self.dead = False

    def resume(self, job: Job) -> None:
        """What the job waited for is over."""
        raise NotImplementedError


class Step:
    """One thing that a job does."""

    def begin(self, job: Job) -> bool:
        """Says whether the job stops here. A step that makes it wait sets its phase, and sees that it is resumed.

        A job that stops while READY goes on when its worker next has the CPU.
        """
        raise NotImplementedError


@final
class RunStep(Step):
    """Work on a CPU. The job's worker carries it out, so it has no `begin`."""

    def __init__(self, work: Stream) -> None:
        self.work: Final = work


@final
class Program:
    """A job's steps, in order."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps: Final = vec[Step](steps)


class Hop:
    """One part of a message's way. One that `queues` must be entered at the message's own time."""

    def __init__(self, queues: bool) -> None:
        self.queues = queues

    def cross(self, message: Job, at: i64) -> i64:
        """When the message is through; or NEVER if the hop keeps it, and will call its `answered`."""
        raise NotImplementedError


@final
class Job(Waiter):
    """`path` stands for its request and the calls that led to it, and is the key of all its random numbers.

    It is its own message on the way out and back, and its own timer while it sleeps.
    """

    def __init__(self, partition: Partition, request: Request) -> None:
        super().__init__(partition.clock, True)
        self.partition: Final = partition
        self.number: Final[i64] = len(partition.jobs)
        self.next_free: i64 = -1
        self.request = request
        self.phase = FREE
        self.serial: i64 = 0
        self.failed = False
        self.caller: Waiter | None = None
        self.behind: Job | None = None

        self.endpoint: Endpoint | None = None
        self.route = partition.no_route
        self.hop: i64 = 0
        self.size: i64 = 0
        self.reply_size: i64 = 0
        self.sent: i64 = 0
        self.losses: i64 = 0
        self.one_way = False

        self.station: Station | None = None
        self.worker: Worker | None = None
        self.program = partition.empty_program
        self.step: i64 = 0
        self.path: i64 = 0
        # If not negative, the work of its next RunStep, which its source has drawn or a trace gives.
        self.given_work: i64 = -1
        self.release: i64 = 0
        self.started: i64 = NEVER
        self.awaited: i64 = 0
        self.blocked_on: Resource | None = None
        self.lock_owner: LockOwner | None = None

    def renew(self, program: Program, path: i64) -> None:
        self.partition.open += 1
        self.request.open += 1
        self.serial += 1
        self.failed = self.one_way = False
        self.program, self.step, self.path, self.given_work = program, 0, path, -1

    def arrive(self, station: Station, release: i64) -> None:
        self.phase = READY
        self.station = station
        self.release = release
        self.started = NEVER

    def resource(self, index: i64) -> Resource:
        assert self.station is not None
        return self.station.resources[index]

    def take_work(self) -> i64:
        """The work of its next step, or 0 if that is not a RunStep."""
        if self.failed or self.step == len(self.program.steps):
            return 0
        step = self.program.steps[self.step]
        if not isinstance(step, RunStep):
            return 0
        self.step += 1
        given, self.given_work = self.given_work, -1
        return step.work.at(self.path) if given < 0 else given

    def proceed(self) -> bool:
        """Goes on until it has work or must wait, and says whether it is still open. Its phase then tells which."""
        while not self.failed and self.step < len(self.program.steps):
            step = self.program.steps[self.step]
            if isinstance(step, RunStep):
                return True
            self.step += 1
            if step.begin(self):
                return True
        self.end()
        return False

    def end(self) -> None:
        assert self.station is not None
        if self.failed:
            self.station.counter.drop(self.release, self.clock.now)
        else:
            self.station.counter.complete(self.release, self.started, self.clock.now)
        if self.endpoint is None or self.one_way:
            self._deliver()
        else:
            self.size = self.reply_size
            self.set_out(RETURNING, self.endpoint.route_back)

    def set_out(self, phase: i64, route: vec[Hop]) -> None:
        self.phase = phase
        self.route = route
        self.hop = 0
        self._travel(self.clock.now)

    def abandon(self) -> None:
        """Its caller has given up. It runs on, as a real request would."""
        self.caller = None
        if self.endpoint is not None:
            self.endpoint.answered(self.sent, self.clock.now)

    def answered(self, succeeded: bool) -> None:
        if self.phase != CALLING:
            self._travel(self.clock.now)
            return
        self.failed = self.failed or not succeeded
        self.awaited -= 1
        if self.awaited == 0:
            self.resume()

    def fire(self) -> None:
        if self.phase == SLEEPING:
            self.resume()
        elif self.hop < len(self.route):
            through = self._cross(self.clock.now)
            if through != NEVER:
                self._travel(through)
        elif self.phase == RETURNING:
            self._deliver()
        else:
            assert self.endpoint is not None
            self.endpoint.pool.accept(self)

    def resume(self) -> None:
        """Ends a step's wait."""
        assert self.station is not None
        self.phase = READY
        self.station.resume(self)

    def _travel(self, at: i64) -> None:
        while self.hop < len(self.route) and not self.route[self.hop].queues:
            at = self._cross(at)
        self.post(at)

    def _cross(self, at: i64) -> i64:
        self.hop += 1
        return self.route[self.hop - 1].cross(self, at)

    def _deliver(self) -> None:
        if self.failed and (self.one_way or (self.endpoint is None and self.phase != RETURNING)):
            self.request.failed = True
        if self.endpoint is not None and (self.caller is not None or self.one_way):
            self.endpoint.answered(self.sent, self.clock.now)
        if self.caller is None:
            self.partition.recycle(self)
        else:
            self._answer(self.caller)

    def _answer(self, caller: Waiter) -> None:
        self.caller = None
        self.partition.recycle(self)
        caller.answered(not self.failed)
