"""Runs of a scenario: the cluster's SimPy processes and the engine, in step."""

import gc
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import simpy

from rtsim.analysis.routes import Routes
from rtsim.cluster.cluster import Cluster, cluster_rng
from rtsim.cluster.records import ClusterRecord
from rtsim.engine.measure.counter import JobCounter, JobLog
from rtsim.engine.measure.timestamps import TimestampLog
from rtsim.scenario import Scenario
from rtsim.simulation.records import Measurements
from rtsim.simulation.wiring.meter import RunMeter, window_ends
from rtsim.simulation.wiring.plane import EnginePlane
from rtsim.simulation.wiring.series import series_recorders
from rtsim.simulation.wiring.streams import ModelCache, Streams

Script = Callable[[Cluster], Generator[simpy.Event, Any, Any]]

_OBJECTS_IN_ANY_RUN, _OBJECTS_A_THREAD = 100_000, 150


@dataclass(frozen=True)
class Run:
    measurements: Measurements
    cluster: ClusterRecord
    control_steps: int = 0
    """The control plane's events, which cost far more than the engine's."""


class SimulationModel:
    """A resolved scenario and its policies, with all that is the same in every replication.

    With `detailed`, any other series has only totals for its windows, executions and wake-ups.
    """

    def __init__(
        self,
        scenario: Scenario,
        *,
        placement: object = None,
        balancer: object = None,
        scripts: Sequence[Script] = (),
        scheduling_class: object = None,
        timestamps: TimestampLog | None = None,
        detailed: Collection[str] | None = None,
    ) -> None:
        self.timestamps, self.detailed = timestamps, detailed
        self.scenario, self.placement, self.balancer, self.scripts = scenario, placement, balancer, scripts
        self.scheduling_class = scheduling_class
        self.routes = Routes(scenario)
        self.cache = ModelCache()
        self.window_ends = window_ends(scenario)
        self._threads = sum(
            scenario.pod_count(workload) * task.count * task.workers
            for workload in scenario.workloads
            for task in workload.tasks
        )

    def boot(self, replication: int = 0, log: JobLog | None = None) -> "Simulation":
        """At time 0, with the first pods placed and started. `log` is told of each job."""
        return Simulation(self, replication, log)

    def run(
        self, replication: int = 0, log: JobLog | None = None, progress: Callable[[float], None] | None = None
    ) -> Run:
        """`progress` is told the share that is done."""
        with self.collecting_rarely():
            return self.boot(replication, log).finish(progress)

    @contextmanager
    def collecting_rarely(self) -> Iterator[None]:
        """A run is many objects that die together. They are scanned once, at its end, while they are still in cache."""
        usual = gc.get_threshold()
        gc.set_threshold(usual[0] and max(usual[0], _OBJECTS_IN_ANY_RUN + _OBJECTS_A_THREAD * self._threads))
        try:
            yield
            if usual[0] and gc.isenabled():
                gc.collect(0)
        finally:
            gc.set_threshold(*usual)


class Simulation:
    """One replication, which can be stepped. Times are nanoseconds. How it is stepped changes no result."""

    def __init__(self, model: SimulationModel, replication: int, log: JobLog | None) -> None:
        self.model, self.replication, scenario = model, replication, model.scenario
        self.streams = Streams(scenario.seed, replication, model.cache)
        series = series_recorders(scenario, log, model.detailed)
        self.plane = EnginePlane(scenario, self.streams, model.routes, series, model.timestamps)
        self.plane.scheduling_class = model.scheduling_class or scenario.scheduling_class
        # Is told the end of each stretch that the engine is about to run, once all that runs in it has been built.
        self.before_advance: Callable[[int], None] | None = None
        self._env, self._meter = simpy.Environment(), RunMeter(self.plane)
        rng = cluster_rng(scenario.seed, replication)
        # The first replication is placed as `rtsim place` shows. In life, pods come in any order.
        policies: dict[str, Any] = {"placement": model.placement, "balancer": model.balancer}
        self.cluster = Cluster(self._env, scenario, self.plane, rng=rng, any_order=replication > 0, **policies)
        for script in model.scripts:
            self._env.process(script(self.cluster))
        if self._env.peek() >= scenario.end:
            self.plane.fix_placement()
        self._readings = deque([scenario.warmup, *model.window_ends])
        self._changes: list[tuple[int, Callable[[Simulation], None]]] = []
        self._control_steps = 0
        self.run_until(0)

    @property
    def now(self) -> int:
        return self.plane.now

    @property
    def events(self) -> int:
        return self.plane.events

    def run_until(self, time: int) -> None:
        """It goes no further than the scenario's end."""
        while self._readings and self._readings[0] <= time:
            self._advance(self._readings.popleft())
            self._meter.read()
        if self._readings:
            self._advance(max(time, self.now))

    def finish(self, progress: Callable[[float], None] | None = None) -> Run:
        """Runs to the end, and moves all that was measured into the records. `progress` is told the share done."""
        if progress:
            self.plane.progress = lambda time: progress(time / self.model.scenario.end)
        self.run_until(self.model.scenario.end)
        return Run(self._meter.measurements(), self.cluster.record(), self._control_steps)

    def counters(self, series: str) -> dict[str, JobCounter]:
        """What has become of a task's, a client's or a chain's jobs so far, by replica."""
        replicas = self.plane.series[series].meter.replicas
        for replica in replicas.values():
            replica.counter.flush()
        return {name: replica.counter for name, replica in replicas.items()}

    def stall(self, node: str, cpu: int, length: int) -> None:
        """Stops one CPU from now on, as a stall in a latency profile does."""
        self._change(lambda simulation: simulation.plane.host(node).cpus[cpu].pause("stalls", length, True, False))

    def reseed(self, seed: int) -> None:
        """The engine draws other numbers from now on. What it has drawn stays, and so do the control plane's."""
        self._change(lambda simulation: simulation.streams.reseed(seed))

    def copy(self) -> "Simulation":
        """Another in the same state. SimPy's processes cannot be copied, so it boots and runs up to here again."""
        copy = self.model.boot(self.replication)
        for time, change in self._changes:
            copy.run_until(time)
            copy._change(change)
        copy.run_until(self.now)
        return copy

    def _change(self, change: Callable[["Simulation"], None]) -> None:
        self._changes.append((self.now, change))
        change(self)

    def _advance(self, end: int) -> None:
        while (next_event := self._env.peek()) < end:
            if next_event > self.now:
                self._run_engine(round(next_event))
            self._env.step()
            self._control_steps += 1
        self._run_engine(end)

    def _run_engine(self, until: int) -> None:
        while True:
            end = self.plane.prepare(until)
            if self.before_advance:
                self.before_advance(end)
            self.plane.advance(end)
            if end == until:
                return


def run_once(
    scenario: Scenario,
    replication: int = 0,
    *,
    placement: object = None,
    balancer: object = None,
    scripts: Sequence[Script] = (),
    progress: Callable[[float], None] | None = None,
) -> Run:
    """Runs a resolved scenario. `progress` is told the share that is done."""
    model = SimulationModel(scenario, placement=placement, balancer=balancer, scripts=scripts)
    return model.run(replication, progress=progress)
