"""Kubernetes' hard constraints, which hold under every policy. Each yields a reason and the nodes that it rules out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from rtsim.policies.pod_view import PodView
from rtsim.policies.table import Mask, NodeTable
from rtsim.policies.templates import Template
from rtsim.scenario.constraints import NodeTerm, TaintParts, TopologySpread

Rejections = Iterator[tuple[str, Mask]]
Filter = Callable[[PodView, NodeTable], Iterable[tuple[str, Mask]]]

_SHORTAGES = {"pods": "too many pods", "cpu": "too little CPU", "memory": "too little memory"}
_UNREACHABLE = TaintParts("node.kubernetes.io/unreachable", None, "NoSchedule")
_CORDONED = TaintParts("node.kubernetes.io/unschedulable", None, "NoSchedule")


def _only(nodes: NodeTable, names: Iterable[str]) -> Mask:
    mask = np.zeros(len(nodes), np.bool_)
    for name in names:
        mask[nodes.named[name].index] = True
    return mask


def _in_any(terms: Iterable[NodeTerm], nodes: NodeTable) -> Mask:
    allowed: Mask = np.logical_or.reduce([nodes.matching(term.match) for term in terms])
    return allowed


def selected_nodes(template: Template, nodes: NodeTable) -> Mask | None:
    """The nodes that its selector and required node affinity allow; None if it has neither."""
    if terms := [term for term in template.workload.node_affinity if not term.weight]:
        return _in_any(terms, nodes) & nodes.matching(template.selector)
    return nodes.matching(template.selector) if template.selector else None


def _taints(nodes: NodeTable) -> dict[str, Mask]:
    holders = defaultdict(list)
    for node in nodes:
        for taint in node.spec.taints:
            holders[taint].append(node.name)
    return {taint: _only(nodes, names) for taint, names in holders.items()}


def untolerated(template: Template, nodes: NodeTable) -> list[tuple[str, str | None, Mask]]:
    """Each taint that its tolerations leave, with its effect and its nodes."""
    if not (holders := nodes.cached(_taints, lambda: _taints(nodes))):
        return []

    def compute() -> list[tuple[str, str | None, Mask]]:
        parsed = [(text, TaintParts.parse(text), mask) for text, mask in holders.items()]
        return [(text, taint.effect, mask) for text, taint, mask in parsed if not _tolerates(template, taint)]

    return nodes.cached(("untolerated", template.tolerations), compute)


def _tolerates(template: Template, taint: TaintParts) -> bool:
    return any(toleration.tolerates(taint) for toleration in template.tolerations)


def suitability(pod: PodView, nodes: NodeTable) -> Iterable[tuple[str, Mask]]:
    """What depends on neither time nor other pods: pins, taints, selectors, and the CPUs that it names."""
    return _unsuited(pod, nodes) if pod.home else nodes.cached(pod.template, lambda: list(_unsuited(pod, nodes)))


def _unsuited(pod: PodView, nodes: NodeTable) -> Rejections:
    workload = pod.workload
    if pod.template.blocked and (pod.home or not workload.daemon):  # A daemon still wants a pod on each node.
        yield pod.template.blocked, nodes.zeros() == 0
    if pod.home:
        yield f"not {pod.home}", ~_only(nodes, [pod.home])
    if pin := workload.node:
        names = [pin] if pin in nodes.named else [node.name for node in nodes if node.spec.name == pin]
        yield f"not {pin}", ~_only(nodes, names)
    for taint, effect, holders in untolerated(pod.template, nodes) if workload.managed else ():
        # A pod that names its node passes the scheduler by, and the kubelet minds only NoExecute.
        if effect == "NoExecute" or (effect == "NoSchedule" and pin not in nodes.named):
            yield f"untolerated taint {taint}", holders
    if (selected := selected_nodes(pod.template, nodes)) is not None:
        yield "not selected by node_selector or node_affinity", ~selected
    if workload.volume_affinity:
        yield "its volumes are elsewhere", ~_in_any(workload.volume_affinity, nodes)
    if (least := pod.template.least_cpus) > 1:
        yield f"no CPU {least - 1}", nodes.cpus < least


def availability(pod: PodView, nodes: NodeTable) -> Rejections:
    yield "not added by the node autoscaler", nodes.absent
    yield "not ready", nodes.not_ready
    if not pod.home:
        yield "drained", nodes.cordoned
        yield "under memory pressure", nodes.under_memory_pressure


def fit(pod: PodView, nodes: NodeTable) -> Rejections:
    for resource, amount in pod.template.demands.items():
        if amount > nodes.least_free[resource]:
            reason = _SHORTAGES.get(resource) or f"no free {resource}"
            yield reason, nodes.requested[resource] + amount > nodes.capacity[resource]


def spread_nodes(template: Template, nodes: NodeTable, spread: TopologySpread, topologies: Iterable[str]) -> Mask:
    """The nodes that count for a spread. They must have the label of each of the `topologies`."""
    eligible = ~nodes.absent
    if spread.honor_node_affinity and (selected := selected_nodes(template, nodes)) is not None:
        eligible &= selected
    if spread.honor_taints:
        tainted = [holders for _, effect, holders in untolerated(template, nodes) if effect != "PreferNoSchedule"]
        states = {_UNREACHABLE: nodes.not_ready, _CORDONED: nodes.cordoned}
        for holders in (*tainted, *(mask for taint, mask in states.items() if not _tolerates(template, taint))):
            eligible &= ~holders
    for topology in topologies:
        eligible &= nodes.domains(topology)[0] > 0
    return eligible


def topology_spread(pod: PodView, nodes: NodeTable) -> Rejections:
    if not (spreads := nodes.terms[pod.template].spread):
        return
    required = [(spread, pods) for spread, pods in spreads if spread.required]
    for spread, pods in required:
        eligible = spread_nodes(pod.template, nodes, spread, (other.topology for other, _ in required))
        codes, _ = nodes.domains(spread.topology)
        yield f"no label {spread.topology}", codes == 0
        counts = nodes.in_domain(nodes.count(pods) * eligible, spread.topology)
        enough_domains = np.count_nonzero(np.bincount(codes[eligible])) >= spread.min_domains
        least = counts[eligible].min() if enough_domains else 0
        yield f"too uneven a spread over {spread.topology}", counts + (pod.template in pods) - least > spread.max_skew


def pod_affinity(pod: PodView, nodes: NodeTable) -> Rejections:
    terms = nodes.terms[pod.template]
    if terms.affinity:
        counts = [nodes.in_domain(nodes.count(term.pods), term.topology) for term in terms.affinity]
        first_of_its_kind = pod.template in terms.affinity[0].pods and not any(count.any() for count in counts)
        for term, count in zip(terms.affinity, counts, strict=True):
            yield "pod_affinity not met", (nodes.domains(term.topology)[0] if first_of_its_kind else count) == 0
    for term in terms.anti_affinity:
        yield "pod_anti_affinity not met", nodes.in_domain(nodes.count(term.pods), term.topology) > 0
    for pods in terms.same_node:
        yield "a same_node dependency is not there", nodes.count(pods) == 0
    if pod.partner and (taken := nodes.node_of(pod.partner)):
        yield f"holds {pod.partner}", _only(nodes, [taken.name])


HARD_FILTERS: tuple[Filter, ...] = (suitability, availability, fit, topology_spread, pod_affinity)


def ruled_out(filters: Iterable[Filter], pod: PodView, nodes: NodeTable) -> Mask:
    rejected = np.zeros(len(nodes), dtype=np.bool_)
    for check in filters:
        for _, mask in check(pod, nodes):
            rejected |= mask
    return rejected
