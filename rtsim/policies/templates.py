"""What placement knows of a workload: only what it declares."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import MappingProxyType
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rtsim.policies.api_server import why_blocked
from rtsim.scenario import Scenario, Task, Workload
from rtsim.scenario.constraints import ZONE, HostPort, NodeTerm, Requirement, TaintParts
from rtsim.scenario.ids import template_name
from rtsim.scenario.rates import thread_loads
from rtsim.scenario.resources import (
    Resource,
    overhead_of,
    pod_resources,
    pod_total,
    request_of,
    requests_by_container,
    why_oom_killed,
    with_defaults,
    working_set,
)

Amount = TypeVar("Amount", float, NDArray[np.float64])

# What kube-scheduler scores a container as, when it requests nothing.
_UNSTATED: dict[Resource, int] = {"cpu": 100, "memory": 200 * 2**20}
SHARES_OF_A_LOCK = 1024
"""A port or a disk is a lock. A pod that can share it takes one share of it, and a pod that cannot takes them all."""
_TOLERATED_BY_DEFAULT = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")


class RtLoad(NamedTuple):
    """Millicores in the real-time classes."""

    fixed: float = 0
    work: float = 0
    """At speed 1."""
    on_each_cpu: float = 0

    def on(self, cpus: Amount, speed: Amount) -> Amount:
        """On one node, or on arrays of nodes."""
        return self.fixed + self.work / speed + self.on_each_cpu * cpus


@dataclass(frozen=True, eq=False)
class Template:
    """A workload, or one zone's part of a zone-scoped one. Its pods are `name`-0, `name`-1 and so on."""

    name: str
    workload: Workload
    zone: str | None
    labels: Mapping[str, str]
    qos: str
    demands: Mapping[str, int]
    """What it takes of each node's capacity: millicores, bytes of memory and storage, pods, devices and locks."""
    scored: Mapping[str, int]
    """CPU and memory, with kube-scheduler's stand-ins for what is not requested."""
    scored_once_placed: Mapping[str, int]
    tolerations: tuple[TaintParts, ...]
    blocked: str | None
    """Why its pods never reach the scheduler."""
    reserved_load: RtLoad
    priority_load: RtLoad
    """Of its FIFO and RR tasks."""
    selector: tuple[Requirement, ...]
    node_preferences: tuple[NodeTerm, ...]
    least_cpus: int
    dependencies: tuple[str, ...]
    """The workloads to be near, unless it states its own."""

    @cached_property
    def realtime(self) -> bool:
        return self.workload.realtime

    @cached_property
    def devices(self) -> list[str]:
        return self.workload.devices_needed

    @cached_property
    def memory_use(self) -> int:
        """Of each pod."""
        return working_set(self.workload)

    @cached_property
    def why_oom_killed(self) -> str | None:
        return why_oom_killed(self.workload)

    def rt_load(self, cpus: Amount, speed: Amount) -> Amount:
        return self.reserved_load.on(cpus, speed) + self.priority_load.on(cpus, speed)

    @cached_property
    def takes_rt(self) -> bool:
        return bool(self.rt_load(1.0, 1.0) or self.workload.rt_quota)

    @property
    def reserves(self) -> bool:
        return bool(self.reserved_load.fixed or self.reserved_load.on_each_cpu)


def templates_of(scenario: Scenario) -> list[Template]:
    """In the scenario's order, with LimitRange defaults filled in."""
    loads = thread_loads(scenario) if any(task.spec.is_callback for task in scenario.graph.tasks.values()) else {}
    return [
        _template(workload, zone or None, scenario, loads.get(workload.name, {}))
        for workload in scenario.workloads
        for zone in scenario.zones_of(workload) or [""]
    ]


def device_resource(device: str) -> str:
    return f"device {device}"


def _template(workload: Workload, zone: str | None, scenario: Scenario, loads: Mapping[str, float]) -> Template:
    limit_ranges = scenario.limit_ranges
    workload = with_defaults(workload, limit_ranges)
    if not workload.managed and workload.cgroup is None:
        workload = workload.model_copy(update={"cgroup": "/"})
    resources = pod_resources(workload)
    demands = {"pods": 1, "cpu": int(resources.cpu_request), "memory": int(resources.memory_request)}
    # Pods that use a device without requesting it need one unit between them.
    demands |= {device_resource(name): 1 for name in workload.devices_needed}
    demands |= {device_resource(name): count * SHARES_OF_A_LOCK for name, count in workload.devices.items()}
    demands |= {"ephemeral storage": int(workload.ephemeral_storage or 0)} | _locks(workload)
    scored: dict[str, int] = {name: int(_scored(workload, name, demands[name])) for name in _UNSTATED}
    # Once a pod with pod-level figures is on a node, a stand-in counts only where the pod requests nothing at all.
    once_placed = {name: demands[name] or scored[name] for name in scored} if workload.pod_level else scored
    selector = [Requirement(key=key, values=(value,)) for key, value in workload.node_selector.items()]
    preferences = [term for term in workload.node_affinity if term.weight]
    if zone and workload.strict_zones:
        selector.append(Requirement(key=ZONE, values=(zone,)))
    elif zone:
        preferences.append(NodeTerm(match=(Requirement(key=ZONE, values=(zone,)),), weight=100))
    named_cpus = [*(workload.cpuset or ()), *(cpu for task in workload.threads for cpu in task.affinity or ())]
    return Template(
        name=template_name(workload.name, zone),
        workload=workload,
        zone=zone,
        labels=MappingProxyType(workload.pod_labels),
        qos=resources.qos,
        demands=MappingProxyType({name: amount for name, amount in demands.items() if amount}),
        scored=MappingProxyType(scored),
        scored_once_placed=MappingProxyType(once_placed),
        tolerations=_tolerations(workload.tolerations),
        blocked=why_blocked(workload, limit_ranges),
        reserved_load=_reserved_load(workload),
        priority_load=_priority_load(workload, demands["cpu"], loads),
        selector=tuple(selector),
        node_preferences=tuple(preferences),
        least_cpus=max(named_cpus, default=0) + 1,
        dependencies=tuple(scenario.graph.dependencies(workload)),
    )


def _locks(workload: Workload) -> dict[str, int]:
    claims = [(f"disk {disk.name}", disk.read_only) for disk in workload.disks]
    for port in (HostPort(port=port) if isinstance(port, int) else port for port in workload.host_ports):
        name = f"port {port.port}" + f"/{port.protocol}" * (port.protocol != "TCP")
        claims += [(name, True), (f"{name} on {port.ip}", False)] if port.ip else [(name, False)]
    return {name: 1 if shared else SHARES_OF_A_LOCK for name, shared in sorted(claims, key=lambda claim: not claim[1])}


@lru_cache(256)
def _tolerations(texts: tuple[str, ...]) -> tuple[TaintParts, ...]:
    """With the two that the API server adds to a pod that has none for their keys."""
    stated = [TaintParts.parse(text) for text in texts]
    keys = {toleration.key for toleration in stated if toleration.effect in (None, "NoExecute")}
    added = [TaintParts(key, None, "NoExecute", 300) for key in _TOLERATED_BY_DEFAULT if not keys & {key, "*"}]
    return *stated, *added


def _scored(workload: Workload, resource: Resource, request: int) -> int:
    """kube-scheduler 1.34 scores a waiting pod by its containers, whatever its pod-level request."""
    stand_in, overhead = _UNSTATED[resource], overhead_of(workload, resource)
    if not workload.containers:
        return stand_in + overhead if request_of(workload, resource) is None else request
    stated = requests_by_container(workload, resource)
    total = overhead + pod_total([(container, stand_in if amount is None else amount) for container, amount in stated])
    return total if resource in workload.pod_level else max(request, total)


def _reserved_load(workload: Workload) -> RtLoad:
    threads = sum(1000 * t.reservation.share * t.count * t.workers for t in workload.threads if t.reservation)
    group = 1000 * workload.reservation.share if workload.reservation else 0
    return RtLoad(threads + group * len(set(workload.cpuset))) if workload.cpuset else RtLoad(threads, 0, group)


def _priority_load(workload: Workload, cpu_request: int, thread_loads: Mapping[str, float]) -> RtLoad:
    """Tasks that only serve calls are taken to use the rest of the pod's request."""
    if workload.reservation:
        return RtLoad()
    driven = {task.executor or task.name for task in workload.tasks if task.is_callback and not task.serves}
    threads = (thread for thread in workload.threads if thread.fixed_priority)
    loads = [_task_load(thread, thread_loads[thread.name] if thread.name in driven else None) for thread in threads]
    fixed = sum(load.fixed for load in loads if load)
    work = sum(load.work for load in loads if load)
    return RtLoad(max(fixed, cpu_request - work) if None in loads else fixed, work)


def _task_load(task: Task, callbacks: float | None) -> RtLoad | None:
    if task.rt_request is not None:
        return RtLoad(task.rt_request * task.count)
    if task.busy:
        return RtLoad(1000 * task.count * task.workers)
    if callbacks is not None:
        return RtLoad(work=1000 * callbacks)
    if task.arrival_rate is None:
        return None
    return RtLoad(work=task.count * task.mean_work * task.peak_rate / 1e6)
