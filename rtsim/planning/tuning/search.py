"""Finds the first of a knob's values that is shown to hold, and holds again on a fresh seed."""

import asyncio
import math
from collections.abc import Sequence

from rtsim.planning.search.feasibility import FeasibilityCheck
from rtsim.planning.search.outcome import Outcome
from rtsim.planning.search.threshold import ThresholdSearch, fresh_seed
from rtsim.planning.tuning.knobs import Knob
from rtsim.results.result import Result
from rtsim.scenario import InputError, Scenario

# Where verdicts rest on chance, values closer than this share are not told apart.
_NOISY_STEP = 0.04
_STEPS_FOR_FULL_EFFORT = 4
_CANNOT_RUN = frozenset([""])


class KnobSearch(ThresholdSearch[int | float]):
    """Too little and too much may both fail, so it also looks between values that fail for different reasons."""

    def __init__(self, knob: Knob, check: FeasibilityCheck, seed: int) -> None:
        super().__init__(knob.values, self._try, knob.coarse_grid, knob.start or 0)
        self.outcomes: dict[int | float, Outcome] = {}
        self.confirmation: tuple[int | float, Result] | None = None
        self._knob, self._check = knob, check
        self._step = _NOISY_STEP / max(1, check.options.effort) ** 0.5
        # With new boots for each confirmation, a value would pass as soon as it drew no bad one.
        self._fresh_seed = fresh_seed(seed, 0)
        self._unlucky_boots: list[int] = []

    async def run(self) -> None:
        """A screening can be too hopeful. After a failed confirmation it steps back, twice as far each time."""
        if self._knob.start is None:
            await asyncio.gather(*map(self.test, self._knob.coarse_grid))
        is_monotonic, failed, steps = self._knob.start is not None, None, 1
        while (value := await self.first()) is not None:
            position = self.values.index(value)
            if failed is not None and (back := self._back(failed, steps)) > position:
                await self.test(back)
                position, steps = back if self.held[back] else position, 2 * steps
            holds, boot = await self._confirm(position, self._patience(self.values[position]))
            if holds:
                break
            if is_monotonic and boot is not None and boot not in self._unlucky_boots:
                await self._screen_again(position, boot)
            elif is_monotonic:
                failed = position
        while self.confirmation and failed is not None:
            held = self.values.index(self.confirmation[0])
            failed = max(position for position, holds in self.held.items() if position < held and not holds)
            if not self._is_wide(failed, held):
                break
            middle = self._middle(failed, held)
            await self._confirm(middle, self._patience(self.values[middle], beside=self.confirmation[0]))

    def status(self) -> str:
        if self.confirmation:
            return f"{self.confirmation[0]} holds"
        return "" if self._first_held is None else f"{self.values[self._first_held]} may hold"

    async def _try(self, value: int | float) -> bool:
        try:
            scenario = self._knob.scenario_at(value)
        except InputError as error:
            self.outcomes[value] = Outcome("missed", error.problem, faulty=True)
            return False
        self.outcomes[value] = await self._screened(scenario, self._patience(value))
        return self.outcomes[value].holds

    async def _screened(self, scenario: Scenario, patience: float) -> Outcome:
        if not self._unlucky_boots:
            return await self._check.screen(scenario)
        for boot in reversed(self._unlucky_boots):
            outcome = await self._check.screen_in_boot(scenario.replace(seed=self._fresh_seed), boot, patience)
            if not outcome.holds:
                break
        return outcome

    async def _confirm(self, position: int, patience: float) -> tuple[bool, int | None]:
        """Whether it holds, and the boot that was unlucky for it."""
        value = self.values[position]
        scenario = self._knob.scenario_at(value).replace(seed=self._fresh_seed)
        self.outcomes[value], result = await self._check.confirm(scenario, patience=patience)
        if holds := self.outcomes[value].holds:
            self.confirmation = value, result
        else:
            self._rule_out(position)
        return holds, result.findings.unlucky_boot if result.findings else None

    async def _screen_again(self, failed: int, boot: int) -> None:
        """What held in luckier boots counts no more. It steps back from the failure until a value holds in this one."""
        self._unlucky_boots.append(boot)
        self.held = {position: False for position, holds in self.held.items() if not holds}
        self.outcomes = {value: outcome for value, outcome in self.outcomes.items() if not outcome.holds}
        steps = 2
        while failed < len(self.values) - 1 and not self.held[failed]:
            await self.test(failed := self._back(failed, steps))
            steps *= 2

    def _patience(self, value: int | float, beside: int | float | None = None) -> float:
        """The share of the effort that it is worth: little if the nearest failing value, or else `beside`, is close."""
        if beside is None:
            harder = reversed(self.values[: self.values.index(value)])
            tried = ((other, self.outcomes[other]) for other in harder if other in self.outcomes)
            beside = next((other for other, outcome in tried if not (outcome.holds or outcome.is_too_close)), None)
        if beside is None or type(value) is int:
            return 1
        steps = abs(value - beside) / max(abs(value), abs(beside)) / self._step
        return min(1, (max(1, steps) / _STEPS_FOR_FULL_EFFORT) ** 2)

    def _rule_out(self, position: int) -> None:
        """Where the verdict turns only once, every harder value goes with it, whatever its screening showed."""
        first = position if self._knob.start is None else 0
        self.held |= dict.fromkeys(range(first, position + 1), False)
        harder = set(self.values[first:position])
        self.outcomes = {tried: own for tried, own in self.outcomes.items() if not (own.holds and tried in harder)}

    def _back(self, position: int, steps: int) -> int:
        """So many steps towards the safe end."""
        for _ in range(steps):
            further = (after for after in range(position + 1, len(self.values)) if self._are_apart(position, after + 1))
            position = next(further, len(self.values) - 1)
        return position

    def _is_wide(self, before: int, after: int) -> bool:
        return after - before > 1 and self._are_apart(before, after)

    def _are_apart(self, before: int, after: int) -> bool:
        first, second = self.values[before], self.values[min(after, len(self.values) - 1)]
        return type(first) is int or abs(first - second) > self._step * abs(max(first, second))

    def _middle(self, before: int, after: int) -> int:
        """Round numbers thin out at each power of ten, so it halves the ratio of the values."""
        middle = math.sqrt(max(0, self.values[before] * self.values[after]))
        if not middle or self._knob.start is None:
            return super()._middle(before, after)
        return min(range(before + 1, after), key=lambda position: abs(self.values[position] - middle))

    def _next_beyond(self, last: int, untried: Sequence[int]) -> int | None:
        outcome = self.outcomes[self.values[last]]
        # What cannot be placed or admitted gets no easier by growing.
        if not untried or (outcome.faulty and self._knob.direction == "least"):
            return None
        # What no run can show, analysis may prove where there is most to spare.
        return untried[-1 if outcome.unprovable else 0]

    def _may_hold_between(self, before: int, after: int) -> bool:
        first, second = self.values[before], self.values[after]
        estimated = any(self.outcomes[value].is_estimated for value in (first, second))
        if estimated and not self._are_apart(before, after):
            return False
        return not _failing(self.outcomes[first]) & _failing(self.outcomes[second])


def _failing(outcome: Outcome) -> frozenset[str]:
    if outcome.faulty:
        return _CANNOT_RUN
    failing = frozenset(judgement.of for judgement in outcome.objectives if judgement.verdict != "met")
    if failing or outcome.holds:
        return frozenset() if outcome.holds else failing
    return frozenset(judgement.of for judgement in outcome.objectives) or frozenset(["deadlines"])
