"""A node's kernel: its version, and the tunables that override that version's defaults."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from rtsim.scenario.base import Model
from rtsim.scenario.budget import Budget, is_off
from rtsim.scenario.units import MICROSECOND, MILLISECOND, SECOND, Duration, PositiveDuration

PROFILES = {"6.1": (6, 1), "6.6": (6, 6), "6.12": (6, 12), "7.2": (7, 2)}
_VERSION = re.compile(r"v?(\d{1,3})\.(\d{1,3})(?!\d)")


@lru_cache(64)
def _budget(runtime: int, period: int) -> Budget:
    return Budget(runtime=Duration(runtime), period=Duration(period))


def _release(version: str) -> tuple[int, int]:
    match = _VERSION.match(version)
    if not match:
        raise ValueError(f'{version!r} is not a kernel version; write it like "6.12"')
    return int(match[1]), int(match[2])


@lru_cache(256)
def _profile(version: str) -> str:
    return [name for name, release in PROFILES.items() if release <= _release(version)][-1]


class Kernel(Model):
    """`kernel: "6.1"` is short for `kernel: {version: "6.1"}`. Unset tunables follow the version and the CPU count."""

    version: str = "6.12"
    hz: Literal[100, 250, 300, 1000] = 250
    hrtick: bool | None = None
    cgroup_version: Literal[1, 2] = 2
    rr_timeslice: PositiveDuration = Duration(100 * MILLISECOND)
    bandwidth_slice: PositiveDuration = Duration(5 * MILLISECOND)
    base_slice: PositiveDuration | None = None
    latency: PositiveDuration | None = None
    min_granularity: PositiveDuration | None = None
    wakeup_granularity: Duration | None = None
    fair_server: Budget | None = None
    sched_rt_runtime_us: int | None = Field(default=None, ge=-1, lt=2**31, description="-1 turns RT throttling off")
    sched_rt_period_us: int | None = Field(default=None, ge=1, lt=2**31)
    rt_group_scheduling: bool = False
    random_phases: bool = True

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, value: Any) -> Any:
        return value if isinstance(value, Mapping | cls) else {"version": value}

    @field_validator("version", mode="before")
    @classmethod
    def _has_a_profile(cls, version: Any) -> Any:
        if not isinstance(version, str):
            raise ValueError(f'write the version in quotes, as "{version}": as a number, 6.10 and 6.1 are the same')
        if _release(version) < min(PROFILES.values()):
            raise ValueError(f'no profile is as old as {version}; write "6.1", the nearest, to use that')
        return version

    @field_validator("fair_server", mode="before")
    @classmethod
    def _may_be_off(cls, budget: Any) -> Any:
        return {"runtime": "0s", "period": "1s"} if is_off(budget) or budget in (0, "0") else budget

    @model_validator(mode="after")
    def _tunables_exist(self) -> Self:
        absent = ["latency", "min_granularity", "wakeup_granularity"] if self.eevdf else ["base_slice"]
        has_server = bool(self.fair_server and self.fair_server.runtime)
        if missing := self.given(*absent, *["fair_server"] * (self.throttles_rt and has_server)):
            raise ValueError(f"the {self.profile} profile has no {missing[0]}; remove it, or change the version")
        if (self.sched_rt_runtime_us or 0) > (self.sched_rt_period_us or SECOND // MICROSECOND):
            raise ValueError("sched_rt_runtime_us is more than sched_rt_period_us; lower it, or write -1 for no limit")
        if self.bandwidth_slice < MICROSECOND:
            raise ValueError("Linux counts bandwidth_slice in whole microseconds; raise it")
        return self

    @property
    def profile(self) -> str:
        """The nearest modelled version at or below this one."""
        return _profile(self.version)

    @property
    def eevdf(self) -> bool:
        return self.profile != "6.1"

    @property
    def throttles_rt(self) -> bool:
        """Whether the RT sysctls stop FIFO and RR threads. From 6.12 the fair server takes their place."""
        return self.profile in ("6.1", "6.6")

    @property
    def delays_dequeue(self) -> bool:
        """Whether EEVDF keeps a sleeper queued until it has worked off its debt, and favours a sleeper's group."""
        return self.profile in ("6.12", "7.2")

    @property
    def base_slice_on_one_cpu(self) -> int:
        return 750_000 if self.profile == "6.6" else 700_000

    @property
    def exact_budgets(self) -> bool:
        """Whether a high-resolution timer, not the tick, ends slices and deadline threads' budgets."""
        return self.profile == "7.2" if self.hrtick is None else self.hrtick

    @property
    def exact_container_budgets(self) -> bool:
        """The same for containers' reservations, which have such a timer on every profile."""
        return self.hrtick is not False

    @property
    def default_rt_quota(self) -> Budget:
        """By the sysctls, or else by the version."""
        period = self.sched_rt_period_us * MICROSECOND if self.sched_rt_period_us else SECOND
        if self.sched_rt_runtime_us is None:
            runtime = SECOND if self.profile == "7.2" else 950 * MILLISECOND
        else:
            runtime = period if self.sched_rt_runtime_us < 0 else self.sched_rt_runtime_us * MICROSECOND
        return _budget(min(runtime, period), period)

    @property
    def fair_server_budget(self) -> Budget | None:
        """What each CPU keeps for starved fair tasks, or None where there is no such server."""
        budget = self.fair_server or _budget(50 * MILLISECOND, SECOND)
        return budget if budget.runtime and not self.throttles_rt else None
