"""All the nodes as the scheduler knows them: a sequence of views, and the same facts as arrays by node."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from types import MappingProxyType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rtsim.analysis.routes import Routes
from rtsim.policies.pod_view import PodView
from rtsim.policies.score_cache import ScoreCache
from rtsim.policies.templates import SHARES_OF_A_LOCK, Template, device_resource, templates_of
from rtsim.policies.terms import PodTerms, Selection, resolve_terms
from rtsim.scenario import Node, Scenario
from rtsim.scenario.constraints import NODE_NAME, ZONE, Selector

Column = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Value = TypeVar("Value")

_MOST_COUNTS = 2048


@dataclass(frozen=True, eq=False, slots=True)
class NodeView:
    """One node, without the pod that is being placed."""

    name: str
    zone: str | None
    cpus: int
    speed: float
    labels: Mapping[str, str] = field(repr=False)
    spec: Node = field(repr=False)
    index: int = field(repr=False)
    table: "NodeTable" = field(repr=False)
    """All the nodes."""

    @property
    def pods(self) -> tuple[PodView, ...]:
        return self.table.pods_on(self.index)

    @property
    def cpu_requested(self) -> int:
        return int(self.table.requested["cpu"][self.index])

    @property
    def memory_requested(self) -> int:
        return int(self.table.requested["memory"][self.index])

    @property
    def rt_requested(self) -> float:
        return float(self.table.rt_requested[self.index])

    @property
    def cpu_free(self) -> int:
        return self.spec.allocatable_cpu - self.cpu_requested

    @property
    def memory_free(self) -> float:
        """Infinite where the node states no memory."""
        return float(self.table.capacity["memory"][self.index]) - self.memory_requested

    @property
    def rt_free(self) -> float:
        """Negative where more is asked for than the node's RT quota allows."""
        return float(self.table.rt_capacity[self.index]) - self.rt_requested

    @property
    def cpu_usage(self) -> float:
        """The measured share of its CPUs in use, averaged and late."""
        return float(self.table.cpu_usage[self.index])

    @property
    def memory_usage(self) -> float:
        return float(self.table.memory_usage[self.index])

    def latency_to(self, other: "NodeView") -> float:
        """One way, as last measured. Infinite where there is no route."""
        return float(self.table.latencies(self.index)[other.index])


def factorized(values: Iterable[Value]) -> tuple[Indices, list[Value]]:
    """Each value as an index into the distinct ones."""
    codes: dict[Value, int] = {}
    return np.array([codes.setdefault(value, len(codes)) for value in values], dtype=np.intp), list(codes)


def _zones_interleaved(labels: Mapping[str, Mapping[str, str]]) -> list[str]:
    zones = defaultdict(list)
    for name, of_node in labels.items():
        zones[of_node.get(ZONE)].append(name)
    return [name for names in zip_longest(*zones.values()) for name in names if name is not None]


def _capacities(node: Node, devices: Iterable[str]) -> dict[str, float]:
    sizes = {"memory": node.allocatable_memory, "ephemeral storage": node.ephemeral_storage}
    return (
        {"cpu": node.allocatable_cpu, "pods": node.max_pods}
        | {resource: np.inf if size is None else size for resource, size in sizes.items()}
        | {device_resource(device): node.devices.get(device, 0) * SHARES_OF_A_LOCK for device in devices}
    )


def _terms_of(scenario: Scenario) -> dict[Template, PodTerms]:
    return resolve_terms(scenario.derived(templates_of))


class NodeTable:
    """Only the scheduler changes it. Nodes are in kube-scheduler's order, which takes the zones in turn."""

    def __init__(self, scenario: Scenario, templates: Sequence[Template] | None = None) -> None:
        """By default it is for the scenario's own templates."""
        self.scenario = scenario
        self.terms = scenario.derived(_terms_of) if templates is None else resolve_terms(templates)
        templates, machines = list(self.terms), scenario.machines
        labels = {name: node.labels_of(name) for name, node in machines.items()}
        self.views = [
            NodeView(name, node.zone, node.cpus, node.speed, MappingProxyType(labels[name]), node, index, self)
            for index, name in enumerate(_zones_interleaved(labels))
            for node in [machines[name]]
        ]
        self.named = {view.name: view for view in self.views}

        resources = {"pods", "cpu", "memory", *(resource for template in templates for resource in template.demands)}
        devices = {device for template in templates for device in template.devices}
        offers = {id(node): _capacities(node, devices) for node in scenario.nodes}
        self.capacity = {
            resource: np.array([offers[id(view.spec)].get(resource, SHARES_OF_A_LOCK) for view in self.views], float)
            for resource in resources
        }
        self.requested = {resource: self.zeros() for resource in resources}
        self.least_free = {resource: float(column.min(initial=np.inf)) for resource, column in self.capacity.items()}
        """No node has ever had less free."""
        self.requested_at: defaultdict[tuple[int, str], Column] = defaultdict(self.zeros)
        """As `requested`, by pod priority and resource. It is empty if all pods have one priority."""
        self._has_priorities = len({template.workload.pod_priority for template in templates}) > 1
        self.scored = {"cpu": self.zeros(), "memory": self.zeros()}
        self.score_cache = ScoreCache()
        self.cpus = np.array([view.cpus for view in self.views], float)
        self.speed = np.array([view.speed for view in self.views], float)
        rt_shares = {id(node): node.rt_budget.share for node in scenario.nodes}
        self.rt_capacity = 1000 * self.cpus * np.array([rt_shares[id(view.spec)] for view in self.views], float)
        self.rt_requested = self.zeros()
        self.rt_reserved = self.zeros()
        """The part of `rt_requested` that is in reservations."""
        self.rt_by_priority: defaultdict[int, Column] = defaultdict(self.zeros)
        """The rest, by pod priority."""
        self.rt_quotas = self.zeros()
        """The pods' own RT quotas, in the kernel's fixed point."""
        self.reservation_changes = self.zeros()
        """Rises whenever a pod with a reservation comes or goes."""

        self.not_ready = self.zeros() > 0
        self.cordoned = self.zeros() > 0
        self.under_memory_pressure = self.zeros() > 0
        self.absent = self.zeros() > 0
        """The nodes that an autoscaler may add, and has not."""
        for entry in (node for node in scenario.nodes if node.autoscale):
            self.absent[[self.named[name].index for name in entry.names[entry.initial_count :]]] = True
        self.cpu_usage = self.zeros()
        self.memory_usage = self.zeros()
        self.degraded: list[PodView] = []
        self.measurements = 0
        """Rises whenever what is known of pods' health or nodes' readiness changes."""
        self.routes = Routes(scenario)

        self._scores: dict[PodView, float] = {}
        self._pods: list[dict[PodView, None]] = [{} for _ in self.views]
        self._placed: dict[Template, dict[PodView, int]] = {template: {} for template in templates}
        self._by_name: dict[str, NodeView] = {}
        self._counts: dict[tuple[Selection, str], Column] = {}
        self._counted_in: defaultdict[Template, list[tuple[Column, Indices]]] = defaultdict(list)
        self._domains: dict[str, tuple[Indices, list[str | None]]] = {}
        self._cache: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.views)

    def __iter__(self) -> Iterator[NodeView]:
        return iter(self.views)

    def __getitem__(self, index: int) -> NodeView:
        return self.views[index]

    def zeros(self) -> Column:
        return np.zeros(len(self.views))

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """For what does not change during a run."""
        if key not in self._cache:
            self._cache[key] = compute()
        value: Value = self._cache[key]
        return value

    def add(self, pod: PodView, node: NodeView) -> None:
        self._pods[node.index][pod] = None
        self._placed[pod.template][pod] = node.index
        self._by_name[pod.name] = node
        self._account(pod.template, node, 1)

    def remove(self, pod: PodView) -> NodeView:
        node = self._by_name.pop(pod.name)
        del self._pods[node.index][pod], self._placed[pod.template][pod]
        self._account(pod.template, node, -1)
        return node

    @contextmanager
    def without(self, pods: Sequence[PodView]) -> Iterator[None]:
        """For a dry run. Afterwards each node holds what it did, in the same order."""
        homes = [(pod, self._by_name[pod.name]) for pod in pods]
        orders = {node.index: self._pods[node.index].copy() for _, node in homes}
        for pod in pods:
            self.remove(pod)
        try:
            yield
        finally:
            for pod, node in homes:
                if pod.name not in self._by_name:
                    self.add(pod, node)
            for index, order in orders.items():
                self._pods[index] = order

    @contextmanager
    def imagining(
        self, *, present: Sequence[NodeView] = (), placed: Sequence[tuple[PodView, NodeView]] = ()
    ) -> Iterator[None]:
        """For a dry run with these absent nodes added, and these waiting pods placed."""
        indices = [node.index for node in present]
        self.absent[indices] = False
        for pod, node in placed:
            self.add(pod, node)
        try:
            yield
        finally:
            for pod, _ in placed:
                self.remove(pod)
            self.absent[indices] = True

    def _account(self, template: Template, node: NodeView, sign: int) -> None:
        index, priority = node.index, template.workload.pod_priority
        self.score_cache.note_change(index)
        for resource, amount in template.demands.items():
            self.requested[resource][index] = requested = self.requested[resource].item(index) + sign * amount
            if (free := self.capacity[resource].item(index) - requested) < self.least_free[resource]:
                self.least_free[resource] = free
            if self._has_priorities:
                self.requested_at[priority, resource][index] += sign * amount
        for resource, amount in template.scored_once_placed.items():
            self.scored[resource][index] += sign * amount
        for counts, codes in self._counted_in.get(template, ()):
            counts[codes.item(index)] += sign
        if template.takes_rt:
            self._account_rt(template, node, sign)

    def _account_rt(self, template: Template, node: NodeView, sign: int) -> None:
        index = node.index
        # Multiples of 2^-20 add and subtract exactly, so a pod that leaves again leaves no trace.
        reserved = sign * int(template.reserved_load.on(float(node.cpus), node.speed) * 2**20) / 2**20
        by_priority = sign * int(template.priority_load.on(float(node.cpus), node.speed) * 2**20) / 2**20
        if reserved:
            self.rt_requested[index] += reserved
            self.rt_reserved[index] += reserved
            self.reservation_changes[index] += 1
        if template.workload.rt_quota:
            self.rt_quotas[index] += sign * template.workload.rt_quota.bandwidth
        if by_priority:
            self.rt_requested[index] += by_priority
            self.rt_by_priority[template.workload.pod_priority][index] += by_priority

    def pods_on(self, index: int) -> tuple[PodView, ...]:
        return tuple(self._pods[index])

    def node_of(self, pod: str) -> NodeView | None:
        return self._by_name.get(pod)

    def any_placed(self, template: Template) -> bool:
        return bool(self._placed[template])

    def placed(self, templates: Selection) -> list[tuple[PodView, int]]:
        """Their pods, each with its node's index, in no fixed order."""
        return [entry for template in templates for entry in self._placed[template].items()]

    def report(self, scores: dict[PodView, float], degraded: list[PodView]) -> None:
        self._scores, self.degraded = scores, degraded
        self.measurements += 1

    def forget(self, pod: PodView) -> None:
        """What was measured of a pod says nothing of its replacement."""
        self._scores.pop(pod, None)
        if pod in self.degraded:
            self.degraded = [other for other in self.degraded if other is not pod]

    def set_ready(self, node: NodeView, ready: bool) -> None:
        self.not_ready[node.index] = not ready
        self.measurements += 1

    def metric_score(self, pod: PodView) -> float:
        """Its application metrics as last seen, from 0 to 100 against the best replica's."""
        return self._scores.get(pod, 100)

    def count(self, templates: Selection) -> Column:
        """How many of their pods each node holds."""
        return self.count_by_domain(templates, NODE_NAME)[1:]

    def count_by_domain(self, templates: Selection, label: str) -> Column:
        """How many of their pods are under each of the label's `domains`."""
        if (counts := self._counts.get((templates, label))) is None:
            if len(self._counts) == _MOST_COUNTS:
                self._counts.clear()
                self._counted_in.clear()
            codes, values = self.domains(label)
            taken = codes[[index for _, index in self.placed(templates)]]
            counts = self._counts[templates, label] = np.bincount(taken, minlength=len(values)).astype(np.float64)
            for template in templates:
                self._counted_in[template].append((counts, codes))
        return counts

    def domains(self, label: str) -> tuple[Indices, list[str | None]]:
        """Each node's value of a label, as an index into the values. Index 0 is a missing label."""
        if label not in self._domains:
            labels = (view.name if label == NODE_NAME else view.labels.get(label) for view in self.views)
            codes, values = factorized([None, *labels])
            self._domains[label] = codes[1:], values
        return self._domains[label]

    def in_domain(self, amounts: Column, label: str) -> Column:
        """For each node, the sum over the nodes with the same value of the label; 0 where it lacks the label."""
        codes, values = self.domains(label)
        if len(values) > len(codes):  # Each node has a value of its own.
            return amounts
        sums = np.bincount(codes, amounts, len(values)).astype(np.float64, copy=False)
        sums[0] = 0
        return sums[codes]

    def matching(self, selector: Selector) -> Mask:
        """The nodes whose labels pass."""

        def compute() -> Mask:
            passing: Mask = self.zeros() == 0
            for test in selector:
                codes, values = self.domains(test.key)
                passing &= np.array([test.holds(value) for value in values])[codes]
            return passing

        return self.cached(selector, compute)

    @cached_property
    def places(self) -> tuple[Indices, list[str | None]]:
        """Where each node joins the network, as an index into the places."""
        return factorized(self.routes.place_of(view.name, view.zone) for view in self.views)

    def latencies(self, index: int) -> Column:
        """One way, from one node to each, as last measured. Infinite where there is no route."""
        routes, (codes, names) = self.routes, self.places

        def compute() -> Column:
            latencies = [routes.latency(names[codes[index]], name) for name in names]
            return np.array([np.inf if latency is None else latency for latency in latencies])[codes]

        return self.cached((routes, codes[index]), compute)
