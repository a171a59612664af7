"""What a caller knows of the replicas of a service."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from rtsim.engine.core.clock import Clock
from rtsim.engine.core.streams import Stream, bisect, thresholds_of
from rtsim.engine.workload.job import Hop, Job
from rtsim.engine.workload.pool import WorkerPool

# linkerd's figures: the estimate for a replica that has not answered yet, and the time constant of its decay.
_FIRST_ESTIMATE: Final = 30e6
_DECAY_TIME: Final = 10e9


@final
class Endpoint:
    def __init__(self, pool: WorkerPool, route_out: vec[Hop], route_back: vec[Hop]) -> None:
        self.pool: Final = pool
        self.pod: Final = pool.pod
        self.node: Final = pool.node
        self.zone: Final = pool.zone
        self.route_out: Final = route_out
        self.route_back: Final = route_back
        self.active: i64 = 0
        # Its place among the shards, if its caller is split.
        self.shard: i64 = 0
        self.response: i64 = 0
        self.estimates = False
        self.estimate = _FIRST_ESTIMATE
        self.estimated_at: i64 = pool.clock.now

    @property
    def last_response(self) -> float:
        return float(self.response) / 1e9

    def answered(self, sent: i64, now: i64) -> None:
        self.active -= 1
        self.response = now - sent
        if self.estimates:
            self.observe(float(now - sent), now)

    def observe(self, response: float, now: i64) -> None:
        """Peak EWMA: it jumps up to a slow response, and decays towards a quick one."""
        kept = 0.0 if response > self.estimate else math.exp(float(self.estimated_at - now) / _DECAY_TIME)
        self.estimate = self.estimate * kept + response * (1.0 - kept)
        self.estimated_at = now


class BalancingRule:
    """Picks one of one or more endpoints."""

    def choose(self, picker: Picker, count: i64, caller: Job | None) -> Endpoint:
        raise NotImplementedError


@final
class LoadBalancer:
    """The rule for the calls to one workload. `version` changes whenever callers must look at it again."""

    def __init__(self, rule: BalancingRule) -> None:
        self.rule = rule
        self.version: i64 = 0


@final
class Picker:
    """One caller's view of one service. `survey` gives the pools to use, with their weights unless all are equal."""

    def __init__(
        self,
        clock: Clock,
        balancer: LoadBalancer,
        uniform: Stream,
        survey: Callable[[], tuple[list[WorkerPool], list[float] | None]],
        connect: Callable[[WorkerPool], Endpoint],
    ) -> None:
        self.clock: Final = clock
        self.balancer: Final = balancer
        self.uniform: Final = uniform
        self.survey: Final = survey
        self.connect: Final = connect
        self.version: i64 = -1
        self.pools: list[WorkerPool] = []
        self.endpoints = vec[Endpoint | None]()
        self.known: Final[dict[WorkerPool, Endpoint]] = {}
        self.thresholds = vec[i64]()
        self.turn: i64 = -1
        self.connections: list[Endpoint] = []

    def count(self) -> i64:
        if self.version != self.balancer.version:
            self._refresh()
        return len(self.endpoints)

    def pick(self, caller: Job | None) -> Endpoint | None:
        """`caller` is None where the pick is made ahead of the call."""
        count = self.count()
        return self.balancer.rule.choose(self, count, caller) if count else None

    def endpoint(self, index: i64) -> Endpoint:
        endpoint = self.endpoints[index]
        if endpoint is None:
            pool = self.pools[index]
            endpoint = self.endpoints[index] = self.known[pool] = self.known.get(pool) or self.connect(pool)
        return endpoint

    def any_index(self, count: i64) -> i64:
        return self.uniform.below(count) if count > 1 else i64(0)

    def weighted_index(self, count: i64) -> i64:
        return bisect(self.thresholds, self.uniform.next()) if len(self.thresholds) else self.any_index(count)

    def _refresh(self) -> None:
        self.version = self.balancer.version
        self.pools, weights = self.survey()
        self.endpoints = vec[Endpoint | None]([None] * len(self.pools))
        self.connections = [endpoint for endpoint in self.connections if endpoint.pool in self.pools]
        self.thresholds = vec[i64]() if weights is None else thresholds_of(weights)
