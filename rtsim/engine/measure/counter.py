"""What became of the jobs of one replica."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from rtsim.engine.measure.histogram import HistogramBuilder, extent_of

_HELD_AT_MOST: Final[i64] = 64


@final
class SharedHistograms:
    """The histograms that a task's replicas share. `window` is emptied at the end of each window."""

    def __init__(self, has_buckets: bool) -> None:
        self.window: Final = HistogramBuilder(has_buckets)
        self.execution: Final = HistogramBuilder(has_buckets)
        self.wakeup: Final = HistogramBuilder(has_buckets)


class JobLog:
    """Is told of each job that was released in the measured time. `outcome` is completed, dropped or unfinished."""

    def add(self, counter: JobCounter, release: i64, end: i64, outcome: str) -> None:
        raise NotImplementedError


class LossListener:
    """Is told of each job that is dropped or left unfinished."""

    def lost(self, release: i64) -> None:
        raise NotImplementedError


@final
class JobCounter:
    """A job is counted if it was released in the measured time, and judged if its deadline fell in it.

    The latest jobs' responses and executions are held in pairs, and reach the histograms and totals at `flush`.
    """

    def __init__(
        self, series: str, replica: str, shared: SharedHistograms, deadline: i64, start: i64, end: i64
    ) -> None:
        # What every job touches comes first, to share a cache line.
        self.open: i64 = 0
        self.start: Final = start
        self.end: Final = end
        self.deadline: Final = deadline
        self.held: i64 = 0
        self.latest: Final = vec[i64]([0] * _HELD_AT_MOST)
        self.log: JobLog | None = None
        self.completed: i64 = 0
        self.judged: i64 = 0
        self.miss_run: i64 = 0

        self.series: Final = series
        self.replica: Final = replica
        self.shared: Final = shared
        self.on_cpu = False
        self.responses: Final = HistogramBuilder()
        self.execution_time = 0
        self.longest_execution: i64 = 0
        self.longest_wakeup: i64 = 0
        self.ages: HistogramBuilder | None = None
        self.dropped: i64 = 0
        self.misses: i64 = 0
        self.longest_miss_run: i64 = 0
        self.ended_miss_runs: Final[dict[int, int]] = {}
        self.overflowed = False
        # What executors' threads spent on its jobs before they turned to others.
        self.borrowed_cpu_time: i64 = 0
        self.overwritten: i64 = 0
        self.loss_listeners: tuple[LossListener, ...] = ()
        # A hot standby loses nobody's jobs while it is down.
        self.ignores_drops = False

        # The control plane also sees the warm-up.
        self.early_completed: i64 = 0
        self.early_time = 0.0
        self.late_or_dropped: i64 = 0

    def complete(self, release: i64, started: i64, now: i64) -> None:
        """`started` is when the job first ran, or NEVER."""
        response = now - release
        self.open -= 1
        if release >= self.start:
            _hold(self.latest, self.held, response, now - started if started < now else i64(0))
            self.held += 2
            self.completed += 1
            if self.held == _HELD_AT_MOST:
                self.flush()
            if self.log is not None:
                self.log.add(self, release, now, "completed")
        else:
            self.early_completed += 1
            self.early_time += float(response)
        self._judge(release, response > self.deadline)

    def flush(self) -> None:
        latest, count = self.latest, self.held >> 1
        if not count:
            return
        self.held = 0
        self.responses.add_batch(latest, 0, count, extent_of(latest, 0, count), self.shared.window)
        if self.on_cpu:
            extent = extent_of(latest, 1, count)
            self.shared.execution.add_batch(latest, 1, count, extent)
            self.execution_time += int(extent[0])
            self.longest_execution = max(self.longest_execution, extent[2])
            # What is left of a response is the wake-up.
            for index in range(count):
                latest[2 * index] -= latest[2 * index + 1]
            extent = extent_of(latest, 0, count)
            self.shared.wakeup.add_batch(latest, 0, count, extent)
            self.longest_wakeup = max(self.longest_wakeup, extent[2])

    def drop(self, release: i64, now: i64) -> None:
        self.open -= 1
        if self.ignores_drops:
            return
        for listener in self.loss_listeners:
            listener.lost(release)
        if release >= self.start:
            self.dropped += 1
            if self.log is not None:
                self.log.add(self, release, now, "dropped")
        self._judge(release, True)

    def leave_unfinished(self, release: i64) -> None:
        """For a job that is still open when the run ends."""
        for listener in self.loss_listeners:
            listener.lost(release)
        if self.start <= release < self.end:
            self.ages = self.ages or HistogramBuilder()
            self.ages.add(self.end - release)
            if self.log is not None:
                self.log.add(self, release, self.end, "unfinished")
        self._judge(release, True)

    def _judge(self, release: i64, missed: bool) -> None:
        if missed:
            self.late_or_dropped += 1
        due = release + self.deadline
        if self.start < due <= self.end:
            self.judged += 1
            if missed:
                self.misses += 1
                self.miss_run += 1
                self.longest_miss_run = max(self.longest_miss_run, self.miss_run)
            elif self.miss_run:
                self._end_miss_run()

    def _end_miss_run(self) -> None:
        self.ended_miss_runs[self.miss_run] = self.ended_miss_runs.get(self.miss_run, 0) + 1
        self.miss_run = 0


def _hold(latest: vec[i64], index: i64, response: i64, execution: i64) -> None:
    # Storing through an argument costs no reference counts, unlike storing through an attribute.
    latest[index] = response
    latest[index + 1] = execution
