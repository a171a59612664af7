"""Turns each task's work, bursts and calls, and each client's routes, into the steps that its jobs go through."""

from collections.abc import Iterator, Sequence
from functools import partial

from rtsim.engine.core.clock import NEVER
from rtsim.engine.core.streams import UNIFORM_RANGE, Stream
from rtsim.engine.measure.counter import JobCounter
from rtsim.engine.measure.timestamps import TimestampLog
from rtsim.engine.workload.calls import CallStep, Rpc
from rtsim.engine.workload.conditions import SignalStep, WaitStep
from rtsim.engine.workload.devices import DeviceStep
from rtsim.engine.workload.job import Program, RunStep, Step
from rtsim.engine.workload.locks import LockStep, UnlockStep
from rtsim.engine.workload.request import RequestFactory
from rtsim.engine.workload.steps import ChoiceStep, SleepStep
from rtsim.scenario import Call, Client, Scenario, Task
from rtsim.scenario.bursts import Burst
from rtsim.scenario.ids import TaskRef
from rtsim.scenario.task import Handler
from rtsim.simulation.wiring.arrivals import has_recorded_work
from rtsim.simulation.wiring.resources import resource_places
from rtsim.simulation.wiring.streams import Draw, Streams

_MOST_CALLS_COUNTED = 1 << 30


class Programs:
    """By the name of a task or client, `callees` has the place of each picker: a serving task, and if it broadcasts."""

    def __init__(self, scenario: Scenario, streams: Streams, publish: Step, timestamps: TimestampLog | None) -> None:
        self._graph, self._streams, self._publish = scenario.graph, streams, publish
        self._timestamps = timestamps
        self.callees: dict[str, dict[tuple[TaskRef, bool], int]] = {}
        self._programs: dict[str, Program] = {}
        self._routes: dict[tuple[str, str], Program] = {}
        self._calls_in_all: dict[str, float] = {}
        self._rpcs_made = 0
        for source in reversed(self._graph.callers_first):
            name, spec = source.name, source.spec
            self.callees[name], self._rpcs_made = {}, 0
            steps = self._task_steps(name, spec) if isinstance(spec, Task) else self._client_steps(name, spec)
            self._programs[name] = Program(list(steps))
            edges = self._graph.edges[name]
            self._calls_in_all[name] = sum(edge.times * (1 + self._calls_in_all[edge.callee.name]) for edge in edges)

    def requests(self, counter: JobCounter, chain: JobCounter | None) -> RequestFactory:
        """For the replica that `counter` counts."""
        name = counter.series
        path = self._streams.phase(Draw("requests", name, counter.replica), 1 << 62)
        calls = round(min(self._calls_in_all[name], _MOST_CALLS_COUNTED))
        return RequestFactory(counter, chain, self._programs[name], path, calls)

    def is_only_work(self, task: str) -> bool:
        return len(self._programs[task].steps) == 1 and not self._graph.tasks[task].spec.is_callback

    def resource_places(self, workload: str) -> dict[tuple[str, str], int]:
        return self._streams.cache.get(resource_places, self._graph.workloads[workload])

    def after_reply(self, task: str) -> Stream:
        return self._streams.times(Draw("after reply", task), self._graph.tasks[task].spec.after_reply)

    def _task_steps(self, name: str, task: Task) -> Sequence[Step]:
        bodies = [list(self._body_steps(name, task, route, body)) for route, (_, body) in enumerate(task.bodies)]
        for route in {route.name for route in task.routes}:
            shares = task.route_shares(route)
            steps = self._choice(name, list(shares.values()), [bodies[index] for index in shares])
            self._routes[name, route] = Program(list(steps))
        return self._choice(name, [share for share, _ in task.bodies], bodies)

    def _body_steps(self, name: str, task: Task, route: int, body: Task | Handler) -> Iterator[Step]:
        part = route if task.routes else ""
        # A job that the task's own source releases is given its first work by that source.
        yield RunStep(self._streams.times(Draw("work", name, part), None if task.patterns else body.work))
        yield from self._timestamp(name, task, route)
        for position, burst in enumerate(body.bursts, 1):
            held = body.bursts[position - 2].lock if position > 1 else ()
            yield from self._burst_steps(Draw("work", name, part, position), burst, held)
            yield from self._timestamp(name, task, route)
        if body.calls and body.bursts:
            yield from self._unlock_steps(name, body.bursts[-1].lock)
        yield from self._call_steps(name, body.calls)
        yield from self._timestamp(name, task, route)
        if task.publishes or task.inputs:
            yield self._publish

    def _timestamp(self, name: str, task: Task, route: int) -> Sequence[Step]:
        return [self._timestamps.next_point(name, route)] if self._timestamps and task.serves else ()

    def _choice(self, name: str, weights: list[float], routes: Sequence[Sequence[Step]]) -> Sequence[Step]:
        if len(routes) == 1:
            return routes[0]
        programs = [Program([*steps]) for steps in routes]
        return [ChoiceStep(self._streams.uniform(Draw("route", name)), weights, programs)]

    def _burst_steps(self, draw: Draw, burst: Burst, held: Sequence[str]) -> Iterator[Step]:
        """`held` are the locks of the burst before. The end of a job gives up those of the last."""
        name, place = draw.owner, partial(self._place_of, draw.owner)
        yield from self._unlock_steps(name, [lock for lock in held if lock not in burst.lock])
        if burst.sleep:
            time = self._streams.times(draw._replace(kind="sleep"), burst.sleep)
            yield DeviceStep(place("device", burst.device), time) if burst.device else SleepStep(time)
        yield from self._call_steps(name, burst.calls)
        if burst.barrier:
            yield WaitStep(place("barrier", burst.barrier))
        yield from (LockStep(place("lock", lock)) for lock in burst.lock if lock not in held)
        if burst.wait:
            last = [place("lock", lock) for lock in burst.lock[-1:]]
            yield from (UnlockStep(last, False), WaitStep(place("condition", burst.wait)), *map(LockStep, last))
        yield RunStep(self._streams.times(draw, burst.work))
        for condition, everyone in ((burst.signal, False), (burst.broadcast, True)):
            if condition:
                yield SignalStep(place("condition", condition), everyone)

    def _unlock_steps(self, task: str, locks: Sequence[str]) -> Sequence[Step]:
        return [UnlockStep([self._place_of(task, "lock", lock) for lock in reversed(locks)], True)] if locks else []

    def _place_of(self, task: str, kind: str, name: str) -> int:
        return self.resource_places(self._graph.tasks[task].workload.name)[kind, name]

    def _client_steps(self, name: str, client: Client) -> Sequence[Step]:
        routes = [list(self._call_steps(name, route.calls)) for route in client.mix]
        for first, *_ in routes:
            first.calls[0].passes_work = has_recorded_work(client)
        return self._choice(name, [route.weight for route in client.mix], routes)

    def _call_steps(self, caller: str, calls: Sequence[Call]) -> Iterator[CallStep]:
        for call in calls:
            members = [member for member in call.parallel for _ in range(member.times)] or [call]
            for _ in range(call.times):
                yield CallStep([self._rpc(caller, member) for member in members])

    def _rpc(self, caller: str, call: Call) -> Rpc:
        callee, pickers = self._streams.cache.get(self._graph.callee, call), self.callees[caller]
        self._rpcs_made += 1
        picker = pickers.setdefault((callee, call.broadcast), len(pickers))
        program = self._programs[callee.name] if call.route is None else self._routes[callee.name, call.route]
        rpc = Rpc(picker, program, self._rpcs_made)
        if call.probability < 1:
            rpc.chance = self._streams.uniform(Draw("call", caller))
            rpc.threshold = round(call.probability * float(UNIFORM_RANGE))
        rpc.one_way, rpc.broadcast = call.one_way, call.broadcast
        rpc.size, rpc.reply_size = call.size, call.reply_size
        rpc.timeout, rpc.retries, rpc.backoff = call.timeout or NEVER, call.retries, call.backoff
        return rpc
