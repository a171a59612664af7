"""The verdict on one bound of an objective."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Literal

from rtsim.results.summaries import finite
from rtsim.results.wording import format_figure

Verdict = Literal["met", "missed", "undecided"]
Method = Literal["check", "analysis", "exact", "counting", "acceleration", "tilting"]
WORST_FIRST: tuple[Verdict, ...] = ("missed", "undecided", "met")


@dataclass(frozen=True)
class Judgement:
    """Times are seconds. `value` is the worst replica's, and is infinite where dropped jobs decide it."""

    of: str
    figure: str
    limit: float
    verdict: Verdict
    value: float | None = None
    low: float | None = None
    high: float | None = None
    replica: str | None = None
    """The worst, where there are several."""
    reason: str = ""
    """What the figures alone do not show."""
    open: bool = False
    """Whether more effort could decide it."""
    method: Method = "counting"
    basis: str = ""
    """A sentence that says what it rests on."""
    extrapolated: str = ""
    """Why it needs more than a latency trace has seen, and what would settle it; empty if it does not."""
    over: float | None = None
    """The span for which it must hold, if one job can break it."""
    between_breaches: float | None = None
    """The mean time between them, where that was estimated."""
    bearable_stall: float | None = None
    """About the longest stall that it can take, where no latency profile says what stalls there are."""

    @property
    def margin(self) -> float:
        """The share of the limit that is left; negative past it. Under a limit of 0: 1, or else minus the value."""
        if self.value is None:
            return -math.inf
        left = 1 - self.value / self.limit if self.limit else -self.value or 1.0
        return min(left, 0.0) if self.verdict == "missed" else left

    @property
    def passes(self) -> bool:
        return self.verdict == "met" and not self.extrapolated

    @property
    def bound(self) -> str:
        return f"{self.figure} ≤ {format_figure(self.figure, self.limit)}"

    @property
    def shown(self) -> str:
        return format_figure(self.figure, self.value)

    def to_dict(self) -> dict[str, Any]:
        figures = {name: finite(getattr(self, name)) for name in ("value", "low", "high", "margin", "between_breaches")}
        return {name: value for name, value in asdict(self).items() if name != "open"} | figures

    def __str__(self) -> str:
        return f"{self.of} {self.bound}: {self.verdict} ({'; '.join(filter(None, (self.shown, self.reason)))})"


def severity(judgement: Judgement) -> tuple[int, float, float]:
    """Sorts the worst first. Of equal figures, as when no job was late, the least certain is the worst."""
    return WORST_FIRST.index(judgement.verdict), judgement.margin, -(judgement.high or 0) / (judgement.limit or 1)
