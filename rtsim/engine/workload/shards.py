"""An open-loop client that is split among the clocks of the replicas that it calls.

If no reply can change what it asks next, or of whom, its requests can be dealt out ahead of time.
Each node then runs through a long stretch alone, with its state in the processor's cache.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from rtsim.engine.workload.client import ClientStation
from rtsim.engine.workload.endpoints import BalancingRule, Endpoint, LoadBalancer, Picker
from rtsim.engine.workload.job import Job, Station
from rtsim.engine.workload.source import Source

_MORE_ROOM: Final = vec[i64]([0] * (3 * 256))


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
        self.shards: Final = vec[ClientShard]([ClientShard(self, endpoint, pickers) for endpoint in endpoints])
        for index in range(len(endpoints)):
            endpoints[index].shard = index
        # The release, the shard and the given work of each request, in the order of release.
        self.drawn = vec[i64]()
        # The release, the path and the given work of each, in the order of the shards.
        self.dealt = vec[i64]()

    def deal(self, until: i64) -> None:
        """Gives each request that is released before then to its shard. Those dealt before must have been made.

        It is a counting sort, since a visit to a shard for each request would mostly miss the cache.
        """
        places, total = vec[i64]([0] * len(self.shards)), i64(0)
        while self.source.release < until:
            if total == len(self.drawn):
                self.drawn, self.dealt = extend(self.drawn, _MORE_ROOM), extend(self.dealt, _MORE_ROOM)
            endpoint = self.picker.pick(None)
            assert endpoint is not None
            _put(self.drawn, total, self.source.release, endpoint.shard, self.source.take())
            places[endpoint.shard] += 3
            total += 3
        total = 0
        for index in range(len(places)):
            places[index], total = total, total + places[index]
        for index in range(0, total, 3):
            shard = self.drawn[index + 1]
            _put(self.dealt, places[shard], self.drawn[index], self.path, self.drawn[index + 2])
            places[shard] += 3
            self.path += 1
        for index in range(len(places)):
            self.shards[index].take(places[index - 1] if index else i64(0), places[index])

    def shards_releasing(self, time: i64) -> list[ClientShard]:
        """Of the requests that were last dealt."""
        return [shard for shard in self.shards if shard.releases_at(time)]


@final
class ClientShard(Station):
    """Makes a client's requests to one replica: those that lie from `next` up to `end` in what it has dealt."""

    def __init__(self, client: ShardedClient, endpoint: Endpoint, pickers: tuple[Picker, ...]) -> None:
        super().__init__(endpoint.pool.partition, client.requests.counter)
        self.client: Final = client
        self.endpoint: Final = endpoint
        self.next: i64 = 0
        self.end: i64 = 0
        self.pickers = pickers
        # Its turn among the timers of one instant must not depend on when it is first dealt a request.
        self.tree.enlist(self)

    def take(self, first: i64, end: i64) -> None:
        self.next, self.end = first, end
        if first < end:
            self.arm(self.client.dealt[first])

    def releases_at(self, time: i64) -> bool:
        return any(self.client.dealt[index] == time for index in range(self.next, self.end, 3))

    def fire(self) -> None:
        requests = self.client.requests
        requests.path, self.client.picked.endpoint = self.client.dealt[self.next + 1], self.endpoint
        job = requests.begin(self, self.clock.now)
        if job is not None:
            job.given_work = self.client.dealt[self.next + 2]
            job.proceed()
        self.take(self.next + 3, self.end)

    def resume(self, job: Job) -> None:
        job.proceed()


def _put(requests: vec[i64], place: i64, first: i64, second: i64, third: i64) -> None:
    requests[place], requests[place + 1], requests[place + 2] = first, second, third
