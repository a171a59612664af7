"""How a search puts a scenario to the test. A cheap screening picks a candidate, and only a confirmation passes it."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial

from rtsim.execution.options import RunOptions
from rtsim.execution.trial import simulated
from rtsim.planning.search.by_node import NodeVerdicts, splits_by_node
from rtsim.planning.search.outcome import Outcome
from rtsim.results.result import Result
from rtsim.results.sampling import ENOUGH_RUNS, is_scripted
from rtsim.results.verdicts.boots import fewest_boots
from rtsim.results.verdicts.evidence import EVENTS_OF_UNIT_EFFORT
from rtsim.results.verdicts.judgement import Judgement
from rtsim.results.verdicts.regimes import at_busiest_hour, timed
from rtsim.scenario import Duration, Objective, Scenario
from rtsim.scenario.metrics import metric
from rtsim.scenario.rates import job_rates
from rtsim.scenario.units import SECOND, Share

# A screening gets this share of the effort, and a close call the second. Each failed confirmation raises both.
_SCREENING_EFFORT, _CLOSE_CALL_EFFORT, _GROWTH, _MOST_STRICTNESS = 1 / 64, 1 / 8, 3, 2
_EFFORT_IN_ONE_BOOT = 1 / 128
_JOBS_OF_A_SCREENING, _JOBS_OF_THE_TABLES, _LIMITS_IN_A_RUN = 8_000, 100_000, 30
_FEWEST_BOOTS_OF_A_CASE = 8
_PILOT_CONFIDENCE = 0.999
_FAR = 0.4
"""From a limit, as a share of it."""

_Stage = tuple[float, Callable[[Judgement], bool]]
"""A share of the effort, and what makes an undecided objective promising after that much."""


@dataclass
class _Experience:
    """What the confirmations of one search have found."""

    strictness: int = 0
    unprovable: set[tuple[str, str]] = field(default_factory=set)
    """The bounds for which a whole budget had too few jobs."""
    nodes: NodeVerdicts = field(default_factory=NodeVerdicts)


@dataclass(frozen=True)
class FeasibilityCheck:
    options: RunOptions
    objection: Callable[[Result], str | None] = lambda _: None
    """Says what else is wrong with a result while every machine is up."""
    patient: bool = False
    """Whether a candidate near its limits is worth more runs. If not, it is passed over."""
    boots: int = 1
    """Of a screening, where they differ."""
    _experience: _Experience = field(default_factory=_Experience)

    async def screen(
        self, scenario: Scenario, excused: Collection[str] = (), *, after_failure: bool = False
    ) -> Outcome:
        """Short runs of few boots. A miss is as sound as any verdict, but what holds has yet to be confirmed."""
        scenario = _for_screening(scenario, excused)
        strict = _GROWTH**self._experience.strictness
        stages: list[_Stage] = [(0, partial(_is_far_within_limit, scenario))] * (
            strict == 1 and not any(node.states_latency for node in scenario.nodes)
        )
        stages += [(_SCREENING_EFFORT, _is_within_limit_despite_noise)]
        stages += [(_CLOSE_CALL_EFFORT, _is_within_limit)] * self.patient
        for share, is_promising in stages:
            effort = self.options.effort * min(1, share * strict * self.boots)
            options = replace(self.options, effort=effort, boots=strict * self.boots, max_replications=None)
            outcome, _ = await self._judged(scenario, options, excused, after_failure=after_failure)
            if outcome.verdict != "undecided" or not all(judgement.open for judgement in outcome.failing):
                break
            if all(map(is_promising, outcome.failing)):
                return replace(outcome, promising=not any(map(self._is_unprovable, outcome.failing)))
        return outcome

    async def screen_in_boot(self, scenario: Scenario, boot: int, patience: float) -> Outcome:
        """As `screen`, in a boot that a confirmation has found to be unlucky."""
        effort = self.options.effort * _EFFORT_IN_ONE_BOOT
        options = replace(self._with_patience(patience), effort=effort, max_replications=None)
        options = replace(options, boots=0, first_replication=boot)
        outcome, _ = await self._judged(_for_screening(scenario, ()), options, (), after_failure=False)
        is_open = outcome.verdict == "undecided" and not outcome.given_up and all(own.open for own in outcome.failing)
        return replace(outcome, promising=is_open and all(map(_is_within_limit, outcome.failing)))

    async def confirm(
        self, scenario: Scenario, excused: Collection[str] = (), *, failures: int = 0, patience: float | None = None
    ) -> tuple[Outcome, Result]:
        """The verdict that `run` gives. The states that so many kinds of failure leave share its boots.

        With a `patience`, each objective has the effort to itself, and gives up if it would need over that share.
        """
        scenario, options = (
            _with_objectives(scenario, excused),
            self._with_patience(patience) if patience else self.options,
        )
        if failures or not scenario.given("duration"):
            scenario = _shortened(scenario, _JOBS_OF_A_SCREENING if failures else _JOBS_OF_THE_TABLES)
        if failures:
            boots = math.ceil(fewest_boots(scenario.confidence) / failures)
            options = replace(options, boots=max(_FEWEST_BOOTS_OF_A_CASE, boots))
        outcome, result = await self._judged(scenario, options, excused, after_failure=bool(failures))
        self._experience.unprovable |= {(judgement.of, judgement.figure) for judgement in outcome.unprovable}
        return outcome, result

    def tighten(self) -> None:
        """A confirmation has failed, so the screenings were too short to see what matters."""
        self._experience.strictness = min(_MOST_STRICTNESS, self._experience.strictness + 1)

    async def past_their_limits(self, scenario: Scenario, excused: Collection[str]) -> list[Judgement]:
        """The objectives whose figures are past their limits in one run."""
        outcome = await self._as_run(_with_objectives(scenario, excused), 1, excused)
        return [judgement for judgement in outcome.failing if judgement.value and judgement.margin < 0]

    async def refutation(self, scenario: Scenario, excused: Collection[str]) -> Outcome | None:
        """How it plainly does not hold, if so. A figure far past its limit counts once it is so over several runs."""
        for replications in (1, ENOUGH_RUNS):
            outcome = await self._as_run(scenario, replications, excused)
            if outcome.verdict == "missed":
                return outcome
            if not any(own.value and own.margin < -_FAR for own in outcome.objectives):
                return None
        return outcome

    async def _as_run(self, scenario: Scenario, replications: int, excused: Collection[str]) -> Outcome:
        surer = scenario.model_copy(update={"confidence": max(scenario.confidence, _PILOT_CONFIDENCE)})
        options = replace(self.options, replications=replications, max_replications=None, effort=0)
        return Outcome.of(await simulated(surer, options), excused)

    async def _judged(
        self, scenario: Scenario, options: RunOptions, excused: Collection[str], *, after_failure: bool
    ) -> tuple[Outcome, Result]:
        options = replace(options, stop_at_miss=True)
        if splits_by_node(scenario, options):
            result = await self._experience.nodes.result(scenario, options, excused)
        else:
            result = await simulated(scenario, options)
        outcome = Outcome.of(result, excused)
        if outcome.verdict != "missed" and not after_failure and (why := self.objection(result)):
            outcome = replace(outcome, verdict="missed", reason=why)
        needed = result.findings.events_to_meet / EVENTS_OF_UNIT_EFFORT if result.findings else 0
        given_up = outcome.verdict == "undecided" and needed > options.patience
        return replace(outcome, given_up=given_up, random=result.sampling.random_throughout), result

    def _with_patience(self, share: float) -> RunOptions:
        """With all of the effort, or a stated number of replications, it gives up on nothing."""
        is_limited = share < 1 and not self.options.max_replications
        patience = share * self.options.effort if is_limited else math.inf
        return replace(self.options, patience=patience, effort_for_each=True)

    def _is_unprovable(self, judgement: Judgement) -> bool:
        return (judgement.of, judgement.figure) in self._experience.unprovable


def short_duration(scenario: Scenario, jobs: int = _JOBS_OF_A_SCREENING) -> Duration:
    """A part of the duration that has so many jobs; by default, enough to show a clear miss."""
    enough = jobs * SECOND / max(1e-9, sum(job_rates(scenario).values()))
    return Duration(max(1, round(min(scenario.duration, enough))))


def _for_screening(scenario: Scenario, excused: Collection[str]) -> Scenario:
    return _shortened(at_busiest_hour(_with_objectives(scenario, excused)), _JOBS_OF_A_SCREENING)


def _shortened(scenario: Scenario, jobs: int) -> Scenario:
    """With a short duration, unless it changes meanwhile. That makes no verdict easier."""
    changes = is_scripted(at_busiest_hour(scenario)) or any(workload.autoscale for workload in scenario.workloads)
    limits = (limit for own in scenario.objectives for name, limit in own.bounds.items() if metric(name).unit == "time")
    shows_a_queue = min(scenario.duration, _LIMITS_IN_A_RUN * max(limits, default=0))
    return scenario if changes else timed(scenario, max(short_duration(scenario, jobs), shows_a_queue))


def _is_far_within_limit(scenario: Scenario, judgement: Judgement) -> bool:
    """By a figure that one short run shows well enough."""
    figure = metric(judgement.figure)
    is_common = figure.name == "mean" or 0 < (figure.percent or 0) <= 99
    return is_common and judgement.margin > _FAR and scenario.duration.seconds / judgement.limit > _LIMITS_IN_A_RUN - 1


def _is_within_limit_despite_noise(judgement: Judgement) -> bool:
    """An upper limit is loose where few jobs break the bound, so the lower one measures the noise."""
    value, low = judgement.value or 0, judgement.low
    return value + (0 if low is None else value - low) <= judgement.limit


def _is_within_limit(judgement: Judgement) -> bool:
    return (judgement.value or 0) <= judgement.limit


def _with_objectives(scenario: Scenario, excused: Collection[str]) -> Scenario:
    """Without any, no deadline may be missed and nothing may be overloaded, at the peak too."""
    if scenario.objectives:
        return scenario
    rates = job_rates(scenario)
    implied = tuple(
        Objective(of=name, miss_ratio=Share(0))
        for name, series in scenario.graph.series.items()
        if series.deadline and rates.get(series.source.name) and series.workload not in excused
        if not (series.source.workload and series.source.workload.start >= scenario.end)
    )
    return scenario.model_copy(update={"objectives": implied}) if implied else at_busiest_hour(scenario)
