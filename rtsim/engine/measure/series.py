"""The replicas of one task, client or chain, and the sums over them at the end of each window."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i16, i64

from rtsim.engine.measure.buckets import bucket_of
from rtsim.engine.measure.counter import JobCounter, JobLog, SharedHistograms
from rtsim.engine.measure.histogram import HistogramBuilder
from rtsim.engine.workload.pool import Worker, WorkerPool
from rtsim.engine.workload.source import Source


@final
class ReplicaMeter:
    """One copy of a task under one pod's name, wherever that pod runs.

    If its series has limits, `response_totals` and `counts` hold its totals at the start and at each window's end.
    """

    def __init__(self, counter: JobCounter) -> None:
        self.counter: Final = counter
        self.source: Source | None = None
        self.pool: WorkerPool | None = None
        self.threads: Final[list[Worker]] = []
        self.cpu_time_at_start: i64 = 0
        self.response_totals = vec[float]()
        self.counts = vec[i64]()

    def cpu_time(self) -> i64:
        total = self.counter.borrowed_cpu_time
        for thread in self.threads:
            total += thread.used_for(self.counter)
        return total

    def keep_totals(self, limits: list[int]) -> None:
        counter = self.counter
        self.response_totals = append(self.response_totals, float(counter.responses.total))
        for count in (counter.completed, counter.dropped, counter.judged, counter.misses):
            self.counts = append(self.counts, count)
        for limit in limits:
            self.counts = append(self.counts, counter.responses.from_bucket(bucket_of(limit + 1)))

    def waiting(self, now: i64) -> i64:
        return self.counter.open + (0 if self.source is None else self.source.backlog(now))


@final
class WindowLog:
    """A row of `figures` for each window, and the windows' histograms end to end. `Windows` names the columns."""

    def __init__(self) -> None:
        self.figures = vec[i64]()
        self.response_times = vec[float]()
        self.buckets = vec[i16]()
        self.counts = vec[i64]()

    def add(self, responses: HistogramBuilder, figures: vec[i64]) -> None:
        """It empties `responses`."""
        buckets, counts = responses.used()
        self.buckets, self.counts = extend(self.buckets, buckets), extend(self.counts, counts)
        self.response_times = append(self.response_times, float(responses.total))
        least = responses.least if responses.count else i64(0)
        own = vec[i64]([responses.count, least, responses.greatest, len(self.buckets)])
        self.figures = extend(extend(self.figures, own), figures)
        responses.clear(True)


@final
class SeriesMeter:
    """Unless it is `detailed`, only its replicas' responses have buckets."""

    def __init__(
        self, name: str, deadline: i64, start: i64, end: i64, limits: list[int] | None, detailed: bool
    ) -> None:
        self.name: Final = name
        self.deadline: Final = deadline
        self.start: Final = start
        self.end: Final = end
        self.limits: Final = limits
        self.shared: Final = SharedHistograms(detailed)
        self.replicas: Final[dict[str, ReplicaMeter]] = {}
        self.log: JobLog | None = None
        self.before: tuple[i64, i64, i64, i64] = (0, 0, 0, 0)
        self.windows = WindowLog()

    def replica(self, name: str) -> ReplicaMeter:
        if name not in self.replicas:
            self.replicas[name] = ReplicaMeter(
                JobCounter(self.name, name, self.shared, self.deadline, self.start, self.end)
            )
            self.replicas[name].counter.log = self.log
            if self.limits is not None:
                for _ in range(len(self.windows.response_times) + 1):
                    self.replicas[name].keep_totals(self.limits)
        return self.replicas[name]

    def begin_measuring(self) -> None:
        for replica in self.replicas.values():
            replica.cpu_time_at_start = replica.cpu_time()

    def close_window(self, now: i64) -> None:
        dropped: i64 = 0
        judged: i64 = 0
        misses: i64 = 0
        cpu_time: i64 = 0
        waiting: i64 = 0
        for replica in self.replicas.values():
            counter = replica.counter
            counter.flush()
            dropped += counter.dropped
            judged += counter.judged
            misses += counter.misses
            cpu_time += replica.cpu_time() - replica.cpu_time_at_start
            waiting += replica.waiting(now)
            if self.limits is not None:
                replica.keep_totals(self.limits)
        before, self.before = self.before, (dropped, judged, misses, cpu_time)
        figures = vec[i64]([dropped - before[0], judged - before[1], misses - before[2], cpu_time - before[3], waiting])
        self.windows.add(self.shared.window, figures)
