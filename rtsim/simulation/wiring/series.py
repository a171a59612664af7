"""The meter of every task, client and chain, and the records that are made from them."""

from collections.abc import Collection, Sequence

import numpy as np

from rtsim.engine.core.clock import NEVER
from rtsim.engine.measure.counter import JobLog
from rtsim.engine.measure.histogram import HistogramBuilder
from rtsim.engine.measure.series import ReplicaMeter, SeriesMeter, WindowLog
from rtsim.scenario import Scenario
from rtsim.scenario.metrics import metric
from rtsim.simulation.records import ReplicaRecord, ReplicaWindows, SeriesRecord
from rtsim.simulation.windows import Windows
from rtsim.stats.histogram import EMPTY, Histogram


def _emptied(counts: HistogramBuilder | None) -> Histogram:
    """What it held. Emptying it keeps a large run's counters and results from being in memory together."""
    if counts is None or not counts.count:
        return EMPTY
    buckets, numbers = counts.used()
    histogram = Histogram(
        np.array(buckets), np.array(numbers), counts.count, float(counts.total), counts.least, counts.greatest
    )
    counts.clear()
    return histogram


class SeriesRecorder:
    """One series. With `limits`, the times that objectives bound, each replica's windows are kept too."""

    def __init__(
        self, name: str, deadline: int | None, scenario: Scenario, limits: Sequence[int] | None, *, detailed: bool
    ) -> None:
        self._deadline, self._limits = deadline, limits
        self.meter = SeriesMeter(
            name, deadline or NEVER, scenario.warmup, scenario.end, None if limits is None else list(limits), detailed
        )

    def record(self) -> SeriesRecord:
        log, self.meter.windows = self.meter.windows, WindowLog()
        return SeriesRecord(
            None if self._deadline is None else int(self._deadline),
            {name: self._replica_record(replica) for name, replica in self.meter.replicas.items()},
            _emptied(self.meter.shared.execution),
            _emptied(self.meter.shared.wakeup),
            Windows(np.array(log.figures), np.array(log.response_times), np.array(log.buckets), np.array(log.counts)),
        )

    def _replica_record(self, replica: ReplicaMeter) -> ReplicaRecord:
        counter = replica.counter
        wakeup_time = counter.responses.total - counter.execution_time if counter.on_cpu else 0
        return ReplicaRecord(
            response=_emptied(counter.responses),
            unfinished=_emptied(counter.ages),
            dropped=counter.dropped,
            judged=counter.judged,
            misses=counter.misses,
            consecutive_misses=counter.longest_miss_run,
            cpu_time=replica.cpu_time() - replica.cpu_time_at_start,
            execution_time=float(counter.execution_time),
            longest_execution=counter.longest_execution,
            wakeup_time=float(wakeup_time),
            longest_wakeup=counter.longest_wakeup,
            overflowed=counter.overflowed,
            windows=self._replica_windows(replica),
            miss_runs=(*counter.ended_miss_runs.items(), *([(counter.miss_run, 1)] if counter.miss_run else [])),
            overwritten=counter.overwritten,
        )

    def _replica_windows(self, replica: ReplicaMeter) -> ReplicaWindows | None:
        if self._limits is None:
            return None
        times, totals = np.array(replica.response_totals), np.array(replica.counts).reshape(-1, 4 + len(self._limits))
        jobs, dropped, judged, misses, *above = (totals[1:] - totals[:-1]).T.copy()
        return ReplicaWindows(
            jobs, times[1:] - times[:-1], dropped, judged, misses, dict(zip(self._limits, above, strict=True))
        )


def series_recorders(
    scenario: Scenario, log: JobLog | None, detailed: Collection[str] | None
) -> dict[str, SeriesRecorder]:
    """Every series has one from the start, so that one whose pods never ran is still reported."""
    limits: dict[str, set[int]] = {}
    for objective in scenario.objectives:
        times = (bound for name, bound in objective.bounds.items() if metric(name).percent or name == "max")
        limits.setdefault(objective.of, set()).update(int(bound) for bound in times)
    recorders = {}
    for name, series in scenario.graph.series.items():
        recorders[name] = SeriesRecorder(
            name,
            series.deadline,
            scenario,
            sorted(limits[name]) if name in limits else None,
            detailed=detailed is None or name in detailed,
        )
        recorders[name].meter.log = log
    return recorders
