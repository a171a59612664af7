"""What a worker is asked to do."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import msgspec

from rtsim.execution.options import PolicyLike, RunOptions
from rtsim.policies.registry import is_builtin
from rtsim.results.saving import decode_run, encode_run
from rtsim.scenario import Scenario
from rtsim.scenario.rates import job_rates
from rtsim.scenario.units import SECOND
from rtsim.simulation.run import Run, SimulationModel
from rtsim.simulation.tilting.estimate import Tilt, TiltedEstimate, estimate

Output = TypeVar("Output")
Progress = Callable[[float], None]
"""Is told the share of a run that is done. It raises an exception to stop the run."""

_MODELS_KEPT = 2
_SECONDS_A_JOB, _SECONDS_A_TASK, _SLICES_A_SECOND = 4e-7, 5e-4, 100
_SECONDS_A_WINDOW = 3e-4


class _RecentModels(threading.local):
    def __init__(self) -> None:
        self.models: deque[SimulationModel] = deque(maxlen=_MODELS_KEPT)


_recent = _RecentModels()


def model_of(scenario: Scenario, options: RunOptions, detailed: tuple[str, ...] | None = None) -> SimulationModel:
    """The runs of a request come one after another, and share all that no seed changes."""
    wanted = {**options.policies, "detailed": detailed}
    for model in _recent.models:
        if model.scenario is scenario and all(getattr(model, key) == given for key, given in wanted.items()):
            return model
    _recent.models.appendleft(SimulationModel(scenario, **options.policies, detailed=detailed))
    return _recent.models[0]


class Experiment(ABC, Generic[Output]):
    """One kind of run. A subclass is a frozen dataclass, since its `repr` is part of the cache's key."""

    output: ClassVar[Any]
    """The type that `run` returns, for msgspec."""

    @abstractmethod
    def run(self, scenario: Scenario, replication: int, options: RunOptions, progress: Progress | None) -> Output:
        """Of the options, only the policies and scripts reach a worker."""

    def encode(self, output: Output) -> bytes:
        return msgspec.msgpack.encode(output)

    def decode(self, content: bytes) -> Output:
        output: Output = msgspec.msgpack.decode(content, type=self.output)
        return output

    def expected_seconds(self, scenario: Scenario) -> float:
        """A rough guess, which only decides whether workers are started and how runs are bundled."""
        tasks = [(task, scenario.pod_count(workload)) for workload in scenario.workloads for task in workload.threads]
        slices = sum(_SLICES_A_SECOND * task.count * pods for task, pods in tasks if task.busy)
        events = (sum(job_rates(scenario).values()) + slices) * scenario.end / SECOND
        return _SECONDS_A_JOB * events + _SECONDS_A_TASK * (1 + sum(pods for _, pods in tasks))


@dataclass(frozen=True)
class PlainRun(Experiment[Run]):
    """One replication of the scenario as it is."""

    detailed: tuple[str, ...] | None = None
    """The series whose every histogram is wanted, if not all."""

    def run(self, scenario: Scenario, replication: int, options: RunOptions, progress: Progress | None) -> Run:
        return model_of(scenario, options, self.detailed).run(replication, progress=progress)

    def encode(self, output: Run) -> bytes:
        return encode_run(output)

    def decode(self, content: bytes) -> Run:
        return decode_run(content)


@dataclass(frozen=True)
class TiltedRun(Experiment[TiltedEstimate]):
    """Importance sampling in one boot."""

    tilt: Tilt
    output = TiltedEstimate

    def run(
        self, scenario: Scenario, replication: int, options: RunOptions, progress: Progress | None
    ) -> TiltedEstimate:
        return estimate(SimulationModel(scenario, **options.policies), replication, self.tilt, progress)

    def expected_seconds(self, scenario: Scenario) -> float:
        return _SECONDS_A_WINDOW * self.tilt.windows


@dataclass(frozen=True, eq=False)
class RunRequest:
    """An experiment on a resolved scenario, which needs no file. Its runs differ only in their numbers."""

    scenario: Scenario
    options: RunOptions
    experiment: Experiment[Any]

    @property
    def policies(self) -> list[PolicyLike]:
        """Every placement, balancer and scheduling class that its runs use."""
        scenario, options = self.scenario, self.options
        own: list[PolicyLike] = [workload.balancer for workload in scenario.workloads if workload.balancer]
        own += filter(None, [options.scheduling_class or scenario.scheduling_class])
        return [options.placement or scenario.placement, options.balancer or scenario.balancer, *own]

    @property
    def runs_users_code(self) -> bool:
        return bool(self.options.scripts) or not all(map(is_builtin, self.policies))
