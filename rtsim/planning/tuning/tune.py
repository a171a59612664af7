"""The least, or the most, of one setting with which every objective holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from rtsim.execution.options import PolicyLike, RunOptions
from rtsim.execution.runner import ExecutorLike, runner_for
from rtsim.formats.load.resolving import resolve
from rtsim.planning.search.anytime import Stopped, answer_in_time
from rtsim.planning.search.feasibility import FeasibilityCheck
from rtsim.planning.search.outcome import Outcome
from rtsim.planning.search.values import in_base_units
from rtsim.planning.tuning import knobs
from rtsim.planning.tuning.search import KnobSearch
from rtsim.results.display import Answer, plain
from rtsim.results.result import Result
from rtsim.scenario import Duration, InputError, Scenario

# Near a threshold, the boot often decides.
_BOOTS_OF_A_SCREENING = 4

Setting = str | tuple[str, Iterable[object]]


@dataclass(frozen=True)
class Probe:
    """`text` is as a scenario would state it; `value` is in seconds, cores, or events a second, or a plain number."""

    text: str
    value: int | float
    outcome: Outcome

    def to_dict(self) -> dict[str, Any]:
        return {"value": self.value, "text": self.text} | self.outcome.to_dict()


@dataclass(frozen=True, repr=False, eq=False)
class Tuning(Answer):
    """`best` is the value that was shown to hold, or None. `tried` has the most wanted value first."""

    view = "tune"

    label: str
    direction: knobs.Direction
    tried: Sequence[Probe]
    best: Probe | None = None
    changes: dict[str, str] = field(default_factory=dict)
    """The overrides that set it."""
    scenario: Scenario | None = None
    result: Result | None = None
    """The confirmation, on a fresh seed."""
    stopped: Stopped = None

    @property
    def value(self) -> int | float | None:
        return self.best.value if self.best else None

    @property
    def met(self) -> bool:
        return self.best is not None and not self.best.outcome.extrapolated

    @property
    def fails_at(self) -> Probe | None:
        """The nearest better value that was shown to miss. The true threshold lies between the two."""
        better = self.tried[: self.tried.index(self.best)] if self.best else ()
        return next((probe for probe in reversed(better) if probe.outcome.verdict == "missed"), None)

    @property
    def fails_again(self) -> list[Probe]:
        """Values on the safe side of the best that miss all the same."""
        beyond = self.tried[self.tried.index(self.best) :] if self.best else ()
        return [probe for probe in beyond if probe.outcome.verdict == "missed"]

    @property
    def closest(self) -> Probe:
        return max(self.tried, key=lambda probe: (not probe.outcome.faulty, probe.outcome.rank))

    def to_dict(self) -> dict[str, Any]:
        chosen = {"value": self.value, "text": self.best and self.best.text, "changes": self.changes}
        evidence = {"fails_at": self.fails_at, "tried": self.tried, "stopped": self.stopped, "result": self.result}
        return dict(plain({"knob": self.label, "direction": self.direction} | chosen | evidence))

    def to_rows(self) -> list[dict[str, Any]]:
        return [
            {"value": probe.value, "text": probe.text, "chosen": probe is self.best}
            | {"verdict": probe.outcome.verdict, "reason": probe.outcome.reason}
            for probe in self.tried
        ]


def tune(
    scenario: Scenario,
    *,
    reservation: str | None = None,
    cpu_limit: str | None = None,
    replicas: str | None = None,
    copies: str | None = None,
    load: bool = False,
    least: Setting | None = None,
    most: Setting | None = None,
    placement: PolicyLike = None,
    balancer: PolicyLike = None,
    time_limit: str | Duration | None = None,
    max_replications: int | None = None,
    effort: float = 1,
    jobs: int | None = None,
    executor: ExecutorLike = None,
) -> Tuning:
    """Takes one of: a workload whose least `reservation`, `cpu_limit` or `replicas` is wanted, or its most `copies`;
    `load`, for the most that the cluster carries; or the `least` or `most` of any path, like `PATH=1..16`.
    """
    scenario = resolve(scenario)
    if sum(map(bool, (reservation, cpu_limit, replicas, copies, load, least, most))) != 1:
        raise InputError("tune takes exactly one of reservation, cpu-limit, replicas, copies, load, least and most")
    if not scenario.machines:
        raise InputError("the scenario has no nodes to tune on; `plan` chooses them")
    if reservation:
        knob = knobs.reservation(scenario, reservation)
    elif cpu_limit:
        knob = knobs.cpu_limit(scenario, cpu_limit)
    elif name := replicas or copies:
        knob = knobs.replicas(scenario, name, "least" if replicas else "most")
    elif setting := least or most:
        knob = knobs.any_path(scenario, "least" if least else "most", setting)
    else:
        knob = knobs.load(scenario)
    options = RunOptions(None, placement, balancer, max_replications=max_replications, effort=effort)
    search = KnobSearch(knob, FeasibilityCheck(options, boots=_BOOTS_OF_A_SCREENING), scenario.seed)

    def answer(stopped: Stopped) -> Tuning:
        tried = sorted(search.outcomes, reverse=knob.direction == "most")
        probes = {value: Probe(str(value), in_base_units(value), search.outcomes[value]) for value in tried}
        if search.confirmation is None:
            return Tuning(knob.label, knob.direction, list(probes.values()), stopped=stopped)
        value, result = search.confirmation
        chosen = probes[value], knob.changes(value), knob.scenario_at(value), result, stopped
        return Tuning(knob.label, knob.direction, list(probes.values()), *chosen)

    with runner_for(jobs, executor) as runner:
        return answer_in_time(runner, search.run, answer, time_limit, search.status)
