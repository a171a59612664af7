"""A task, a client or a chain, over all its replicas and runs. Times are seconds."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rtsim.results.estimates import Estimator
from rtsim.results.sampling import Sampling
from rtsim.results.summaries import Replica, Tally, Times, finite, ratio
from rtsim.scenario.errors import InputError
from rtsim.scenario.metrics import metric
from rtsim.scenario.units import SECOND
from rtsim.simulation.records import ReplicaRecord, SeriesRecord
from rtsim.stats.histogram import EMPTY, Histogram
from rtsim.stats.intervals import Floats, design_effect
from rtsim.stats.stationarity import Trend, trend

_LEAST_BACKLOG = 3
# At full load, M/M/1 peaks at about 1.8 times the root of its jobs. A queue below this multiple is far from that.
_SHORT_QUEUE = 0.2
# The shares of slowest jobs whose clustering is measured. Each is raised to hold a few jobs.
_TAILS, _FEW_JOBS = (0.5, 0.1, 0.001), 20


@dataclass(frozen=True)
class SeriesSlice:
    """The jobs that ended between two times, counted from the start of the run."""

    start: float
    end: float
    jobs: int
    dropped: int
    misses: int
    miss_ratio: float | None
    cpu: float
    waiting: float
    """Jobs released and not yet ended at `end`, in the mean run."""
    response: Times

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"response": self.response.to_dict()}

    def to_row(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "response"} | self.response.to_dict()


class Series(Tally):
    """`edges` are the times that bound the windows, in nanoseconds."""

    def __init__(
        self,
        name: str,
        runs: Sequence[SeriesRecord],
        edges: Sequence[int],
        sampling: Sampling,
        why_starved: Callable[[], str] = str,
    ) -> None:
        self.name = name
        self._why_starved = why_starved
        self.runs = runs
        self.deadline = None if runs[0].deadline is None else runs[0].deadline / SECOND
        self.measured = (edges[-1] - edges[0]) * len(runs)
        self._edges = edges
        self._sampling = sampling
        super().__init__([record for run in runs for record in run.replicas.values()], self.measured)

    @property
    def starved(self) -> str:
        """Why a budget cannot carry it, if so."""
        return self._why_starved()

    @cached_property
    def replicas(self) -> dict[str, Replica]:
        """By pod; further copies of a task are `pod#1` and so on."""
        records: dict[str, list[ReplicaRecord]] = {}
        for run in self.runs:
            for name, record in run.replicas.items():
                records.setdefault(name, []).append(record)
        return {name: Replica(own, self.measured) for name, own in records.items()}

    @cached_property
    def execution(self) -> Times:
        """From a job's first CPU time to its end."""
        return Times(Histogram.merge(run.execution for run in self.runs))

    @cached_property
    def wakeup(self) -> Times:
        """What comes before a job's first CPU time."""
        return Times(Histogram.merge(run.wakeup for run in self.runs))

    @cached_property
    def windows(self) -> list[SeriesSlice]:
        return [self._span(index, index + 1) for index in range(len(self._edges) - 1)]

    def between(self, start: float, end: float) -> SeriesSlice:
        """The windows from the edge nearest to `start` to the one nearest to `end`."""
        first, last = (int(np.abs(np.array(self._edges) - time * SECOND).argmin()) for time in (start, end))
        if first >= last:
            raise InputError(f"no whole window lies between {start:g}s and {end:g}s")
        return self._span(first, last)

    def _span(self, first: int, last: int) -> SeriesSlice:
        windows = [window for run in self.runs for window in run.windows[first:last]]
        finished = Histogram.merge(window.response for window in windows)
        start, end, misses = self._edges[first], self._edges[last], sum(window.misses for window in windows)
        return SeriesSlice(
            start / SECOND,
            end / SECOND,
            finished.count,
            sum(window.dropped for window in windows),
            misses,
            ratio(misses, sum(window.judged for window in windows)),
            sum(window.cpu_time for window in windows) / ((end - start) * len(self.runs)),
            sum(run.windows.column("waiting").item(last - 1) for run in self.runs) / len(self.runs),
            Times(finished, self.response.unfinished if end == self._edges[-1] else EMPTY),
        )

    def window_counts(self, field: str | int) -> Floats:
        """By (1, run, window): one of the fields of a window, or the jobs above a time."""
        windows = (run.windows for run in self.runs)
        return np.array([[own.column(field) if isinstance(field, str) else own.above(field) for own in windows]], float)

    @cached_property
    def trend(self) -> Trend:
        """Of its queue: over all replicas, and in the slowest of them."""
        if self.starved or any(record.overflowed for record in self.records):
            return "growing"
        waiting = self.window_counts("waiting")[0]
        # Among many runs some look unsettled by chance.
        return "growing" if self._trend_of(int(waiting[:, -1].argmax())) == "growing" else self._trend_of(0)

    def is_settled(self, queues: int) -> bool:
        """Among many queues some look unsettled by chance. One that stays short shares that risk with the others."""
        if self.trend != "unsettled":
            return self.trend == "steady"
        jobs, waiting = (self.window_counts(field)[0, 0] for field in ("jobs", "waiting"))
        is_short = waiting.max() < max(_LEAST_BACKLOG, _SHORT_QUEUE * math.sqrt(jobs.sum()))
        return bool(is_short) and self._trend_of(0, queues) == "steady"

    def _trend_of(self, run: int, queues: int = 1) -> Trend:
        jobs, response_time, waiting = (
            self.window_counts(field)[0, run] for field in ("jobs", "response_time", "waiting")
        )
        found = {trend(response_time[jobs > 0] / jobs[jobs > 0], queues)}
        # A rising load lengthens a queue that keeps up, but by less than a random walk would.
        least = max(_LEAST_BACKLOG, math.sqrt(jobs.sum()) if self._sampling.scripted else 0)
        if has_backlog := waiting[-1] >= waiting[0] + least:
            # A queue that is stuck has no responses to show it.
            found.add(trend(waiting) if not jobs[-1] or found != {"steady"} else "steady")
        records = [record for record in self.runs[run].replicas.values() if record.windows]
        if len(records) > 1 and (own := max(records, key=_mean_response).windows):
            found.add(trend(own.response_time[own.jobs > 0] / own.jobs[own.jobs > 0], queues))
        if "growing" in found and has_backlog:
            return "growing"
        return "steady" if found == {"steady"} else "unsettled"

    @property
    def overloaded(self) -> bool:
        """Whether its backlog was still growing when a run ended, or is sure to. Its times grow with the duration."""
        has_backlog = any(run.windows.column("waiting")[-1] >= _LEAST_BACKLOG for run in self.runs)
        overflowed = any(record.overflowed for record in self.records)
        return bool(self.starved or overflowed or has_backlog) and self.trend == "growing"

    @cached_property
    def design_effect(self) -> float:
        """How many jobs are worth one independent one, among its slower jobs."""
        responses, batches = self.response.histogram, self._sampling.batches
        if responses.least == responses.greatest:
            return 1.0
        tails = {max(tail, min(0.5, _FEW_JOBS / responses.count)) for tail in _TAILS}
        slow = np.concatenate([self.window_counts(round(responses.quantile(1 - tail))) for tail in tails])
        jobs = np.broadcast_to(self.window_counts("jobs"), slow.shape)
        return float(design_effect(batches(slow), batches(jobs), self._sampling.alpha).max())

    @property
    def longest_stall(self) -> float:
        """The most time, in whole windows, through which no job ended, though jobs waited or messages were lost."""
        longest = 0
        for run in self.runs:
            since = None
            for window, end in zip(run.windows, self._edges[1:], strict=True):
                if since is None or window.response.count or window.dropped:
                    since = end if window.waiting or self.overwritten else None
                else:
                    longest = max(longest, end - since)
        return longest / SECOND

    def interval(self, figure: str) -> tuple[float, float] | None:
        """For the mean, a percentile, miss_ratio or error_ratio, at the scenario's confidence. The high end is infinite
        where the runs are too short to bound it."""
        value, percent = self.figure(figure), metric(figure).percent
        if not metric(figure).has_interval:
            raise InputError(f"{figure} has no interval; the mean, percentiles and ratios have one")
        if value is None or not self._sampling.random:
            return None if value is None else (value, value)
        if self.overloaded and metric(figure).unit == "time":
            return value, math.inf
        estimator = self.estimator(self._sampling.alpha)
        if figure == "mean":
            below, above = estimator.means()[0]
            return max(0.0, value - below / SECOND), value + above / SECOND
        if percent is None:
            shares = estimator.misses() if figure == "miss_ratio" else estimator.errors()
            # What a boot draws holds for all its jobs, so every job of the next boot may fail.
            unseen = shares.trials[0] / len(self.runs) if self._sampling.set_up_by_chance else 1
            return float(shares.lower(estimator.alpha)[0]), float(shares.upper(estimator.alpha, unseen)[0])
        low, high = estimator.percentile(0, 1 - percent / 100, estimator.slower_than(round(value * SECOND)))
        return min(value, low / SECOND), max(value, high / SECOND)

    def estimator(self, alpha: float) -> Estimator:
        """For all its replicas together."""
        return Estimator([self], self.window_counts, self._sampling, self.design_effect, alpha)

    def to_dict(self, *, detail: bool = False, with_intervals: bool = True) -> dict[str, Any]:
        intervals = {figure: self.interval(figure) if with_intervals else None for figure in ("mean", "p99")}
        summary = super().to_dict() | {
            "deadline": self.deadline,
            "overloaded": self.overloaded,
            "intervals": {figure: ends and [finite(end) for end in ends] for figure, ends in intervals.items()},
            "execution": self.execution.to_dict(),
            "wakeup": self.wakeup.to_dict(),
        }
        if detail:
            summary["replicas"] = {name: replica.to_dict() for name, replica in self.replicas.items()}
            summary["windows"] = [window.to_dict() for window in self.windows]
        return summary


def _mean_response(record: ReplicaRecord) -> float:
    return (record.response.total + record.unfinished.total) / max(1, record.response.count + record.unfinished.count)
