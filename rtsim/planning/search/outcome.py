"""How a whole scenario fared in a search."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from rtsim.results.result import Result
from rtsim.results.summaries import finite
from rtsim.results.verdicts.judgement import WORST_FIRST, Judgement, Verdict, severity


@dataclass(frozen=True)
class Outcome:
    """One that was not simulated has only a reason."""

    verdict: Verdict
    reason: str
    objectives: Sequence[Judgement] = ()
    p99: dict[str, float | None] = field(default_factory=dict)
    """Of what each objective is about."""
    replications: int = 0
    faulty: bool = False
    """Whether something did not run as asked: a pod had no node, or a setting was refused."""
    pending: Sequence[str] = ()
    promising: bool = False
    """Whether a screening left it undecided, but with its figures within their limits."""
    given_up: bool = False
    """Whether it was left undecided because `met` was foreseen to cost too much."""
    random: bool = False
    """Whether its runs drew random numbers throughout."""

    @staticmethod
    def of(result: Result, excused: Collection[str]) -> "Outcome":
        """A refusal, a pending pod or a fault is a miss whatever the objectives show, unless it is `excused`."""
        p99 = {judgement.of: result.series[judgement.of].response.p99 for judgement in result.objectives}
        seen = result.objectives, p99, result.replications
        pods = {
            pod: (run.cluster.workloads[pod], why) for run in result.runs for pod, why in run.cluster.pending.items()
        }
        pods |= result.findings.pending if result.findings else {}
        for pod, (workload, why) in pods.items():
            if workload not in excused:
                order = "if the pods start in an unlucky order, there is " * (pod not in result.pending)
                return Outcome("missed", order + no_node(pod, why), *seen, faulty=True)
        for refusal in result.refusals:
            return Outcome(
                "missed", f"Linux refuses {refusal.pod}/{refusal.task}: {refusal.reason}", *seen, faulty=True
            )
        worst = min(result.objectives, key=severity, default=None)
        faults = [fault.sentence for fault in result.faults if fault.workload not in excused]
        if faults and not (worst and worst.verdict == "missed"):
            return Outcome("missed", faults[0], *seen)
        return Outcome(worst.verdict, str(worst), *seen) if worst else Outcome("met", "no deadline is missed", *seen)

    @property
    def holds(self) -> bool:
        """After a screening, this only makes it worth confirming."""
        return self.verdict == "met" or self.promising

    @property
    def failing(self) -> list[Judgement]:
        """The objectives that are not shown to be met, worst first."""
        return sorted((judgement for judgement in self.objectives if judgement.verdict != "met"), key=severity)

    @property
    def binding(self) -> Judgement | None:
        """The objective that fares worst."""
        return min(self.objectives, key=severity, default=None)

    @property
    def rank(self) -> tuple[int, float]:
        """Sorts the worst first."""
        if self.holds:
            return WORST_FIRST.index("met"), min((judgement.margin for judgement in self.objectives), default=1)
        return WORST_FIRST.index(self.verdict), self.binding.margin if self.binding else 1

    @property
    def is_estimated(self) -> bool:
        """Whether another seed could give other figures."""
        counted = (own for own in self.objectives if own.method != "analysis")
        return any(own.low is not None or (self.random and own.open) for own in counted)

    @property
    def is_too_close(self) -> bool:
        """Whether it was given up on though its figures are within their limits."""
        return self.given_up and all(judgement.margin >= 0 for judgement in self.failing)

    @property
    def extrapolated(self) -> dict[str, str]:
        """By series: why its verdict needs more than a latency trace has seen."""
        return {judgement.of: judgement.extrapolated for judgement in self.objectives if judgement.extrapolated}

    @property
    def unprovable(self) -> list[Judgement]:
        """The objectives that are undecided for want of jobs alone. With more to spare, analysis could decide them."""
        undecided = () if self.holds or self.given_up or self.verdict != "undecided" else self.failing
        return [
            own for own in undecided if own.value is None or (own.open and (not own.value or finite(own.high) is None))
        ]

    def figure(self, of: str, figure: str) -> float | None:
        """A bounded figure on the worst replica, or else the p99 over all."""
        return next(
            (judgement.value for judgement in self.objectives if (judgement.of, judgement.figure) == (of, figure)),
            self.p99.get(of),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "binding": self.binding and self.binding.to_dict(),
            "replications": self.replications,
        }


def no_node(pod: str, why: str) -> str:
    return f"no node for {pod}: {why}"
