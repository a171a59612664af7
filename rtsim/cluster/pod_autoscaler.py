"""The horizontal pod autoscaler, as a process."""

from collections.abc import Callable, Iterator
from functools import partial

from rtsim.cluster.monitor import Monitor
from rtsim.cluster.pod import Pod, Process, now
from rtsim.cluster.replicas import ReplicaSet
from rtsim.cluster.scaling_rules import Readings, ScalingHistory
from rtsim.cluster.scheduler import Scheduler
from rtsim.scenario import Workload
from rtsim.scenario.orchestration import Autoscale
from rtsim.scenario.pod_metrics import METRIC_WINDOW, level_of
from rtsim.scenario.resources import request_of, running_request


def _states_memory_use(workload: Workload) -> bool:
    return bool(workload.memory_use) or any(container.memory_use for container in workload.containers)


def _read_all(monitor: Monitor, replicas: ReplicaSet, spec: Autoscale, scrape_interval: int) -> Iterator[Readings]:
    workload = replicas.template.workload

    def read(value_of: Callable[[Pod], float | None], target: float, request: int | None, *, cpu: bool) -> Readings:
        values, missing, unready = [], 0, 0
        for pod in replicas.pods.values():
            value = value_of(pod)
            warming_up = cpu and monitor.last_scrape < (pod.running_since or 0) + scrape_interval
            if pod.instance is None or (value is not None and warming_up):
                unready += 1
            elif value is None:
                missing += 1
            else:
                values.append(value)
        return Readings(values, target, request, missing, unready)

    for measure, level in spec.targets.items():
        window = scrape_interval if measure == "cpu" else METRIC_WINDOW
        average = partial(monitor.average, measure=measure, window=window)
        yield read(average, level_of(measure, level), None, cpu=measure == "cpu")
    cpu_use = partial(monitor.average, measure="cpu", window=scrape_interval)
    if spec.cpu_target:
        yield read(cpu_use, spec.cpu_target, running_request(workload, "cpu"), cpu=True)
    for container in workload.containers:
        if percent := spec.container_cpu_percent.get(container.name):
            yield read(partial(cpu_use, container=container.name), percent, request_of(container, "cpu"), cpu=True)
    if spec.memory_percent and _states_memory_use(workload):
        yield read(
            lambda _: replicas.template.memory_use, spec.memory_percent, running_request(workload, "memory"), cpu=False
        )


def autoscale(scheduler: Scheduler, monitor: Monitor, replicas: ReplicaSet, spec: Autoscale) -> Process:
    env, timers, name = scheduler.env, scheduler.nodes.scenario.control_plane, replicas.template.name
    yield env.timeout(int(replicas.template.workload.start))
    if spec.memory_percent and not _states_memory_use(replicas.template.workload):
        scheduler.journal.note(f"The autoscaler of {name} ignores its memory target, since memory_use is not given.")
    history = ScalingHistory(spec, now(env), replicas.wanted)
    if replicas.wanted > spec.min_replicas and not (spec.down and spec.down.select == "disabled"):
        scheduler.journal.oversized[replicas.template] = None
    while True:
        yield env.timeout(int(timers.autoscale_interval))
        current = replicas.wanted
        readings = _read_all(monitor, replicas, spec, timers.scrape_interval)
        proposals = [history.propose(current, reading) for reading in readings]
        known = [proposal for proposal in proposals if proposal is not None]
        held_back = now(env) <= replicas.template.workload.start + history.down_window
        if not held_back or max(known, default=0) >= current:
            scheduler.journal.oversized.pop(replicas.template, None)
        # A metric that cannot be read might be the one that asks for more.
        if not known or (None in proposals and max(known) < current):
            continue
        if max(known) > spec.max_replicas:
            scheduler.journal.note(f"The autoscaler of {name} wanted more than max_replicas, {spec.max_replicas}.")
        if (wanted := history.decide(now(env), current, max(known))) != current:
            scheduler.scale(replicas, wanted, ", by the autoscaler")
            scheduler.schedule()
