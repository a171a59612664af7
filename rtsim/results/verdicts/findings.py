"""What an inquiry leaves behind."""

from dataclasses import dataclass, field

from rtsim.results.verdicts.evidence import Runs
from rtsim.results.verdicts.faults import Fault
from rtsim.results.verdicts.judgement import Judgement


@dataclass(frozen=True)
class Findings:
    judgements: list[list[Judgement]]
    """By objective."""
    faults: list[Fault]
    events: int = 0
    """What the further runs cost."""
    witnesses: dict[str, Runs] = field(default_factory=dict)
    """By series: the runs that show how an objective is missed."""
    pending: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The pods that had no node in any of the further runs, each with its workload and the reason."""
    unlucky_boot: int | None = None
    """The one in which the worst objective fell short, if boots differ."""
    events_to_meet: float = 0
    """The most that an undecided objective is foreseen to need."""
