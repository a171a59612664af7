"""An open-loop client that is split among the clocks of the replicas that it calls.

If no reply can change what it asks next, or of whom, its requests can be dealt out ahead of time.
Each node then runs through a long stretch alone, with its state in the processor's cache.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from rtsim.engine.workload.client import ClientStation
from rtsim.engine.workload.endpoints import BalancingRule, Endpoint, LoadBalancer, Picker
from rtsim.engine.workload.job import Job, Station
from rtsim.engine.workload.source import Source


@final
class _AlreadyPicked(BalancingRule):
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    def choose(self, picker: Picker, count: i64, caller: Job | None) -> Endpoint:
        return self.endpoint


@final
class ShardedClient:
    """The client makes one call, and has at least one replica to pick from."""

    def __init__(self, client: ClientStation, source: Source) -> None:
        self.source: Final = source
        self.requests: Final = client.requests
        self.path = client.requests.path
        self.picker: Final = client.pickers[0]
        endpoints = [self.picker.endpoint(index) for index in range(self.picker.count())]
        self.picked: Final = _AlreadyPicked(endpoints[0])
        own = Picker(
            client.clock, LoadBalancer(self.picked), self.picker.uniform, self.picker.survey, self.picker.connect
        )
        pickers: tuple[Picker, ...] = (own,)
        self.shards: Final = {endpoint: ClientShard(self, endpoint, pickers) for endpoint in endpoints}

    def deal(self, until: i64) -> None:
        """Gives each request that is released before then to its shard."""
        source = self.source
        while source.release < until:
            endpoint = self.picker.pick(None)
            assert endpoint is not None
            self.shards[endpoint].add(source.release, self.path, source.take())
            self.path += 1

    def shards_releasing(self, time: i64) -> list[ClientShard]:
        """Of the requests that were last dealt."""
        return [shard for shard in self.shards.values() if shard.releases_at(time)]


@final
class ClientShard(Station):
    """Makes a client's requests to one replica. `dealt` holds the release, the path and the given work of each."""

    def __init__(self, client: ShardedClient, endpoint: Endpoint, pickers: tuple[Picker, ...]) -> None:
        super().__init__(endpoint.pool.partition, client.requests.counter)
        self.client: Final = client
        self.endpoint: Final = endpoint
        self.dealt = vec[i64]()
        self.made: i64 = 0
        self.pickers = pickers
        # Its turn among the timers of one instant must not depend on when it is first dealt a request.
        self.tree.enlist(self)

    def add(self, release: i64, path: i64, work: i64) -> None:
        if not len(self.dealt):
            self.arm(release)
        self.dealt = append(append(append(self.dealt, release), path), work)

    def releases_at(self, time: i64) -> bool:
        return any(self.dealt[index] == time for index in range(self.made, len(self.dealt), 3))

    def fire(self) -> None:
        requests = self.client.requests
        requests.path, self.client.picked.endpoint = self.dealt[self.made + 1], self.endpoint
        job = requests.begin(self, self.clock.now)
        if job is not None:
            job.given_work = self.dealt[self.made + 2]
            job.proceed()
        self.made += 3
        if self.made < len(self.dealt):
            self.arm(self.dealt[self.made])
        else:
            self.dealt, self.made = vec[i64](), 0

    def resume(self, job: Job) -> None:
        job.proceed()
