"""Some runs of one scenario. Times are seconds. Every figure is worked out when it is first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from rtsim.results.budgets import starved
from rtsim.results.cycles import Cycles
from rtsim.results.deadlocks import DeadlockFinding, deadlocks
from rtsim.results.reach import Reach
from rtsim.results.sampling import Sampling
from rtsim.results.saturation import saturated
from rtsim.results.series import Series
from rtsim.scenario import Scenario
from rtsim.scenario.units import SECOND
from rtsim.simulation.records import Refusal, SeriesRecord
from rtsim.simulation.run import Run


@dataclass(frozen=True, repr=False, eq=False)
class Sample:
    scenario: Scenario
    runs: Sequence[Run]

    @property
    def replications(self) -> int:
        return len(self.runs)

    @property
    def seconds(self) -> float:
        """Measured, in all the runs."""
        return self.replications * self.scenario.duration.seconds

    @cached_property
    def sampling(self) -> Sampling:
        return Sampling.of(self.scenario, self.runs)

    @cached_property
    def tasks(self) -> dict[str, Series]:
        return self._pooled("tasks")

    @cached_property
    def clients(self) -> dict[str, Series]:
        return self._pooled("clients")

    @cached_property
    def chains(self) -> dict[str, Series]:
        return self._pooled("chains")

    @cached_property
    def series(self) -> dict[str, Series]:
        """Clients, chains and tasks."""
        return self.clients | self.chains | self.tasks

    @property
    def pending(self) -> list[str]:
        """The pods that had no node as any run ended."""
        return list(self.pending_reasons)

    @cached_property
    def pending_reasons(self) -> dict[str, str]:
        return {pod: reason for run in self.runs for pod, reason in run.cluster.pending.items()}

    @cached_property
    def refusals(self) -> list[Refusal]:
        return list(dict.fromkeys(refusal for run in self.runs for refusal in run.measurements.refusals))

    @cached_property
    def overloaded(self) -> list[str]:
        return [name for name, series in self.series.items() if series.overloaded]

    @cached_property
    def fixed_placements(self) -> list[dict[str, str]]:
        """That of each run; or none, unless every pod ran as declared and where it was first placed."""
        as_declared = not self.refusals and all(run.cluster.static for run in self.runs)
        return [run.cluster.initial_placement for run in self.runs if as_declared]

    @cached_property
    def bounds(self) -> dict[str, float]:
        """The analytic bound on the response of each task that has one under every run's placement."""
        from rtsim.analysis.bounds import response_bounds

        return {name: bound / SECOND for name, bound in response_bounds(self.scenario, *self.fixed_placements).items()}

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.scenario, self.runs)

    @cached_property
    def cycles(self) -> Cycles:
        return Cycles(self.scenario, self.runs, self.reach, random=self.sampling.random)

    def _pooled(self, kind: str) -> dict[str, Series]:
        records: dict[str, list[SeriesRecord]] = {}
        for run in self.runs:
            for name, record in getattr(run.measurements, kind).items():
                records.setdefault(name, []).append(record)
        edges, known = [self.scenario.warmup, *self.runs[0].measurements.window_ends], self.scenario.graph.series
        return {
            name: Series(name, own, edges, self.sampling, partial(self._starved.why, known[name].source.name))
            for name, own in records.items()
        }

    @cached_property
    def _starved(self) -> "_Starvation":
        return _Starvation(self.scenario, self.runs)

    @cached_property
    def deadlocks(self) -> list[DeadlockFinding]:
        return deadlocks(self.scenario, self.runs)


@dataclass(frozen=True, eq=False)
class _Starvation:
    """Apart from the sample, so that its series do not refer back to it and its runs are freed at once."""

    scenario: Scenario
    runs: Sequence[Run]

    def why(self, task: str) -> str:
        return self._reasons.get(task, "")

    @cached_property
    def _reasons(self) -> dict[str, str]:
        return saturated(self.scenario, self.runs) | starved(self.scenario, self.runs)
