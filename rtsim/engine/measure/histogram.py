"""A histogram of times while it fills. It takes them in batches, so that its counters are seldom fetched."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i16, i64

from rtsim.engine.core.clock import NEVER
from rtsim.engine.measure.buckets import bucket_of

_MOST_IN_COUNTERS: Final[i64] = (1 << 15) - 1
_GROWTH: Final[i64] = 64

# The sum, the least and the greatest of a batch.
Extent = tuple[i64, i64, i64]


def extent_of(times: vec[i64], first: i64, count: i64) -> Extent:
    total: i64 = 0
    least: i64 = NEVER
    greatest: i64 = 0
    for index in range(count):
        time = times[first + 2 * index]
        total += time
        least = time if time < least else least
        greatest = time if time > greatest else greatest
    return total, least, greatest


@final
class HistogramBuilder:
    """Small counters over the range of buckets seen so far, since a large cluster has many thousands of these.

    Before a counter can overflow, all are `carried` into large ones. Without `has_buckets` it keeps only its totals.
    """

    def __init__(self, has_buckets: bool = True) -> None:
        self.has_buckets: Final = has_buckets
        self.count: i64 = 0
        self.total = 0
        self.least: i64 = NEVER
        self.greatest: i64 = 0
        self.lowest: i64 = 0
        self.counters = vec[i16]()
        self.carry_at: i64 = _MOST_IN_COUNTERS
        self.lowest_carried: i64 = 0
        self.carried = vec[i64]()

    def add(self, time: i64) -> None:
        self._admit(1, (time, time, time))

    def add_batch(
        self, times: vec[i64], first: i64, count: i64, extent: Extent, also: HistogramBuilder | None = None
    ) -> None:
        """A batch is every other number from `first` on. Filling `also` here finds each bucket once."""
        if also is not None and also._admit(count, extent):
            also = None
        if self._admit(count, extent):
            return
        counters, lowest = self.counters, self.lowest
        others, lowest_other = (counters, lowest) if also is None else (also.counters, also.lowest)
        for index in range(count):
            bucket = bucket_of(times[first + 2 * index])
            counters[bucket - lowest] += 1
            if also is not None:
                others[bucket - lowest_other] += 1

    def used(self) -> tuple[vec[i16], vec[i64]]:
        """The buckets in use, rising, and their counts."""
        if not self.has_buckets:
            return vec[i16](), vec[i64]()
        first, beyond = bucket_of(self.least), bucket_of(self.greatest) + 1
        most = max(0, min(self.count, beyond - first)) + 1
        buckets, counts = vec[i16]([0] * most), vec[i64]([0] * most)
        length: i64 = 0
        for bucket in range(first, beyond):
            # The next bucket overwrites an empty one, which spares a branch that cannot be predicted.
            count = self._count(bucket)
            buckets[length], counts[length] = i16(bucket), count
            length += i64(count > 0)
        return buckets[:length], counts[:length]

    def from_bucket(self, lowest: i64) -> i64:
        count: i64 = 0
        for bucket in range(max(lowest, bucket_of(self.least)), bucket_of(self.greatest) + 1):
            count += self._count(bucket)
        return count

    def clear(self, keep_range: bool = False) -> None:
        """Without `keep_range`, it also gives up the counters' memory."""
        self.count, self.total, self.least, self.greatest = 0, 0, NEVER, 0
        self.counters = _zeros(len(self.counters) if keep_range else i64(0))
        self.carry_at, self.carried = _MOST_IN_COUNTERS, vec[i64]()

    def _admit(self, count: i64, extent: Extent) -> bool:
        """Takes a batch's totals, and says whether that was all. If its times are all alike, it counts them too."""
        total, least, greatest = extent
        if self.has_buckets and self.count + count > self.carry_at:
            self._carry()
        if least < self.least or greatest > self.greatest:
            self._reach(least, greatest)
        self.total += int(total)
        self.count += count
        if self.has_buckets and least == greatest:
            self.counters[bucket_of(least) - self.lowest] += i16(count)
        return least == greatest or not self.has_buckets

    def _count(self, bucket: i64) -> i64:
        count, index = i64(self.counters[bucket - self.lowest]), bucket - self.lowest_carried
        return count + self.carried[index] if 0 <= index < len(self.carried) else count

    def _carry(self) -> None:
        first, beyond = bucket_of(self.least), bucket_of(self.greatest) + 1
        self.carried = vec[i64]([self._count(bucket) for bucket in range(first, beyond)])
        self.lowest_carried = first
        self.counters = _zeros(len(self.counters))
        self.carry_at = self.count + _MOST_IN_COUNTERS

    def _reach(self, least: i64, greatest: i64) -> None:
        self.least, self.greatest = min(self.least, least), max(self.greatest, greatest)
        if not self.has_buckets:
            return
        lowest, beyond = bucket_of(self.least), bucket_of(self.greatest) + 1
        old, old_lowest = self.counters, self.lowest
        if not len(old):
            self.lowest = lowest - _GROWTH
            self.counters = _zeros(beyond + _GROWTH - self.lowest)
        elif lowest < old_lowest or beyond > old_lowest + len(old):
            self.lowest = min(old_lowest, lowest - _GROWTH)
            counters = self.counters = _zeros(max(old_lowest + len(old), beyond + _GROWTH) - self.lowest)
            for index in range(len(old)):
                counters[index + old_lowest - self.lowest] = old[index]


def _zeros(count: i64) -> vec[i16]:
    return vec[i16]([0] * count)
