"""One bound of an objective, and how the jobs that break it are counted. Times are nanoseconds."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rtsim.results.budgets import best_speed
from rtsim.results.estimates import Estimator, Shares, late_jobs
from rtsim.results.sample import Sample
from rtsim.results.verdicts.replicas import MatchedReplicas
from rtsim.scenario import Scenario
from rtsim.scenario.ids import TaskRef
from rtsim.scenario.metrics import Metric, metric
from rtsim.scenario.objective import breakable_by_one_job
from rtsim.scenario.units import MICROSECOND, SECOND, YEAR

WAKEUP_ALLOWANCE = 100 * MICROSECOND
"""What a well-tuned machine may add to a wake-up. A node that states no latency must leave room for it."""
_DEFAULT_SPAN = 10 * YEAR
# The evidence is looked at several times as it grows, and each look is a further chance of a wrong verdict.
_LOOKS = 4


@dataclass(frozen=True)
class Criterion:
    of: str
    metric: Metric
    limit: float
    deadline: int | None
    over: int | None
    """The span for which it must hold, if one job can break it."""
    confidence: float

    @property
    def alpha(self) -> float:
        return (1 - self.confidence) / _LOOKS

    @cached_property
    def is_mean(self) -> bool:
        return self.metric.name == "mean"

    @property
    def stated_limit(self) -> float:
        """In the unit of results."""
        return self.limit / SECOND if self.metric.unit == "time" else float(self.limit)

    @property
    def time_limit(self) -> int | None:
        """No job that takes this long or less can break it. None if only dropped jobs do."""
        return int(self.limit) if self.metric.unit == "time" else self.deadline if self.metric.needs_deadline else None

    @property
    def allowed_share(self) -> float:
        """Of the jobs, that may break it. It is 0 if one job can, and 1 for a mean."""
        if self.metric.percent:
            return round(1 - self.metric.percent / 100, 15)
        return 0 if self.over else 1 if self.is_mean else self.limit


def criteria(scenario: Scenario) -> list[list[Criterion]]:
    """By objective."""
    return [
        [
            Criterion(
                objective.of,
                metric(figure),
                limit,
                scenario.graph.series[objective.of].deadline,
                (objective.over or _DEFAULT_SPAN) if breakable_by_one_job(figure, limit) else None,
                scenario.confidence,
            )
            for figure, limit in objective.bounds.items()
        ]
        for objective in scenario.objectives
    ]


class Breaches:
    """A criterion in a sample. Its jobs are counted replica by replica.

    Where one job can break it, all replicas are counted together, and breaches that follow each other count as one.
    """

    def __init__(self, criterion: Criterion, sample: Sample) -> None:
        self.criterion, self.sample, self.series = criterion, sample, sample.series[criterion.of]
        same_places = all(run.cluster.placement == sample.runs[0].cluster.placement for run in sample.runs)
        by_name = sample.replications == 1 or (same_places and not sample.sampling.set_up_by_chance)
        self.replicas = MatchedReplicas(self.series, criterion.metric.name, by_name=by_name)
        self.figures = [tally.strict_figure(criterion.metric.name) for tally in self.replicas.tallies]
        known = {index: value for index, value in enumerate(self.figures) if value is not None}
        self.worst = max(known, key=known.__getitem__, default=0)
        self.value = known.get(self.worst)

    @cached_property
    def total_job_rate(self) -> float:
        """A second, of all replicas."""
        return max(1, self.series.released) / self.sample.seconds

    @cached_property
    def job_rate(self) -> float:
        """A second, of the mean replica."""
        return self.total_job_rate / max(1, len(self.replicas.tallies))

    @cached_property
    def allowed(self) -> float:
        """Breaches for each job. Over its span, a bound must hold with the scenario's confidence."""
        if over := self.criterion.over:
            return -math.log(self.criterion.confidence) / (self.total_job_rate * over / SECOND)
        return self.criterion.allowed_share

    @cached_property
    def room(self) -> int:
        """What must be left of its time limit, for the wake-ups on nodes that state no latency."""
        if not (self.criterion.metric.needs_deadline or self.criterion.metric.name == "max"):
            return 0
        reach = self.sample.reach
        hosts = ([reach.machines[node] for node in reach.hosts(source)] for source in reach.awaited(self.criterion.of))
        return WAKEUP_ALLOWANCE * sum(any(not node.states_latency for node in nodes) for nodes in hosts)

    @cached_property
    def time_limits(self) -> tuple[int, int] | None:
        """A job that takes longer than the first may break the bound. One that takes longer than the second does."""
        if (limit := self.criterion.time_limit) is None:
            return None
        if self.criterion.metric.name != "jitter":
            return limit - self.room, limit
        seen = max(record.response.least for record in self.series.records)
        return limit + (self._least_work() if self.sample.sampling.random_throughout else seen), limit + seen

    @cached_property
    def estimator(self) -> Estimator:
        if self.criterion.over:
            return self.series.estimator(self.criterion.alpha)
        replicas, sampling = self.replicas, self.sample.sampling
        return Estimator(
            replicas.tallies, replicas.window_counts, sampling, self.series.design_effect, self.criterion.alpha
        )

    @cached_property
    def shares(self) -> Shares:
        estimator, limits = self.estimator, self.time_limits
        if limits is None or self.criterion.is_mean:
            shares = estimator.errors()
        else:
            shares = estimator.misses() if self.criterion.metric.needs_deadline else estimator.slower_than(limits[1])
            if limits[0] < limits[1]:
                near = np.array([late_jobs(tally, limits[0])[1] for tally in estimator.tallies], float)
                shares = replace(shares, maybe=np.maximum(shares.maybe, near))
        return self._as_episodes(shares) if self.criterion.over else shares

    def _as_episodes(self, jobs: Shares) -> Shares:
        criterion, records = self.criterion, self.series.records
        near_misses = float(jobs.maybe[0] - jobs.surely[0])
        if criterion.metric.needs_deadline:
            runs = sum(count for record in records for length, count in record.miss_runs if length > criterion.limit)
            surely = max(runs, sum(record.consecutive_misses > criterion.limit for record in records))
            maybe = surely + near_misses // (criterion.limit + 1)
        else:
            broken = self.series.window_counts("dropped")
            if self.time_limits:
                broken = broken + self.series.window_counts(self.time_limits[1])
            surely = min(int(jobs.surely[0]), int(np.count_nonzero(broken)))
            if 2 * surely > broken.size:
                # Many windows hold several. The design effect is about the number of jobs in each.
                surely = max(surely, int(jobs.surely[0] / jobs.design_effect[0]))
            surely = max(surely, (self.value or 0) > criterion.stated_limit)
            maybe = max(surely, jobs.maybe[0] if 2 * surely > broken.size else 2 * surely + near_misses)
        # One cause can hit every replica, and can break the bound several times over.
        effect = max(1.0, jobs.design_effect[0] * surely / max(1, jobs.surely[0])) if surely else 1.0
        return Shares(np.array([surely], float), np.array([maybe], float), jobs.trials, np.array([effect]))

    def _least_work(self) -> int:
        source = self.sample.scenario.graph.series[self.criterion.of].source
        if not isinstance(source, TaskRef) or source.spec.work is None:
            return 0
        reach = self.sample.reach
        return int(source.spec.work.smallest / max(best_speed(reach.machines[node]) for node in reach.hosts(source)))
