"""Judges a scenario's objectives over the system's life. docs/mechanisms/statistics.md gives the rules."""

import math
from dataclasses import dataclass, replace
from functools import cache

from rtsim.results.sample import Sample
from rtsim.results.verdicts import boots, checks, conclusion, feedback
from rtsim.results.verdicts.assessment import Assessment
from rtsim.results.verdicts.criteria import Breaches, Criterion, criteria
from rtsim.results.verdicts.evidence import EventBudget, Evidence, Runs, Simulator
from rtsim.results.verdicts.faults import faults
from rtsim.results.verdicts.findings import Findings
from rtsim.results.verdicts.hazards import Inventory
from rtsim.results.verdicts.judgement import Judgement, Verdict, severity
from rtsim.results.verdicts.proofs import Analysis
from rtsim.results.verdicts.regimes import Regime, endless, regimes, timed
from rtsim.results.verdicts.steps import Investigation
from rtsim.results.wording import counted, format_time
from rtsim.scenario import Scenario
from rtsim.scenario.units import SECOND

# Every objective takes its steps up to each of these shares of the budget, before any takes a larger one.
_LARGEST_STEPS = (0, 1 / 512, 1 / 64, 1 / 4, 1)
# One that a validity check keeps from being met gets no larger step than this.
_FOR_A_MISS_ALONE = 1 / 64
_FIRST_BOOTS, _MOST_BOOTS, _MOST_BOOTS_FOR_RARE_DRAWS = 8, 400, 4000
# Beyond the fewest boots, a survey may take these shares of the budget.
_FOR_BOOTS, _FOR_RARE_DRAWS = 0.02, 0.16
_JOBS_OF_A_BOOT, _LIMITS_OF_A_BOOT, _LONGEST_SURVEY = 200, 20, 10
_PLAYOFF = 4


@dataclass(frozen=True)
class _Finding:
    judgement: Judgement
    witness: Runs | None = None
    low: float = 0
    """The least share of the jobs that break the bound."""
    events_to_meet: float = 0
    unlucky_boot: int | None = None


def judge_as_run(stated: Sample) -> Findings:
    """With no further run."""
    try:
        Inquiry(stated, None, EventBudget(0)).findings().send(None)
    except StopIteration as finished:
        findings: Findings = finished.value
        return findings
    raise AssertionError("an inquiry without a simulator waits for nothing")


def series_read_in_detail(scenario: Scenario) -> tuple[str, ...]:
    """Those whose windows' histograms the further runs must keep: what is bounded, and what is called again."""
    retried = (edge.callee.name for edges in scenario.graph.edges.values() for edge in edges if edge.call.retries)
    return tuple(sorted({*(objective.of for objective in scenario.objectives), *retried}))


class Inquiry:
    """`stated` are the runs of the scenario as it is.

    `boots` replaces the number of boots that a verdict needs where they differ. With 0, only the stated one is judged.
    """

    def __init__(
        self,
        stated: Sample,
        simulator: Simulator | None,
        budget: EventBudget,
        *,
        has_scripts: bool = False,
        boots: int | None = None,
    ) -> None:
        self._stated, self._budget = stated, budget
        self._criteria = criteria(stated.scenario)
        found = regimes(stated.scenario, has_scripts=has_scripts) if self._criteria else []
        self._regimes = [Evidence(regime, stated, self._budget, simulator) for regime in found]
        as_stated = Regime(stated.scenario, scripted=any(regime.scripted for regime in found))
        self._as_stated = next(
            (own for own in self._regimes if own.regime.scenario is stated.scenario), None
        ) or Evidence(as_stated, stated, self._budget, simulator)
        self._has_scripts, self._boots = has_scripts, boots
        # Each objective is judged anew as the budget allows larger steps, and most of its evidence is then the same.
        self._breaches, self._counted, self._by_runs = cache(Breaches), cache(_counted), cache(conclusion.by_runs)
        analysis = cache(lambda sample: Analysis(sample.scenario, sample.fixed_placements))
        self._proof = cache(lambda sample, breaches: analysis(sample).proof(breaches))
        self._unlucky: dict[tuple[Criterion, Sample], Runs] = {}
        self._investigations: dict[tuple[Criterion, Regime, Sample, int, bool], Investigation] = {}
        self._settled: dict[tuple[Criterion, Regime], _Finding | None] = {}

    async def findings(self, *, stop_at_miss: bool = False) -> Findings:
        found: dict[Criterion, _Finding] = {}
        for share in _LARGEST_STEPS if self._budget.total else _LARGEST_STEPS[:1]:
            self._budget.largest_step = share * self._budget.total
            for place, criterion in ((at, criterion) for at, own in enumerate(self._criteria) for criterion in own):
                self._budget.payer = place
                is_over = stop_at_miss and any(own.judgement.verdict == "missed" for own in found.values())
                is_over = is_over or (share > _FOR_A_MISS_ALONE and bool(checks.doubt(self._stated, criterion)))
                if criterion not in found or (found[criterion].judgement.open and not is_over):
                    found[criterion] = await self._judge(criterion)
        worst_last = sorted(found.values(), key=lambda finding: severity(finding.judgement), reverse=True)
        # What no objective names can be overloaded at a peak too.
        is_missed = any(own.judgement.verdict == "missed" for own in found.values())
        declared = (own for own in self._regimes if own.regime.only_below == math.inf)
        firsts = [own.runs.get("first") if is_missed else await own.first() for own in declared]
        return Findings(
            [[self._final(criterion, found[criterion].judgement) for criterion in own] for own in self._criteria],
            faults([self._stated, *(runs.sample for runs in firsts if runs)]),
            round(sum(self._budget.spent.values())),
            {own.judgement.of: own.witness for own in worst_last if own.witness and own.judgement.verdict == "missed"},
            {
                pod: (run.cluster.workloads[pod], why)
                for evidence in (self._as_stated, *self._regimes)
                for runs in evidence.runs.values()
                for run in runs.sample.runs
                for pod, why in run.cluster.pending.items()
            },
            worst_last[-1].unlucky_boot if worst_last else None,
            max((own.events_to_meet for own in worst_last), default=0),
        )

    def _final(self, criterion: Criterion, judgement: Judgement) -> Judgement:
        if judgement.verdict != "missed" and (doubt := checks.doubt(self._stated, criterion)):
            return replace(judgement, verdict="undecided", reason=doubt, open=False)
        advice = "raise --effort" if self._as_stated.simulator else "simulate its scenario again for more evidence"
        return replace(judgement, reason=f"{judgement.reason}; {advice}") if judgement.open else judgement

    async def _judge(self, criterion: Criterion) -> _Finding:
        breaches = self._breaches(criterion, self._stated)
        if failure := checks.failure(self._stated, criterion):
            return _Finding(conclusion.by_check(breaches, "missed", failure))
        return await self._by_analysis(breaches) or await self._in_every_regime(breaches)

    async def _by_analysis(self, breaches: Breaches) -> _Finding | None:
        """Of the scenario as it is stated, under every placement that chance gives it."""
        sample, criterion, placements = self._stated, breaches.criterion, ""
        if self._has_scripts or not (proof := self._proof(sample, breaches)):
            return None
        if self._boots != 0 and any(run.cluster.by_chance for run in sample.runs):
            evidence = self._as_stated
            count = self._boots_to_draw(evidence, criterion, evidence.cost(0), has_rare_draws=False)
            if not (drawn := await evidence.survey(timed(sample.scenario, 1, 0), count, "placements")):
                return _Finding(self._too_few_boots(breaches))
            if failure := checks.failure(drawn.sample, criterion):
                return _Finding(conclusion.by_check(breaches, "missed", f"in some boots there is {failure}"))
            proof, placements = (
                self._proof(drawn.sample, breaches),
                f"in each of {counted(len(drawn.boots), 'boot')}",
            )
        return _Finding(conclusion.by_proof(breaches, proof, placements)) if proof else None

    async def _in_every_regime(self, breaches: Breaches) -> _Finding:
        criterion, found = breaches.criterion, []
        for evidence in (own for own in self._regimes if criterion.allowed_share < own.regime.only_below):
            key = criterion, evidence.regime
            finding = self._settled[key] if key in self._settled else await self._in_regime(evidence, breaches)
            if not (finding and finding.judgement.open):
                self._settled[key] = finding
            found += [finding] if finding else []
            if finding and finding.judgement.verdict == "missed":
                return finding
        worst = min(
            found,
            key=lambda finding: (severity(finding.judgement)[0], not finding.judgement.open, finding.judgement.margin),
        )
        if worst.judgement.open and self._as_stated not in self._regimes:
            # The stated runs are a part of the life too, and may be all that there was effort for.
            seen = self._counted(self._as_stated.regime, breaches)
            return _Finding(self._by_runs(seen)) if seen.verdict == "missed" and self._budget.is_final else worst
        return worst

    async def _in_regime(self, evidence: Evidence, stated: Breaches) -> _Finding | None:
        """None if the series has ended by then."""
        regime, criterion = evidence.regime, stated.criterion
        if not (first := await evidence.first()):
            reason = f"no run was made {regime.condition or 'to the end of what it declares'}"
            return _Finding(replace(conclusion.by_check(stated, "undecided", reason), open=True))
        breaches = self._breaches(criterion, first.sample)
        workload = regime.scenario.graph.series[criterion.of].source.workload
        is_silent = not breaches.series.released and (stated.series.released or (workload and workload.end))
        if is_silent and not regime.scripted and any(own.regime.scripted for own in self._regimes):
            return None
        if failure := checks.failure(first.sample, criterion):
            found = _Finding(conclusion.by_check(breaches, "missed", failure, regime.condition), first)
        elif boots.boots_differ(first.sample, criterion.of) and not regime.scripted:
            found = await self._across_boots(evidence, criterion, first)
        else:
            differ = boots.boots_differ(first.sample, criterion.of)
            fewest = boots.fewest_boots(criterion.confidence) if self._boots is None else self._boots
            found = await self._within_boot(evidence, criterion, first, max(1, fewest) if differ else 1)
        if found.judgement.verdict != "missed" and not regime.scripted:
            found = await self._recovery(evidence, breaches) or found
        if found.witness:
            how = ", ".join(filter(None, (found.witness.how, regime.condition)))
            found = replace(found, witness=replace(found.witness, how=how))
        judgement = found.judgement
        if judgement.verdict == "missed" and regime.only_below < math.inf:
            reason = f"it is missed {regime.condition}, and the runs cannot tell how much of its life that is"
            return _Finding(replace(judgement, verdict="undecided", reason=reason, low=None, high=None), found.witness)
        if judgement.verdict == "met" and (doubt := checks.doubt(first.sample, criterion)):
            return _Finding(replace(judgement, verdict="undecided", reason=doubt))
        return found

    async def _within_boot(
        self,
        evidence: Evidence,
        criterion: Criterion,
        start: Runs,
        fewest_runs: int = 1,
        boot: str = "",
        *,
        while_beyond: bool = False,
    ) -> _Finding:
        key, condition = (criterion, evidence.regime, start.sample, fewest_runs, not boot), evidence.regime.condition
        if key not in self._investigations:
            self._investigations[key] = Investigation(evidence, criterion, start, fewest_runs, any_boot=not boot)
        investigation = self._investigations[key]
        if not boot and not evidence.regime.scripted and evidence.regime.scenario is not self._stated.scenario:
            breaches = self._breaches(criterion, start.sample)
            if proof := self._proof(start.sample, breaches):
                return _Finding(conclusion.by_proof(breaches, proof, condition), start)
        assessment = await investigation.conclude(while_beyond=while_beyond)
        witness = investigation.counted
        if evidence.regime.scripted and (failure := checks.failure(witness.sample, criterion)):
            return _Finding(conclusion.by_check(assessment.breaches, "missed", failure, condition), witness)
        raised = ""
        if assessment.verdict == "missed" and assessment.method != "counting":
            main = max(assessment.contributions, key=lambda part: part.value, default=None)
            if assessment.method == "tilting" and assessment.tilted and assessment.tilted.examples:
                sample = Sample(endless(evidence.regime.scenario), witness.sample.runs[:1])
                witness, raised = Runs(sample, start.boots, tilted=assessment.tilted), "with long delays made likelier"
            elif main and main.value:
                witness, raised = investigation.raised(main.hazard), conclusion.raised_rate(main)
        how = ", ".join(filter(None, (raised, boot)))
        judgement, needs = self._by_runs(assessment, condition, boot), investigation.events_to_meet(assessment)
        return _Finding(judgement, replace(witness, how=how), assessment.low, needs, start.boots[0] if boot else None)

    async def _across_boots(self, evidence: Evidence, criterion: Criterion, first: Runs) -> _Finding:
        """A boot lasts, so the objective must hold in the unluckiest that a survey of short runs can find."""
        regime, survey = evidence.regime, self._survey_scenario(evidence, first.sample)
        has_rare_draws = boots.has_rare_draws(first.sample, criterion.of)
        wanted = self._boots_to_draw(evidence, criterion, evidence.cost(survey.end), has_rare_draws=has_rare_draws)
        is_averaged = regime.drifts and not criterion.over
        runs, undecided = first, self._too_few_boots(self._breaches(criterion, first.sample))
        for count in (0, min(_FIRST_BOOTS, wanted), wanted, *(4 * wanted, 16 * wanted) * is_averaged):
            if count:
                if not (surveyed := await evidence.survey(survey, count)):
                    break
                runs = surveyed
            sample, is_whole = runs.sample, len(runs.boots) >= wanted
            breaches, drawn = self._breaches(criterion, sample), counted(len(runs.boots), "boot")
            if sample.fixed_placements and (failure := checks.failure(sample, criterion)):
                return _Finding(conclusion.by_check(breaches, "missed", failure, "in some of its boots"), runs)
            if is_whole and (proof := self._proof(sample, breaches)):
                return _Finding(conclusion.by_proof(breaches, proof, regime.condition, f"in each of {drawn}"))
            average = self._counted(regime, breaches)
            is_missed = average.low > average.allowed and not average.is_overloaded
            runs = runs if runs is first else replace(runs, how=f"in the worst of {drawn}")
            if len(runs.boots) > 1 and (is_missed or (is_averaged and average.verdict == "met")):
                return _Finding(self._by_runs(average, regime.condition, "each of another boot"), runs)
            if is_averaged and not is_whole:
                continue
            if not (unlucky := self._unlucky.get(key := (criterion, sample))):
                if not (unlucky := await self._unluckiest(evidence, criterion, runs, only_if_beyond=not is_whole)):
                    continue
                self._unlucky[key] = unlucky
            boot = f"in the unluckiest of {drawn}" if len(runs.boots) > 1 else "in one boot"
            found = await self._within_boot(evidence, criterion, unlucky, boot=boot, while_beyond=not is_whole)
            # One bad phase among those drawn may be too small a part of the life to break the limit.
            is_small_part = is_averaged and found.low * criterion.alpha / 2 / len(runs.boots) < average.allowed
            if found.judgement.verdict == "missed" and is_small_part:
                undecided = self._by_runs(average, regime.condition)
            elif found.judgement.verdict == "missed" or is_whole:
                return replace(found, judgement=_down_to(found.judgement, self._by_runs(average), len(runs.boots)))
        return _Finding(undecided, runs)

    async def _unluckiest(
        self, evidence: Evidence, criterion: Criterion, runs: Runs, *, only_if_beyond: bool
    ) -> Runs | None:
        """The few worst run on for longer, and the worst of those is taken, so that no single bad moment decides."""
        sample, places = runs.sample, boots.unluckiest(runs.sample, criterion)
        candidates = Runs(
            Sample(sample.scenario, [sample.runs[at] for at in places]), [runs.boots[at] for at in places]
        )
        if only_if_beyond and boots.badness(sample, candidates.sample.runs[0], criterion)[0] <= criterion.stated_limit:
            return None
        is_chosen_by_luck = sample.sampling.random_throughout and len(runs.boots) > 1
        if is_chosen_by_luck and len(places) > 1:
            if not (played := await evidence.continued(candidates, _PLAYOFF)):
                return None
            candidates = played
        sample = candidates.sample
        worst = max(range(sample.replications), key=lambda at: boots.badness(sample, sample.runs[at], criterion))
        chosen = Runs(Sample(sample.scenario, [sample.runs[worst]]), [candidates.boots[worst]])
        # The stretch for which it was chosen would overstate how bad it is.
        return await evidence.continued(chosen, 1) if is_chosen_by_luck else chosen

    def _survey_scenario(self, evidence: Evidence, first: Sample) -> Scenario:
        """Long enough for a few hundred jobs and for a queue to show, and for every cycle if that is not much more."""
        if evidence.survey_scenario is None:
            lengths = []
            for criterion in (criterion for own in self._criteria for criterion in own):
                series = first.series[criterion.of]
                gap = first.seconds * SECOND * len(series.runs[0].replicas) / max(1, series.released)
                limit = min(criterion.time_limit or 0, _JOBS_OF_A_BOOT * gap / 4)
                jobs = (
                    _JOBS_OF_A_BOOT
                    if first.sampling.random_throughout and not series.deadline
                    else _JOBS_OF_A_BOOT / 10
                )
                length = min(max(jobs * gap, _LIMITS_OF_A_BOOT * limit), max(first.scenario.duration, 4 * gap))
                horizon = first.cycles.horizon(criterion.of).duration
                lengths.append(max(length, horizon) if horizon < _LONGEST_SURVEY * length else length)
            evidence.survey_scenario = evidence.lasting(evidence.regime.scenario, max(lengths))
        return evidence.survey_scenario

    def _boots_to_draw(self, evidence: Evidence, criterion: Criterion, cost: float, *, has_rare_draws: bool) -> int:
        """As many as rule out a share of bad boots as large as the limit, if that is cheap."""
        needed = -math.log((1 - criterion.confidence) / 2) / max(criterion.allowed_share, 1e-9)
        most, share = (_MOST_BOOTS_FOR_RARE_DRAWS, _FOR_RARE_DRAWS) if has_rare_draws else (_MOST_BOOTS, _FOR_BOOTS)
        affordable = int(min(needed, most, share * self._budget.total / cost))
        return max(boots.fewest_boots(criterion.confidence), affordable) if self._boots is None else self._boots

    def _too_few_boots(self, breaches: Breaches) -> Judgement:
        fewest = boots.fewest_boots(breaches.criterion.confidence)
        reason = f"boots differ, and it takes {fewest} to find an unlucky one"
        return replace(conclusion.by_check(breaches, "undecided", reason), open=True)

    async def _recovery(self, evidence: Evidence, breaches: Breaches) -> _Finding | None:
        """What is wrong, if a service that it needs does not recover from a backlog."""
        sample = breaches.sample
        for edge in feedback.retried_calls(sample, breaches.criterion.of):
            shock, key = feedback.shock(sample, edge), ("shock", edge.callee.name)
            if not (runs := evidence.runs.get(key) or await evidence.gather(key, shock.scenario, [0])):
                reason = f"no run has shown that {shock.callee} recovers from a backlog"
                return _Finding(replace(conclusion.by_check(breaches, "undecided", reason), open=True))
            if shock.persists(runs.sample):
                timeout = format_time(shock.timeout / SECOND)
                reason = f"once {shock.callee} is {timeout} behind, retries keep it overloaded for good"
                verdict: Verdict = "missed" if feedback.times_out_in_a_life(sample, edge) else "undecided"
                found = conclusion.by_check(self._breaches(breaches.criterion, runs.sample), verdict, reason)
                witness = replace(runs, how="after one short burst of requests")
                return _Finding(replace(found, basis="It rests on a run with one short burst of requests."), witness)
        return None


def _counted(regime: Regime, breaches: Breaches) -> Assessment:
    sample = breaches.sample
    return Assessment(regime, breaches, Inventory(sample.scenario, sample, breaches.criterion.of), {})


def _down_to(unluckiest: Judgement, average: Judgement, count: int) -> Judgement:
    """The interval reaches from the average boot to the unluckiest."""
    if unluckiest.low is None or count == 1:
        return unluckiest
    return replace(unluckiest, low=min(unluckiest.low, average.low or 0))
