"""Gathering items into groups of a bounded size, to limit memory or the number of tasks."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def in_groups(items: Iterable[T], size_of: Callable[[T], float], enough: float) -> Iterator[list[T]]:
    """The items in order, in groups that each end as soon as their sizes add up to `enough`."""
    group, size = list[T](), 0.0
    for item in items:
        group.append(item)
        if (size := size + size_of(item)) >= enough:
            yield group
            group, size = [], 0
    if group:
        yield group
