"""A node runs out of memory: the kubelet evicts pods, and the kernel kills those that the kubelet must leave."""

from rtsim.cluster.pod import Pod, Process
from rtsim.cluster.scheduler import Scheduler
from rtsim.policies.table import NodeView
from rtsim.scenario.orchestration import SYSTEM_PRIORITIES
from rtsim.scenario.units import SECOND, Bytes

_PRESSURE_LASTS = 300 * SECOND


def _may_evict(pod: Pod) -> bool:
    workload = pod.view.workload
    return workload.managed and not workload.daemon and pod.view.priority < min(SYSTEM_PRIORITIES.values())


class EvictionManager:
    """Use is constant, so a node can only come under pressure when a pod starts on it."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler, self._nodes = scheduler, scheduler.nodes
        if any(replicas.unrequested_memory > 0 for replicas in scheduler.sets.values()):
            scheduler.kubelets.after_starts.append(self._check)

    def _use(self, pod: Pod) -> int:
        return pod.view.template.memory_use

    def _running(self, node: NodeView) -> list[Pod]:
        return [pod for pod in self._scheduler.kubelets.pods_on(node) if pod.running_since is not None]

    def _excess(self, node: NodeView) -> int:
        """Managed pods must fit in the allocatable memory, and all pods in the whole."""
        if node.spec.memory is None:
            return 0
        pods = self._running(node)
        managed = sum(self._use(pod) for pod in pods if pod.view.workload.managed)
        return max(managed - (node.spec.allocatable_memory or 0), sum(map(self._use, pods)) - node.spec.memory)

    def _check(self, node: NodeView) -> None:
        if self._excess(node) > 0:
            self._scheduler.env.process(self._relieve(node))

    def _rank(self, pod: Pod) -> tuple[bool, int, int]:
        over_request = self._use(pod) - pod.view.memory_request
        return over_request <= 0, pod.view.priority, -over_request

    def _relieve(self, node: NodeView) -> Process:
        if (excess := self._excess(node)) <= 0:
            return
        self._nodes.under_memory_pressure[node.index] = True
        self._scheduler.journal.log("memory pressure", node.name, node.name, f"{Bytes(excess)} too much")
        for pod in sorted(filter(_may_evict, self._running(node)), key=self._rank):
            if self._excess(node) > 0:
                self._scheduler.evict(pod, "its node ran out of memory", graceful=False)
                self._scheduler.journal.note(f"{node.name} ran out of memory, and evicted {pod.name}.")
        while self._excess(node) > 0:
            largest = max(self._running(node), key=self._use)
            self._scheduler.kubelets.oom_kill(largest, node, f"{node.name} has too little memory")
        self._scheduler.schedule()
        yield self._scheduler.env.timeout(_PRESSURE_LASTS)
        self._nodes.under_memory_pressure[node.index] = False
        self._scheduler.schedule()
