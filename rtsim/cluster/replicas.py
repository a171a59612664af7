"""The pods that should exist for one template."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import count, islice

import numpy as np

from rtsim.cluster.pod import Pod
from rtsim.policies.filters import ruled_out, suitability
from rtsim.policies.pod_view import PodView
from rtsim.policies.preemption import budget_id
from rtsim.policies.table import NodeTable, NodeView
from rtsim.policies.templates import Template
from rtsim.scenario.orchestration import Rollout
from rtsim.scenario.units import SECOND

# The pods of time 0 have been running for long before it.
_AGE_AT_START = 86_400 * SECOND


@dataclass(eq=False)
class ReplicaSet:
    """It stands for a Deployment's old and new ReplicaSets together, and for any other controller."""

    template: Template
    wanted: int
    active: bool = False
    """Whether it is between the workload's `start` and `end`."""
    pods: dict[int, Pod] = field(default_factory=dict)
    """By ordinal. Standbys are not among them."""
    homes: list[NodeView] = field(default_factory=list)
    """The nodes of a daemon, by ordinal, whether or not a node autoscaler has added them."""
    revision: int = 0
    sharing_budget: list["ReplicaSet"] = field(default_factory=list, repr=False)
    """Itself, and the others under the same disruption budget."""

    @classmethod
    def of(cls, template: Template, nodes: NodeTable) -> "ReplicaSet":
        workload = template.workload
        if workload.daemon:
            unsuited = ruled_out([suitability], PodView.of(template, 0), nodes)
            views = (nodes.named[name] for name in nodes.scenario.machines)
            daemon = cls(template, 0, homes=[node for node in views if not unsuited[node.index]])
            daemon.wanted = len(daemon.present_homes())
            return daemon
        if bounds := workload.autoscale:
            return cls(
                template, workload.replicas and min(max(workload.replicas, bounds.min_replicas), bounds.max_replicas)
            )
        return cls(template, workload.replicas)

    @property
    def target(self) -> int:
        return self.wanted * self.active

    @property
    def unrequested_memory(self) -> int:
        """How much more each pod uses than the scheduler counts for it."""
        return self.template.memory_use - self.template.demands.get("memory", 0) * self.template.workload.managed

    def present_homes(self) -> list[int]:
        return [ordinal for ordinal, node in enumerate(self.homes) if not node.table.absent[node.index]]

    def outdated(self) -> list[Pod]:
        return [pod for pod in self.pods.values() if pod.revision != self.revision]

    def rollout_limits(self) -> tuple[int, int]:
        """The surge, and the pods that may be unavailable."""
        workload = self.template.workload
        return (workload.rollout or Rollout()).limits(self.target, one_by_one=workload.has_stable_identity)

    def add_missing(self, time: int) -> list[Pod]:
        """During a rollout, new pods are added beside the old ones as far as the surge allows."""
        outdated = len(self.outdated()) if self.revision else 0
        surge = min(outdated, self.rollout_limits()[0]) if outdated else 0
        candidates = self.present_homes() if self.homes else count()
        free = (ordinal for ordinal in candidates if ordinal not in self.pods)
        ordinals = list(islice(free, max(0, self.target + surge - len(self.pods))))
        for ordinal in ordinals:
            view = PodView.of(self.template, ordinal, home=self.homes[ordinal].name if self.homes else None)
            self.pods[ordinal] = Pod(view, created=time, revision=self.revision)
        return [self.pods[ordinal] for ordinal in ordinals]

    def surplus(self, time: int, rng: np.random.Generator) -> tuple[list[Pod], bool]:
        """The pods that are too many, and whether chance chose them."""
        if self.homes and self.active:
            present = set(self.present_homes())
            return [pod for ordinal, pod in self.pods.items() if ordinal not in present], False
        outdated = self.outdated() if self.revision else []
        current = [pod for pod in self.pods.values() if pod.revision == self.revision]
        over_surge = len(self.pods) - self.target - (self.rollout_limits()[0] if outdated else 0)
        doomed, by_chance = self.first_to_go(current, len(current) - self.target, time, rng)
        old, old_by_chance = self.first_to_go(outdated, over_surge - len(doomed), time, rng)
        return doomed + old, by_chance or old_by_chance

    def first_to_go(
        self, candidates: Iterable[Pod], number: int, time: int, rng: np.random.Generator
    ) -> tuple[list[Pod], bool]:
        """So many pods in the controller's order, and whether a tie between nodes was settled by chance."""
        if number <= 0:
            return [], False
        pods = sorted(candidates, key=lambda pod: -pod.view.ordinal)
        if number >= len(pods) or self.template.workload.has_stable_identity:
            return pods[:number], False
        crowding = Counter(pod.node for pod in self.pods.values())

        def age(since: int | None) -> int:
            """Kubernetes compares ages by their logarithms."""
            return 0 if since is None else (time - since + (0 if since else _AGE_AT_START)).bit_length()

        def rank(pod: Pod) -> tuple[int, ...]:
            ready_for = age(pod.running_since) if pod.ready else 0
            return pod.node is not None, pod.ready, -crowding[pod.node], ready_for, age(pod.created)

        pods.sort(key=rank)
        tied = [pod for pod in pods if rank(pod) == rank(pods[number - 1])]
        before = pods.index(tied[0])
        if before + len(tied) == number or len({pod.node for pod in tied}) == 1:
            return pods[:number], False
        # The pods' UIDs decide, and those are random.
        return pods[:before] + [tied[index] for index in rng.permutation(len(tied))[: number - before]], True

    def disruptions_allowed(self) -> int | None:
        """None without a budget."""
        budget = self.template.workload.disruption_budget
        if budget is None:
            return None
        active = [replicas for replicas in self.sharing_budget if replicas.active]
        ready = sum(pod.ready for replicas in active for pod in replicas.pods.values())
        return budget.allowed(sum(replicas.wanted for replicas in active), ready)


def replica_sets(nodes: NodeTable) -> dict[Template, ReplicaSet]:
    sets = {template: ReplicaSet.of(template, nodes) for template in nodes.terms}
    budgets: defaultdict[Hashable, list[ReplicaSet]] = defaultdict(list)
    for template, replicas in sets.items():
        replicas.sharing_budget = budgets[budget_id(template)]
        replicas.sharing_budget.append(replicas)
    return sets
