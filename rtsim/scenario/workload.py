"""Pod templates."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from rtsim.scenario.base import Model, Name
from rtsim.scenario.budget import Budget, CpuQuota, Reservation
from rtsim.scenario.bursts import Lock
from rtsim.scenario.cgroup import CgroupPath
from rtsim.scenario.constraints import (
    Disk,
    HostPort,
    Labels,
    NodeTerm,
    PodTerm,
    PortNumber,
    Selector,
    TaintParts,
    Toleration,
    TopologySpread,
)
from rtsim.scenario.errors import KeyPath
from rtsim.scenario.executor import Executor
from rtsim.scenario.observed import Observed
from rtsim.scenario.orchestration import Autoscale, Dependency, DisruptionBudget, Rollout, Standby
from rtsim.scenario.origin import Origin, checksums
from rtsim.scenario.pod_metrics import PodMetric
from rtsim.scenario.profiles import BalancerChoice
from rtsim.scenario.task import Task
from rtsim.scenario.units import SECOND, Bytes, Cpu, Duration, PositiveBandwidth, Share

_UNREACHABLE = TaintParts("node.kubernetes.io/unreachable", None, "NoExecute")
_CONTROLLER_LABELS = {"deployment": ("pod-template-hash",), "job": ("job-name", "batch.kubernetes.io/job-name")}


class Resources(Model):
    """Requests and limits. A limit without a request is also the request."""

    cpu_request: Cpu | None = None
    cpu_limit: Cpu | None = None
    memory_request: Bytes | None = None
    memory_limit: Bytes | None = None

    @model_validator(mode="after")
    def _requests_are_within_limits(self) -> Self:
        for resource in ("cpu", "memory"):
            request, limit = getattr(self, f"{resource}_request"), getattr(self, f"{resource}_limit")
            if request and limit and request > limit:
                raise ValueError(f"{resource}_request {request} is more than {resource}_limit {limit}")
        return self


class Container(Resources):
    """One of several containers in a pod. A task runs in the one that it names, or else in the first app container."""

    name: Name
    kind: Literal["app", "sidecar", "init"] = "app"
    memory_use: Bytes | None = Field(default=None, description="Its working set")


class Overhead(Model):
    """What a pod's sandbox takes besides its containers, as a RuntimeClass states it."""

    cpu: Cpu = Cpu(0)
    memory: Bytes = Bytes(0)


class Workload(Resources):
    """A pod template; its pods are NAME-0, NAME-1 and so on."""

    name: Name
    replicas: int = Field(default=1, ge=0, le=1_000_000)
    tasks: tuple[Task, ...] = Field(default=(), fail_fast=True)
    executors: tuple[Executor, ...] = ()
    locks: tuple[Lock, ...] = ()
    containers: tuple[Container, ...] = ()
    overhead: Overhead | None = Field(default=None, description="A request or limit on the workload includes it")
    pod_level: tuple[Literal["cpu", "memory"], ...] = Field(
        default=(), description="The resources whose figures on the workload are Kubernetes' pod-level ones"
    )
    memory_use: Bytes | None = Field(default=None, description="The working set of its first app container")
    origin: Origin | None = None
    observed: Observed | None = Field(default=None, description="Monitoring figures, for `rtsim calibrate`")

    # The kernel's knobs.
    cgroup: CgroupPath | None = Field(default=None, description="By default the kubelet's tree; / is a plain process")
    cpu_shares: int | None = Field(default=None, ge=2, le=262_144)
    shares_via_runtime: bool = Field(default=False, description="Whether `cpu_shares` is Docker's, not the kernel's")
    cpu_weight: int | None = Field(default=None, ge=1, le=10_000)
    cpu_quota: CpuQuota | None = None
    rt_quota: Budget | None = None
    reservation: Reservation | None = Field(default=None, description="Hierarchical CBS, on each CPU of the cpuset")
    cpuset: tuple[NonNegativeInt, ...] | None = Field(default=None, min_length=1)
    bandwidth: PositiveBandwidth | None = Field(default=None, description="A limit on what each pod sends")

    # Placement.
    namespace: str = "default"
    labels: Labels = Field(default_factory=dict)
    without_labels: tuple[str, ...] = Field(default=(), description="Default labels that its pods lack")
    daemon: bool = Field(default=False, description="One pod on each node that suits it, as a DaemonSet")
    node: Name | None = None
    node_selector: Labels = Field(default_factory=dict)
    node_affinity: tuple[NodeTerm, ...] = ()
    volume_affinity: tuple[NodeTerm, ...] = Field(default=(), description="Where its volumes are; any term suffices")
    pod_affinity: tuple[PodTerm, ...] = ()
    pod_anti_affinity: tuple[PodTerm, ...] = ()
    spread: tuple[TopologySpread, ...] = ()
    default_spread: Selector | None = Field(
        default=None, description="The pods that count if it has no `spread`; by default its own, unless a Job or a Pod"
    )
    tolerations: tuple[Toleration, ...] = ()
    devices: dict[str, PositiveInt] = Field(default_factory=dict)
    ephemeral_storage: Bytes | None = Field(default=None, description="Its request")
    host_ports: tuple[PortNumber | HostPort, ...] = ()
    disks: tuple[Disk, ...] = ()
    images: tuple[str, ...] = Field(default=(), description="One for each container")
    scheduling_gates: tuple[str, ...] = Field(default=(), description="Its pods stay pending while there is one")
    pod_priority: int = Field(default=0, ge=-(2**31), lt=2**31)
    preempts: bool = True
    zones: tuple[Name, ...] | Literal["all"] = Field(
        default=(), description="Runs `replicas` pods for each of these zones"
    )
    strict_zones: bool = Field(default=False, description="Whether a zone's pods must, or only prefer to, run in it")
    dependencies: tuple[Dependency, ...] | None = Field(
        default=None, description="By default, the workloads that it calls"
    )
    managed: bool = Field(
        default=True, description="If false, it runs on its `node` and the control plane cannot see it"
    )

    # Over time.
    controller: Literal["deployment", "statefulset", "job", "none"] = Field(
        default="deployment", description="What replaces and removes its pods; none is a bare Pod"
    )
    start: Duration = Duration(0)
    end: Duration | None = None
    startup: Duration = Field(default=Duration(0), description="From placement until the pod runs, except at time 0")
    termination_grace: Duration = Field(
        default=Duration(30 * SECOND), description="The longest that a leaving pod may serve"
    )
    pre_stop: Duration = Field(default=Duration(0), description="How long a leaving pod's preStop hook takes")
    evict_after: Duration | None = Field(
        default=Duration(300 * SECOND), description="How long a pod stays on a node that is not ready; null is for ever"
    )
    deschedulable: bool = True
    autoscale: Autoscale | None = None
    rollout: Rollout | None = None
    disruption_budget: DisruptionBudget | None = None
    standby: Standby | None = None
    metrics: tuple[PodMetric, ...] = ()

    # As a service.
    balancer: BalancerChoice | None = Field(
        default=None, description="Overrides the scenario's, for calls to this workload"
    )
    connections: PositiveInt = Field(default=1, description="From each caller, when balancing per connection")
    latency_weight: Share = Field(default=Share(0.5), description="Nearness against `metrics`, in ranking its replicas")

    @model_validator(mode="after")
    def _can_be_orchestrated(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError("end must come after start")
        if self.daemon and (unused := self.given("replicas", "zones", "autoscale", "standby")):
            raise ValueError(f"a daemon has one pod on each node, so remove {unused[0]}")
        if self.node and (unused := self.given("zones", "standby")):
            raise ValueError(f"{unused[0]} needs other nodes, so remove it or the pin to {self.node}")
        if self.has_stable_identity and self.rollout and self.rollout.max_surge not in (None, 0, "0%"):
            raise ValueError("a StatefulSet's or a daemon's pods are replaced in place, so remove max_surge")
        if self.strict_zones and not self.zones:
            raise ValueError("strict_zones needs zones")
        if not self.managed and not (self.node or self.daemon):
            raise ValueError("nothing places a workload that is not managed; give its node, or daemon: true")
        if not self.managed and (unused := self.given("autoscale", "disruption_budget", "pod_priority")):
            raise ValueError(f"{unused[0]} has no effect on a workload that is not managed; remove it")
        return self

    def executor_of(self, task: Task) -> Executor | None:
        return next((executor for executor in self.executors if executor.name == task.executor), None)

    def callbacks(self, executor: Executor) -> list[Task]:
        return [task for task in self.tasks if task.executor == executor.name]

    @property
    def threads(self) -> tuple[Task, ...]:
        """What the kernel schedules: the tasks that have threads of their own, and each executor as one more."""
        if not self.executors:
            return self.tasks
        shared = (executor.as_task(self.callbacks(executor)) for executor in self.executors)
        return (*(task for task in self.tasks if not task.executor), *shared)

    def thread_of(self, task: Task) -> Task:
        """The one of `threads` that runs its jobs."""
        return next(thread for thread in self.threads if thread.name == task.executor) if task.executor else task

    @property
    def devices_needed(self) -> list[str]:
        """Those that it requests, and those that its jobs use."""
        used = (burst.device for task in self.tasks for burst in task.all_bursts if burst.device)
        return list(dict.fromkeys((*self.devices, *used)))

    def parties(self, barrier: str) -> int:
        """How many of a pod's threads come to a barrier."""
        users = (task for task in self.tasks if any(burst.barrier == barrier for burst in task.all_bursts))
        return sum(task.count * task.workers for task in users)

    def thread_settings(self) -> Iterator[tuple[KeyPath, Task | Executor]]:
        """Whatever can state how threads are scheduled, with where it is stated."""
        yield from ((("tasks", index), task) for index, task in enumerate(self.tasks))
        yield from ((("executors", index), executor) for index, executor in enumerate(self.executors))

    def container_of(self, task: Task) -> str | None:
        """The one that it or its executor names, or else the first app container. None in a pod that lists none."""
        if not self.containers:
            return None
        named = (self.executor_of(task) or task).container
        return named or next((part.name for part in self.containers if part.kind == "app"), None)

    @property
    def pod_labels(self) -> dict[str, str]:
        """With `app` and the labels that its controller would add."""
        added = (
            ("controller-revision-hash",) if self.has_stable_identity else _CONTROLLER_LABELS.get(self.controller, ())
        )
        return {key: self.name for key in ("app", *added) if key not in self.without_labels} | self.labels

    @property
    def changed_since_import(self) -> set[str]:
        """Those of its placement and lifecycle keys that its manifest, if it has one, does not state so."""
        imported = self.origin.checksums if self.origin else {}
        return {key for key, _ in checksums(self).items() ^ imported.items()}

    @property
    def has_stable_identity(self) -> bool:
        """Whether a pod must end before its replacement starts, as a StatefulSet's or a DaemonSet's does."""
        return self.daemon or self.controller == "statefulset"

    @property
    def time_to_eviction(self) -> int | None:
        """How long its pods stay on a node that is not ready before they are replaced. None is for ever."""
        if self.daemon or not self.managed:
            return None
        if self.controller == "statefulset":  # Its pod is not replaced until the dead node confirms that it has ended.
            return self.evict_after if "evict_after" in self.model_fields_set else None
        matching = [parts for parts in map(TaintParts.parse, self.tolerations) if parts.tolerates(_UNREACHABLE)]
        if matching and not self.given("evict_after"):
            return min((parts.seconds * SECOND for parts in matching if parts.seconds is not None), default=None)
        return self.evict_after

    @property
    def serves(self) -> bool:
        return any(task.serves for task in self.tasks)

    @property
    def realtime(self) -> bool:
        return self.reservation is not None or any(task.realtime for task in self.threads)

    @property
    def callees(self) -> list[str]:
        """The workloads that its tasks call."""
        return list(dict.fromkeys(call.workload for task in self.tasks for call, _, _ in task.each_call()))
