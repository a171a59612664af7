"""Intervals for the figures of several replicas at once. Times are nanoseconds."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rtsim.results.sampling import Sampling
from rtsim.results.summaries import Tally
from rtsim.stats import intervals
from rtsim.stats.histogram import Histogram, bucket_edges
from rtsim.stats.intervals import Floats

WindowCounts = Callable[[str | int], Floats]
"""Gives (replica, run, window) for a field of ReplicaWindows, or for the jobs above a time."""


@dataclass(frozen=True)
class Shares:
    """Of each replica: how many of its `trials` jobs `surely` broke a bound, and how many `maybe` did.

    An upper limit holds for each replica, so that all can be shown to be within a bound. The lower limits hold for all
    of them together (Bonferroni), so that the unluckiest of many is not taken for a bad one.
    """

    surely: Floats
    maybe: Floats
    trials: Floats
    design_effect: Floats
    least_design_effect: float = 1
    """It stands in, for the upper limit, for that of a tail which the runs hardly visited."""
    least_of_runs: Floats | float = 0
    runs: int = 1
    """If each of so many independent runs had at least that share."""

    @property
    def values(self) -> Floats:
        return np.round(self.surely / np.maximum(self.trials, 1), 15)

    def continued(self, growth: float) -> "Shares":
        """Of so many times the jobs, if the share stays as it is."""
        return replace(self, surely=self.surely * growth, maybe=self.maybe * growth, trials=self.trials * growth)

    def lower(self, alpha: float) -> Floats:
        effect, alpha = self.design_effect, alpha / len(self.trials)
        # A few runs say little of their spread, but Markov's inequality needs none.
        by_runs = self.least_of_runs * (alpha / 2) ** (1 / self.runs)
        return np.asarray(np.maximum(intervals.share_lower(self.surely / effect, self.trials / effect, alpha), by_runs))

    def upper(self, alpha: float, unseen_cluster: float = 1) -> Floats:
        """It allows for one more cluster of so many jobs."""
        events, effect = np.minimum(self.maybe, self.trials), np.maximum(self.design_effect, self.least_design_effect)
        return intervals.clustered_share_upper(events, self.trials, effect, unseen_cluster, alpha)


@dataclass(frozen=True)
class Estimator:
    tallies: Sequence[Tally]
    counts: WindowCounts
    sampling: Sampling
    least_design_effect: float
    alpha: float

    def misses(self) -> Shares:
        misses, judged = np.array([(tally.misses, tally.judged) for tally in self.tallies], float).T
        return self._shares(misses, misses, judged, self.counts("misses"), self.counts("judged"))

    def errors(self) -> Shares:
        dropped, jobs = np.array([(tally.dropped, tally.jobs) for tally in self.tallies], float).T
        by_window = self.counts("dropped")
        return self._shares(dropped, dropped, dropped + jobs, by_window, by_window + self.counts("jobs"))

    def slower_than(self, time: int) -> Shares:
        surely, maybe, trials = np.array([late_jobs(tally, time) for tally in self.tallies], float).T
        dropped = self.counts("dropped")
        return self._shares(surely, maybe, trials, self.counts(time) + dropped, self.counts("jobs") + dropped)

    def percentile(
        self, replica: int, tail: float, shares: Shares, unseen_cluster: float = 1, unseen_share: float = 0
    ) -> tuple[float, float]:
        """The times that the tests of `shares` would not rule out as the one that `tail` of the jobs exceed."""
        tally, effect = self.tallies[replica], max(shares.design_effect[replica], self.least_design_effect)
        seen = Histogram.merge([tally.response.histogram, tally.response.unfinished])
        starts, ends = _bucket_ends(seen, upper=False), _bucket_ends(seen, upper=True)
        times = np.concatenate([starts - 1, ends, [seen.greatest]])
        beyond = np.array([*late_jobs(tally, times), np.full(len(times), effect)]).T[:, :, None]

        def is_too_short(counts: Floats) -> bool:
            return bool(Shares(*counts).lower(self.alpha / len(self.tallies))[0] > tail)

        def is_long_enough(counts: Floats) -> bool:
            return bool(Shares(*counts).upper(self.alpha, unseen_cluster)[0] + unseen_share <= tail)

        if is_too_short(beyond[-1]):
            return math.inf, math.inf
        low = bisect_left(beyond[: len(starts)], True, key=lambda counts: not is_too_short(counts))
        high = bisect_left(beyond[len(starts) : -1], True, key=is_long_enough)
        return int(starts[low - 1]) if low else 0, int(ends[high]) if high < len(ends) else math.inf

    def means(self) -> list[tuple[float, float]]:
        """How far below and above each replica's mean its true mean may lie."""
        totals, jobs = (self.sampling.batches(self.counts(name)) for name in ("response_time", "jobs"))
        return [
            (
                intervals.mean_interval(own, count, self.alpha / len(self.tallies))[0],
                intervals.mean_interval(own, count, self.alpha)[1],
            )
            for own, count in zip(totals, jobs, strict=True)
        ]

    def _shares(self, surely: Floats, maybe: Floats, trials: Floats, events: Floats, among: Floats) -> Shares:
        effects = intervals.design_effect(self.sampling.batches(events), self.sampling.batches(among), self.alpha)
        by_run = events.sum(axis=2) / np.maximum(among.sum(axis=2), 1)
        least = np.minimum(by_run.min(axis=1), surely / np.maximum(trials, 1))
        return Shares(surely, maybe, trials, effects, self.least_design_effect, least, events.shape[1])


def late_jobs(tally: Tally, times: ArrayLike) -> tuple[Any, Any, Any]:
    """The jobs surely and maybe slower than each time, and those that they are among.

    A dropped job is slower than any time. An unfinished one counts only once it is older than the time.
    """
    finished, unfinished = tally.response.histogram, tally.response.unfinished
    if isinstance(times, int) and max(finished.greatest, unfinished.greatest) <= times:
        return tally.dropped, tally.dropped, tally.jobs + tally.dropped
    overdue = count_beyond(unfinished, times, surely=False)
    return (
        tally.dropped + count_beyond(finished, times, surely=True) + count_beyond(unfinished, times, surely=True),
        tally.dropped + count_beyond(finished, times, surely=False) + overdue,
        tally.dropped + tally.jobs + overdue,
    )


def count_beyond(histogram: Histogram, times: ArrayLike, *, surely: bool) -> Floats:
    """The jobs that surely took longer than each time, or that may have: a bucket can reach to both sides of it."""
    if not histogram.count:
        return np.zeros_like(times, float)
    below = _bucket_ends(histogram, upper=not surely).searchsorted(times, side="right")
    beyond = histogram.count - np.concatenate([[0.0], histogram.counts.cumsum()])[below]
    return np.asarray(np.maximum(beyond, np.less(times, histogram.greatest)))


def _bucket_ends(histogram: Histogram, *, upper: bool) -> NDArray[np.int64]:
    """The shortest or the longest time that each of its buckets can hold."""
    ends = bucket_edges()[histogram.buckets + upper] - upper
    return np.minimum(np.maximum(ends, histogram.least), histogram.greatest)
