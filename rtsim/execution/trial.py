"""One scenario to simulate: its stated runs, and then those that its verdicts need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtsim.execution.dispatch import replicate
from rtsim.execution.experiment import PlainRun, TiltedRun
from rtsim.execution.options import RunOptions
from rtsim.formats.load.resolving import require_scenario, resolve
from rtsim.policies import registry
from rtsim.results.result import Result
from rtsim.results.verdicts.evidence import EVENTS_OF_UNIT_EFFORT, EventBudget, Simulator, cost_of
from rtsim.results.verdicts.inquiry import Inquiry, series_read_in_detail
from rtsim.scenario import Scenario
from rtsim.scenario.profiles import is_file
from rtsim.simulation.run import Run
from rtsim.simulation.tilting.estimate import Tilt, TiltedEstimate


@dataclass(frozen=True)
class _OfScenario:
    """A base of its own, so that the scenario comes before the options in Trial's signature."""

    scenario: Scenario


@dataclass(frozen=True)
class Trial(RunOptions, _OfScenario):
    """A scenario with the options of `simulate`, for `Runner.run`."""

    def __post_init__(self) -> None:
        require_scenario(self.scenario)
        super().__post_init__()


async def simulated(scenario: Scenario, options: RunOptions) -> Result:
    require_scenario(scenario)
    scenario, options = resolve(scenario), _with_files_read(options)
    first, further = options.first_replication, PlainRun(series_read_in_detail(scenario))

    async def runs(variant: Scenario, replications: Sequence[int]) -> list[Run]:
        return await replicate(variant, options, [first + number for number in replications], further)

    async def tilted(variant: Scenario, boot: int, tilt: Tilt) -> TiltedEstimate:
        return (await replicate(variant, options, [first + boot], TiltedRun(tilt)))[0]

    stated = Result(scenario, await replicate(scenario, options, range(first, first + (options.replications or 1))))
    if not scenario.objectives:
        return stated
    of_further_runs = ((options.max_replications or 0) - stated.replications) * cost_of(scenario, stated.runs[:1])
    total = max(options.effort * EVENTS_OF_UNIT_EFFORT, of_further_runs)
    budget = EventBudget(total, options.patience * EVENTS_OF_UNIT_EFFORT, options.effort_for_each)
    inquiry = Inquiry(stated, Simulator(runs, tilted), budget, has_scripts=bool(options.scripts), boots=options.boots)
    return stated.with_findings(await inquiry.findings(stop_at_miss=options.stop_at_miss))


def _with_files_read(options: RunOptions) -> RunOptions:
    """A worker has none of the user's files."""
    placement, balancer = options.placement, options.balancer
    return replace(
        options,
        placement=registry.placement_for(placement).profile if is_file(placement) else placement,
        balancer=registry.balancer_for(balancer) if is_file(balancer) else balancer,
    )
