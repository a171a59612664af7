"""kube-scheduler's scores for requested CPU and memory.

Each formula takes the requests before and after the pod: as numbers for one node, or as arrays for all.
A resource that a node does not state is left out.
"""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rtsim.policies.pod_view import PodView
from rtsim.policies.table import Column, Indices, NodeTable
from rtsim.scenario.resources import RESOURCES

_Amount: TypeAlias = Any
"""A float, or a Column."""
_CpuAndMemory = tuple[_Amount, _Amount]


class _Allocatable(NamedTuple):
    """Of one node or of all, with the functions that suit a number or an array."""

    floor: Callable[[_Amount], _Amount]
    least: Callable[[_Amount, _Amount], _Amount]
    cpu: _Amount
    memory: _Amount
    cpu_divisor: _Amount
    memory_divisor: _Amount
    resources_stated: _Amount

    def mean_percent(self, cpu: _Amount, memory: _Amount) -> _Amount:
        total = self.floor(100 * cpu / self.cpu_divisor) + self.floor(100 * memory / self.memory_divisor)
        return self.floor(total / self.resources_stated)


_Formula = Callable[[_CpuAndMemory, _CpuAndMemory, _Allocatable], _Amount]


def _least_allocated(before: _CpuAndMemory, after: _CpuAndMemory, node: _Allocatable) -> _Amount:
    return node.mean_percent(node.cpu - after[0], node.memory - after[1])


def _most_allocated(before: _CpuAndMemory, after: _CpuAndMemory, node: _Allocatable) -> _Amount:
    return node.mean_percent(*after)


def _balance(before: _CpuAndMemory, after: _CpuAndMemory, node: _Allocatable) -> _Amount:
    """100 × (1 − the standard deviation of the two shares)."""
    gap = abs(after[0] / node.cpu_divisor - after[1] / node.memory_divisor)
    return node.floor(100 * (1 - gap * (node.resources_stated - 1) / 2))


def _change_in_balance(before: _CpuAndMemory, after: _CpuAndMemory, node: _Allocatable) -> _Amount:
    return 50 + node.floor((50 + _balance(before, after, node) - _balance(before, before, node)) / 2)


class LeastAllocated:
    """Prefers the node with the most left."""

    def score_all(self, pod: PodView, nodes: NodeTable, candidates: Indices) -> Column:
        return _scores(_least_allocated, nodes, nodes.scored, pod.template.scored)[candidates]


class MostAllocated:
    """Prefers the fullest node."""

    def score_all(self, pod: PodView, nodes: NodeTable, candidates: Indices) -> Column:
        return _scores(_most_allocated, nodes, nodes.scored, pod.template.scored)[candidates]


class BalancedAllocation:
    """Prefers the node whose shares of CPU and memory the pod brings closer. Up to 1.35 it was their closeness."""

    def __init__(self, by_change: bool = True) -> None:
        self._formula = _change_in_balance if by_change else _balance

    def score_all(self, pod: PodView, nodes: NodeTable, candidates: Indices) -> Column | None:
        if not (pod.cpu_request or pod.memory_request):
            return None
        return _scores(self._formula, nodes, nodes.requested, pod.template.demands)[candidates]


def _allocatable(nodes: NodeTable) -> tuple[_Allocatable, list[_Allocatable]]:
    amounts = np.nan_to_num([nodes.capacity[resource] for resource in RESOURCES], posinf=0)
    rows = np.array([*amounts, *np.maximum(amounts, 1), np.maximum(1, np.count_nonzero(amounts, axis=0))])
    return _Allocatable(np.floor, np.minimum, *rows), [_Allocatable(math.floor, min, *own) for own in rows.T.tolist()]


def _score(formula: _Formula, node: _Allocatable, held: _CpuAndMemory, size: _CpuAndMemory) -> Any:
    before = node.least(held[0], node.cpu), node.least(held[1], node.memory)
    after = node.least(held[0] + size[0], node.cpu), node.least(held[1] + size[1], node.memory)
    return formula(before, after, node)


# Like nodes, and the boots of one scenario, pass through the same few states.
_score_of_one_node = lru_cache(4096)(_score)


def _scores(formula: _Formula, nodes: NodeTable, held: Mapping[str, Column], demands: Mapping[str, int]) -> Column:
    """`held` is what each node's pods count as, and `demands` what the waiting pod does."""
    every_node, each_node = nodes.cached(_Allocatable, lambda: _allocatable(nodes))
    cpu, memory, size = held["cpu"], held["memory"], (demands.get("cpu", 0), demands.get("memory", 0))
    return nodes.score_cache.scores(
        (formula, size),
        lambda: _score(formula, every_node, (cpu, memory), size),
        lambda index: _score_of_one_node(formula, each_node[index], (cpu.item(index), memory.item(index)), size),
    )
