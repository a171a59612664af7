"""The control plane of one run, and what a user's own SimPy processes can do with it."""

from collections import defaultdict
from typing import Any

import numpy as np
import simpy

from rtsim.cluster.changes import Changes
from rtsim.cluster.descheduler import Descheduler
from rtsim.cluster.eviction import EvictionManager
from rtsim.cluster.journal import Journal, and_others
from rtsim.cluster.monitor import Monitor
from rtsim.cluster.plane import DataPlane, Usage
from rtsim.cluster.pod import Pod, Process, now
from rtsim.cluster.pod_autoscaler import autoscale
from rtsim.cluster.records import ClusterRecord
from rtsim.cluster.replicas import ReplicaSet
from rtsim.cluster.rollouts import why_rollout_would_stall
from rtsim.cluster.scheduler import Scheduler
from rtsim.cluster.services import Service
from rtsim.formats.garbage_collection import gc_paused
from rtsim.policies import registry
from rtsim.policies.pod_view import PodView
from rtsim.policies.table import NodeTable, NodeView
from rtsim.scenario import Duration, Event, InputError, Scenario
from rtsim.scenario.checks.cluster import check_event
from rtsim.scenario.errors import suggest
from rtsim.scenario.events import LinkChange

Time = str | Duration


def cluster_rng(seed: int, replication: int) -> np.random.Generator:
    """The control plane's own random numbers."""
    return np.random.default_rng([seed, replication, *b"cluster"])


class Cluster:
    """Making one places and starts the pods of time 0. Times are nanoseconds, or text like "30s".

    Without `measured`, nothing that needs metrics runs. With `explained`, `scheduler.why_placed` is filled in.
    With `any_order`, chance orders the pods and breaks ties between nodes.
    """

    @gc_paused()
    def __init__(
        self,
        env: simpy.Environment,
        scenario: Scenario,
        plane: DataPlane,
        *,
        rng: np.random.Generator,
        placement: object = None,
        balancer: object = None,
        measured: bool = True,
        explained: bool = False,
        any_order: bool = False,
    ) -> None:
        self.env = env
        self._placement = registry.placement_for(scenario.placement if placement is None else placement)
        self.scenario = self._placement.prepare(scenario)
        placing, failing, self.rng = rng.spawn(3)
        self._journal = Journal(env)
        self.nodes = NodeTable(self.scenario)
        self.scheduler = Scheduler(env, plane, self.nodes, self._placement, self._journal, placing, any_order=any_order)
        self.scheduler.why_placed = {} if explained else None
        self._monitor = Monitor(self.scheduler, plane)
        self._descheduler = Descheduler(self.scheduler)
        self._changes = Changes(self.scheduler, self._monitor, plane, failing)
        self._journal.node_counts = {entry.name: [(0, entry.initial_count)] for entry in scenario.nodes}
        EvictionManager(self.scheduler)

        stated = scenario.balancer if "balancer" in scenario.model_fields_set else None
        self._balancer = next(
            b for b in (balancer, stated, self._placement.profile.balancer, "random") if b is not None
        )
        services = self._open_services(plane, overridden=balancer is not None)
        self._start_workloads()
        self._initial_placement = self.placement
        self._stalled_rollouts = {
            template.workload.name: reason
            for template, replicas in self.scheduler.sets.items()
            if (reason := why_rollout_would_stall(self.scheduler, replicas))
        }
        self._journal.begun = True
        self._changes.node_autoscaler.start(interruptions=measured)
        for event in scenario.events:
            env.process(self._changes.apply_when_due(event))
        if measured:
            self._start_controllers(services)

    @property
    def now(self) -> int:
        return now(self.env)

    @property
    def placement(self) -> dict[str, str]:
        """The node of each pod that has one."""
        return {name: pod.node.name for name, pod in self.scheduler.pods.items() if pod.node}

    @property
    def pending(self) -> dict[str, str]:
        """Why each pod that cannot run cannot. A standby that was used up or lost is not counted."""
        return self.scheduler.pending()

    def pods(self, workload: str | None = None) -> list[PodView]:
        return [pod.view for pod in self.scheduler.pods.values() if workload in (None, pod.view.workload.name)]

    def node_of(self, pod: str) -> NodeView | None:
        return self._pod(pod).node

    def usage(self, pod: str) -> Usage | None:
        """Its exact counters since it last started; None if it is not running."""
        state = self._pod(pod)
        return state.instance.usage() if state.instance and state.running_since is not None else None

    def wait(self, time: Time | int) -> simpy.Timeout:
        """An event to yield."""
        return self.env.timeout(time if type(time) is int else int(Duration.parse(time)))

    def fail(self, place: str, *, lasts: Time | None = None) -> None:
        self._apply(fail=place, lasts=lasts)

    def recover(self, place: str) -> None:
        self._checked(fail=place)
        for node in self._changes.nodes_called(place):
            self._changes.node_controller.recover(node)
        self.scheduler.schedule()

    def drain(self, place: str, *, lasts: Time | None = None) -> None:
        self._apply(drain=place, lasts=lasts)

    def scale(self, workload: str, replicas: int, *, lasts: Time | None = None) -> None:
        self._apply(scale=workload, replicas=replicas, lasts=lasts)

    def evict(self, pod_or_workload: str) -> None:
        self._apply(evict=pod_or_workload)

    def rollout(self, workload: str) -> None:
        self._apply(rollout=workload)

    def interrupt(self, place: str) -> None:
        self._apply(interrupt=place)

    def change_link(self, one: str, other: str, *, lasts: Time | None = None, **figures: Any) -> None:
        """`figures` are a new latency, bandwidth, jitter or loss."""
        self._apply(link=LinkChange(between=(one, other), **figures), lasts=lasts)

    def note(self, text: str) -> None:
        """Adds a line to the result's notes."""
        self._journal.note(text)

    def record(self) -> ClusterRecord:
        journal, kubelets = self._journal, self.scheduler.kubelets
        notes = [*self._descheduler.notes(), *journal.notes, *self._changes.node_controller.notes()]
        notes += [*self._changes.rollouts.notes(), *self.scheduler.notes()]
        notes += [note for _, own in self._placement.declared("notes") for note in own]
        # A loss that is made good before the first job only decides where the pods start.
        settled = not journal.entries or (
            not any(entry.time for entry in journal.entries)
            and bool(kubelets.down)
            and kubelets.down.isdisjoint(self.placement.values())
            and not self.scenario.has_changing_pods
        )
        return ClusterRecord(
            placement_policy=str(self._placement.profile),
            balancer=registry.name_of(self._balancer),
            placement=self.placement,
            pending=self.pending,
            initial_placement=self.placement if settled else self._initial_placement,
            workloads=dict(self.scheduler.workload_of),
            static=settled and not (kubelets.changed_priorities or kubelets.crashing),
            by_chance=journal.by_chance,
            log=list(journal.entries),
            outages=journal.outages(max(self.now, self.scenario.end)),
            notes=notes,
            oversized=[template.workload.name for template in journal.oversized],
            standbys=[name for name, pod in self.scheduler.pods.items() if pod.view.spare],
            stalled_rollouts=self._stalled_rollouts,
            ready_pods={name: list(counts) for name, counts in journal.ready_pods.items()},
            node_counts={name: list(counts) for name, counts in journal.node_counts.items()},
        )

    def _pod(self, name: str) -> Pod:
        if name not in self.scheduler.pods:
            raise InputError(f"there is no pod called {name!r}; {suggest(name, self.scheduler.pods)}")
        return self.scheduler.pods[name]

    def _checked(self, **change: Any) -> Event:
        event = Event(at=Duration(self.now), **change)
        check_event(event, self.scenario)
        return event

    def _apply(self, **change: Any) -> None:
        self._changes.apply(self._checked(**change))

    def _open_services(self, plane: DataPlane, *, overridden: bool) -> list[Service]:
        parts = defaultdict(list)
        for template, replicas in self.scheduler.sets.items():
            parts[template.workload.name].append(replicas)
        served = [workload for workload in self.scenario.workloads if workload.serves and workload.name in parts]
        registry.balancer_for(self._balancer)
        services = []
        for workload in served:
            balancer = registry.balancer_for(workload.balancer or self._balancer)
            services.append(Service(parts[workload.name], balancer, self.nodes, plane))
            self._journal.by_chance |= services[-1].profile.rule == "per-connection"
        if overridden and (own := [workload.name for workload in served if workload.balancer]):
            self.note(f"Calls to {and_others(own)} keep the workload's own balancer; set it to null to compare others.")
        return services

    def _start_workloads(self) -> None:
        """Workloads that start together are placed together, in order of priority."""
        turns: defaultdict[int, list[tuple[ReplicaSet, bool]]] = defaultdict(list)
        for template, replicas in self.scheduler.sets.items():
            turns[template.workload.start].append((replicas, True))
            if template.workload.end is not None:
                turns[template.workload.end].append((replicas, False))

        def turn(time: int) -> None:
            for replicas, active in turns.pop(time, ()):
                replicas.active = active
                self.scheduler.reconcile(replicas)
            self.scheduler.schedule()

        def later_turns() -> Process:
            for time in sorted(turns):
                yield self.env.timeout(time - self.now)
                turn(time)

        turn(0)
        if turns:
            self.env.process(later_turns())

    def _start_controllers(self, services: list[Service]) -> None:
        timers = self.scenario.control_plane
        first_metrics = timers.scrape_interval + timers.metrics_delay
        waits: dict[str, int] = dict(self._placement.declared("timer"))
        loops = []
        for template, replicas in self.scheduler.sets.items():
            if template.workload.autoscale:
                loops.append(autoscale(self.scheduler, self._monitor, replicas, template.workload.autoscale))
                waits["the autoscaler"] = first_metrics + -first_metrics % timers.autoscale_interval
        for service in services:
            if service.profile.weighted:
                loops.append(service.keep_fresh(self.env))
                if service.has_metrics:
                    waits["the balancer's refresh"] = first_metrics + -first_metrics % service.profile.refresh
        if self._placement.hooks("deschedule"):
            loops.append(self._descheduler.run())
            waits["the descheduler"] = self._placement.profile.deschedule_interval
        own_code = not self._placement.builtin
        if loops or own_code or self._placement.declared("reads_metrics") or self._monitor.watches_pods:
            for loop in (self._monitor.run(), *loops):
                self.env.process(loop)
        if late := [f"{what} ({Duration(time)})" for what, time in waits.items() if time >= self.scenario.end]:
            self.note(f"The run is too short for these timers, which never fire: {', '.join(late)}.")
