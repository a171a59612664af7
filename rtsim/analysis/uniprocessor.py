"""Worst-case response times on one CPU, in nanoseconds from a job's release, so its own jitter is included.

The busy-window analyses are those of the `response-time-analysis` package. Steal and the gaps of a reservation enter
as rivals that always win, which is exact and converges in few steps. Where a busy window is too long to search, or
`search` is off, a looser closed form stands in. None means that the response has no bound.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from rtsim.analysis.demand import Demand, burst, fits, utilisation

if TYPE_CHECKING:
    from response_time_analysis.model import Task

_MOST_OWN_JOBS = 64
_MOST_EDF_STEPS = 10_000


def fixed_priority_bound(task: Demand, rivals: Sequence[Demand] = (), *, search: bool = True) -> int | None:
    """`rivals` is all that can run while the task waits: tasks of higher or equal priority, steal and gaps."""
    if not fits(utilisation([task, *rivals])) or utilisation(rivals) >= 1:
        return None
    if not rivals and not task.jitter:
        return task.work
    if search and (found := _search_fixed_priority(task, frozenset(_merged(rivals)))) is not None:
        return task.jitter + found
    return task.jitter + math.ceil(burst([task, *rivals]) / (1 - utilisation(rivals)))


@lru_cache(4096)
def _search_fixed_priority(task: Demand, rivals: frozenset[Demand]) -> int | None:
    """The boots of a scenario, and the candidates of a search, keep putting the same threads together."""
    from response_time_analysis import fp, model

    own = _modelled(task, priority=1)
    everyone = model.taskset(own, *(_modelled(rival, priority=2) for rival in rivals))
    found: int | None = fp.rta(everyone, own, model.IdealProcessor(), _MOST_OWN_JOBS * task.period).response_time_bound
    return found


def edf_bounds(
    tasks: Sequence[tuple[Demand, int]], rivals: Sequence[Demand] = (), *, search: bool = True
) -> list[int] | None:
    """A bound for each (demand, relative deadline). A deadline counts from when the job is ready, as Linux's does."""
    demands = [demand for demand, _ in tasks]
    if not fits(utilisation([*demands, *rivals])) or utilisation(rivals) >= 1:
        return None
    found = _search_edf(tasks, rivals) if search and tasks else None
    if found is None:
        load = utilisation(demands)
        ahead = sum(d.work * max(0, d.period + d.jitter - deadline) / d.period for d, deadline in tasks)
        found = [fluid_edf_bound(deadline, load, ahead, rivals) for _, deadline in tasks]
    return [demand.jitter + bound for demand, bound in zip(demands, found, strict=True)]


def fluid_edf_bound(deadline: int, load: float, ahead: float, rivals: Sequence[Demand]) -> int:
    """For EDF where the work due in any window is at most `load` of it plus `ahead`, and the CPU is not overloaded."""
    # Rounding first keeps a full CPU's float error from adding a nanosecond to a bound that equals the deadline.
    return math.ceil(round((load * deadline + ahead + burst(rivals)) / (1 - utilisation(rivals)), 3))


def _search_edf(tasks: Sequence[tuple[Demand, int]], rivals: Sequence[Demand]) -> list[int] | None:
    from response_time_analysis import edf, model

    demands = [*(demand for demand, _ in tasks), *rivals]
    jobs = _MOST_EDF_STEPS / len(demands) ** 2 - len(demands)
    horizon = int(jobs / sum(1 / demand.period for demand in demands))
    cpu = model.IdealProcessor()
    window = edf.busy_window_bound_rbf(model.taskset(map(_modelled, demands)), cpu, horizon)
    if window is None or window > horizon:
        return None
    # A head start of a whole busy window lets the rivals always win. The package tells tasks apart by value, so each
    # gets its own priority, which EDF does not read.
    own = [_modelled(demand, deadline + window, index) for index, (demand, deadline) in enumerate(tasks)]
    everyone = model.taskset(*own, *(_modelled(rival, deadline=1) for rival in rivals))
    return [edf.rta(everyone, task, cpu).response_time_bound or window for task in own]


def _merged(demands: Sequence[Demand]) -> list[Demand]:
    work: Counter[tuple[int, int]] = Counter()
    for demand in demands:
        work[demand.period, demand.jitter] += demand.work
    return [Demand(total, *timing) for timing, total in work.items()]


def _modelled(demand: Demand, deadline: int = 1, priority: int = 0) -> "Task":
    from response_time_analysis import model

    return model.Task(
        model.PeriodicWithJitter(demand.period, demand.jitter),
        model.FullyPreemptive(model.WCET(demand.work)),
        model.Deadline(deadline),
        model.Priority(priority),
    )
