"""The locks, conditions, barriers and devices that a pod's jobs can be blocked on."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from rtsim.engine.core.clock import Clock
from rtsim.engine.core.ids import ResourceId
from rtsim.engine.workload.conditions import Condition
from rtsim.engine.workload.devices import Device
from rtsim.engine.workload.job import Resource
from rtsim.engine.workload.locks import Mutex
from rtsim.scenario import Node, Workload


def resource_places(workload: Workload) -> dict[tuple[str, str], int]:
    """By kind and name, where each is in a pod's list."""
    return {named: place for place, named in enumerate(dict.fromkeys(_named_by(workload)))}


def _named_by(workload: Workload) -> Iterator[tuple[str, str]]:
    for burst in (burst for task in workload.tasks for burst in task.all_bursts):
        yield from (("lock", name) for name in burst.lock)
        yield from (("condition", name) for name in (burst.wait, burst.signal, burst.broadcast) if name)
        yield from ((kind, name) for kind, name in (("barrier", burst.barrier), ("device", burst.device)) if name)


class NodeDevices:
    """A pod that requests units of a device has them to itself. The node's other pods share those that are left."""

    def __init__(self, node: Node, clock: Clock) -> None:
        self._clock = clock
        self._shared = {name: Device(ResourceId("device", name), clock, units) for name, units in node.devices.items()}

    def claim(self, workload: Workload, undo: list[Callable[[], None]]) -> None:
        for name, units in workload.devices.items():
            if name in self._shared:
                self._shared[name].resize(-units)
                undo.append(partial(self._shared[name].resize, units))

    def device(self, workload: Workload, name: str) -> Device:
        if name in workload.devices or name not in self._shared:
            return Device(ResourceId("device", name, workload.name), self._clock, workload.devices.get(name, 0))
        return self._shared[name]


def resources_of(workload: Workload, places: Iterable[tuple[str, str]], devices: NodeDevices) -> tuple[Resource, ...]:
    locks = {lock.name: lock for lock in workload.locks}
    resources: list[Resource] = []
    for kind, name in places:
        id = ResourceId(kind, name, workload.name)
        if kind == "lock":
            resources.append(Mutex(id, locks[name].protocol == "inherit", locks[name].priority or 0))
        elif kind == "device":
            resources.append(devices.device(workload, name))
        else:
            resources.append(Condition(id, workload.parties(name) if kind == "barrier" else 0))
    return tuple(resources)
