"""How the study hands out work: it shares a value and runs tasks on it, in this process or on Spark."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.evaluation.transition import Transition
from adnoun.chaining.models.block import BLOCK_SIZE

Task = Callable[[Any], Any]
RunTasks = Callable[[Sequence[Task]], list[Any]]
# Given a value to share, a way to call tasks on it, which returns their results in order.
Workers = Callable[[Any], AbstractContextManager[RunTasks]]


@contextmanager
def in_this_process(shared: Any) -> Iterator[RunTasks]:
    yield lambda tasks: [task(shared) for task in tasks]


class BlockWork(NamedTuple):
    """A call of `work(transition, rows)` for each block of `rows`, on the transition shared as `slot`."""

    slot: Hashable
    rows: NDArray[np.int64]
    work: Callable[[Transition, NDArray[np.int64]], Any]


def map_blocks(run: RunTasks, work_items: Sequence[BlockWork]) -> list[list[Any]]:
    """The results of each work item, block by block. Blocks do not depend on the number of workers."""
    groups = [
        [partial(_on_block, slot, rows[i : i + BLOCK_SIZE], work) for i in range(0, len(rows), BLOCK_SIZE)]
        for slot, rows, work in work_items
    ]
    tasks = [task for group in groups for task in group]
    results = iter(run(tasks) if tasks else ())
    return [list(islice(results, len(group))) for group in groups]


def _on_block(
    slot: Hashable, rows: NDArray[np.int64], work: Callable[..., Any], shared: Mapping[Hashable, Transition]
) -> Any:
    return work(shared[slot], rows)
