"""What the nodes do: start and stop the pods that they are given, and lose power."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import simpy

from rtsim.cluster.journal import Journal
from rtsim.cluster.plane import DataPlane, Instance, Launch
from rtsim.cluster.pod import Pod, Process, now
from rtsim.policies.pod_view import PodView
from rtsim.policies.table import NodeView
from rtsim.policies.templates import Template
from rtsim.scenario.units import MILLISECOND

Priorities = Mapping[str, Mapping[str, int]]

_DRAIN_CHECK = 100 * MILLISECOND


@dataclass(frozen=True, eq=False)
class _Terminating:
    """A deleted pod that has not ended yet."""

    view: PodView
    revision: int
    node: NodeView
    instance: Instance
    ended: simpy.Event


class Kubelets:
    def __init__(
        self, env: simpy.Environment, plane: DataPlane, journal: Journal, rankers: Sequence[Callable[..., Priorities]]
    ) -> None:
        self._env, self._plane, self._journal, self._rankers = env, plane, journal, rankers
        self._pods: defaultdict[str, dict[Pod, None]] = defaultdict(dict)
        self._terminating: defaultdict[NodeView | Template, list[_Terminating]] = defaultdict(list)
        self._change: simpy.Event | None = None
        self.down: set[str] = set()
        self.changed_priorities = False
        self.crashing: dict[Pod, str] = {}
        """The pods in a crash loop, each with the cause."""
        self.after_starts: list[Callable[[NodeView], None]] = []

    def pods_on(self, node: NodeView) -> list[Pod]:
        return list(self._pods[node.name])

    def has_terminating_pods(self, node: NodeView) -> bool:
        return bool(self._terminating[node])

    def next_change(self) -> simpy.Event:
        """Fires when any pod next starts, is taken from its node, or ends."""
        self._change = self._change or self._env.event()
        return self._change

    def give(self, pod: Pod, node: NodeView) -> None:
        pod.node = node
        self._pods[node.name][pod] = None

    def take(self, pod: Pod, *, graceful: bool = True) -> None:
        """A running pod first runs its preStop hook, and then answers the requests that it holds."""
        if pod.node is None:
            return
        self.withdraw(pod)
        workload = pod.view.workload
        ends_later = graceful and not pod.view.spare and self._env.now and (workload.serves or workload.pre_stop)
        if pod.instance and pod.running_since is not None and ends_later:
            leaving = _Terminating(pod.view, pod.revision, pod.node, pod.instance, self._env.event())
            self._terminating[pod.node].append(leaving)
            self._terminating[pod.view.template].append(leaving)
            self._env.process(self._terminate(leaving))
        elif pod.instance:
            pod.instance.stop()
        if pod.view.spare:
            self.expect(pod, False)
        del self._pods[pod.node.name][pod]
        self.crashing.pop(pod, None)
        pod.node = pod.instance = pod.running_since = None
        pod.interruptions += 1
        self._announce_change()

    def withdraw(self, pod: Pod) -> None:
        if pod.instance and pod.ready:
            pod.instance.withdraw()
            self._journal.was_withdrawn(pod)
        pod.ready = False

    def expect(self, pod: Pod, expected: bool) -> None:
        """Whether its tasks release jobs."""
        if expected and not pod.expected:
            self._plane.expect(pod.name, pod.view.workload, standby=pod.view.spare)
        elif pod.expected and not expected:
            self._plane.dismiss(pod.name)
        pod.expected = expected

    def start(self, pods: Iterable[Pod], *, warm: bool = False) -> None:
        """Each waits for the pods that must end first, and then for its start-up. At time 0 neither takes time."""
        at_once = []
        for pod in pods:
            if pod.node is None or not pod.view.runs or pod.node.name in self.down:
                continue
            cold = self._env.now and not warm
            waits = self._must_end_first(pod, pod.node) if cold else []
            if waits or (cold and pod.view.workload.startup):
                self._env.process(self._start_later(pod, pod.node, pod.interruptions, waits))
            else:
                at_once.append((pod, pod.node))
        self._launch(at_once)

    def oom_kill(self, pod: Pod, node: NodeView, reason: str) -> None:
        """The pod stays on its node, in a crash loop."""
        self.crashing[pod] = f"it is OOM-killed whenever it starts: {reason}"
        self._journal.log("OOM killed", pod.name, node.name, reason)
        self._journal.went_out(pod, "OOM killed")
        self._stop(pod)

    def power_off(self, node: NodeView) -> None:
        self.down.add(node.name)
        self._plane.crash(node.name)
        for pod in self._pods[node.name]:
            self._journal.went_out(pod, "failed")
            pod.running_since = None
            pod.interruptions += 1

    def power_on(self, node: NodeView) -> None:
        self.down.discard(node.name)
        for pod in self._pods[node.name]:
            self.crashing.pop(pod, None)
            self._stop(pod)
        self.start(self._pods[node.name])

    def _stop(self, pod: Pod) -> None:
        self.withdraw(pod)
        if pod.instance:
            pod.instance.stop()
        pod.instance = pod.running_since = None

    def _announce_change(self) -> None:
        change, self._change = self._change, None
        if change:
            change.succeed()

    def _must_end_first(self, pod: Pod, node: NodeView) -> list[simpy.Event]:
        """The scheduler forgets a deleted pod at once, so the wait for its room comes here."""
        workload, beside = pod.view.workload, self._terminating[node]
        recreates = workload.rollout is not None and workload.rollout.strategy == "recreate"
        first = [
            leaving
            for leaving in self._terminating[pod.view.template]
            if (recreates and leaving.revision < pod.revision)
            or (workload.has_stable_identity and leaving.view.name == pod.name)
        ]
        if beside and not self._has_room_beside(pod.view, node, [leaving.view for leaving in beside]):
            first += beside
        return [leaving.ended for leaving in first]

    @staticmethod
    def _has_room_beside(pod: PodView, node: NodeView, others: list[PodView]) -> bool:
        nodes, template = node.table, pod.template
        if template.takes_rt or node.spec.cpu_manager == "static" or nodes.terms[template].anti_affinity:
            return False
        return all(
            nodes.requested[resource][node.index] + sum(other.template.demands.get(resource, 0) for other in others)
            <= nodes.capacity[resource][node.index]
            for resource in template.demands
        )

    def _terminate(self, leaving: _Terminating) -> Process:
        workload, instance = leaving.view.workload, leaving.instance
        deadline = now(self._env) + workload.termination_grace
        pause = int(workload.pre_stop) or _DRAIN_CHECK
        while self._env.now < deadline:
            yield self._env.timeout(min(pause, deadline - now(self._env)))
            if leaving.node.name in self.down or not (workload.serves and instance.usage().waiting):
                break
            pause = _DRAIN_CHECK
        instance.stop()
        self._terminating[leaving.node].remove(leaving)
        self._terminating[leaving.view.template].remove(leaving)
        leaving.ended.succeed()
        self._announce_change()

    def _start_later(self, pod: Pod, node: NodeView, interruptions: int, waits: list[simpy.Event]) -> Process:
        yield self._env.all_of(waits)
        yield self._env.timeout(int(pod.view.workload.startup))
        if pod.interruptions == interruptions:
            self._launch([(pod, node)])

    def _launch(self, pods: Sequence[tuple[Pod, NodeView]]) -> None:
        nodes = dict.fromkeys(node for _, node in pods)
        for node in nodes if self._rankers else ():
            self._rank_priorities(node)
        for pod, node in pods:
            if reason := pod.view.template.why_oom_killed:
                self.oom_kill(pod, node, reason)
                continue
            self.expect(pod, True)
            launch = Launch(
                pod.name, pod.view.workload, node.name, pod.priorities, pod.view.template.zone, pod.view.spare
            )
            pod.instance = self._plane.start(launch)
            pod.running_since, pod.ready = now(self._env), not pod.view.spare
            self._journal.was_started(pod, node)
        for listener in self.after_starts:
            for node in nodes:
                listener(node)
        if pods:
            self._announce_change()

    def _rank_priorities(self, node: NodeView) -> None:
        ranked = {pod: tasks for ranker in self._rankers for pod, tasks in ranker(node).items()}
        for pod in self._pods[node.name]:
            priorities = ranked.get(pod.name, {})
            self.changed_priorities |= bool(priorities)
            if pod.instance and pod.running_since is not None:
                for task, priority in priorities.items():
                    if pod.priorities.get(task) != priority:
                        pod.instance.set_priority(task, priority)
            pod.priorities = priorities
