"""The k-nn and the progenitor as the code of Grewal and Xu (2020) has them. See docs/paper.md.

Both need more of the past than other models get, and `with_history` adds it where they are listed.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from adnoun.chaining.models import Model, Scores
from adnoun.chaining.models.block import Block
from adnoun.chaining.models.neighbours import log_votes
from adnoun.chaining.models.paper import Prototype
from adnoun.chaining.models.past import Past, PeriodIndex, centres
from adnoun.core.periods import Periods
from adnoun.counts.by_period import CountsByPeriod
from adnoun.settings.chaining import ChainingSettings
from adnoun.vectors.space import Vectors

PREFIX = "published-"
# Two spaces share their axes if words agree this well, as a share of what the best rotation would give.
_ALIGNED = 0.75


class PublishedNeighbours(Model):
    """Each of the noun's k nearest votes for every adjective that it has ever been seen with."""

    def __init__(self, k: int) -> None:
        self.name, self.k = f"{PREFIX}{k}-nn", k

    def score(self, fitted: None, block: Block, bandwidth: None) -> Scores:
        seen = block.past.sightings
        assert seen is not None
        return log_votes(block.neighbours(self.k), seen)


class PublishedProgenitor(Prototype):
    """The prototype model as it stood in one period: its members, its vectors and its bandwidth."""

    name = f"{PREFIX}progenitor"

    def fit(self, past: Past) -> tuple[Scores, Scores]:
        current, log_priors = super().fit(past)
        return current if past.frozen_prototypes is None else past.frozen_prototypes, log_priors


def published_model(name: str) -> Model:
    """The model of a name that starts with PREFIX."""
    if name == PublishedProgenitor.name:
        return PublishedProgenitor()
    return PublishedNeighbours(int(name.removeprefix(PREFIX).removesuffix("-nn")))


def frozen_period(settings: ChainingSettings, periods: Periods, with_vectors: Collection[int]) -> int | None:
    """The period whose prototypes the published progenitor keeps; None if that model is not listed."""
    if PublishedProgenitor.name not in settings.model_names:
        return None
    wanted = settings.progenitor_period
    if wanted is None:
        wanted = min(settings.first_scored or periods.starts[0], periods.starts[-1]) - periods.length
    return min((start for start in with_vectors if start >= wanted), default=None)


def with_history(
    past: Past,
    counts: CountsByPeriod,
    index: PeriodIndex,
    settings: ChainingSettings,
    frozen: tuple[int, Vectors] | None,
) -> Past:
    """`past` with what the listed published models need. `frozen` is an earlier period and its vectors."""
    if any(name.startswith(PREFIX) and name.endswith("-nn") for name in settings.model_names):
        seen = counts.sightings_so_far(past.period, "strict")
        past = replace(past, sightings=index.cut(seen).T.tocsr())
    if frozen is None:
        return past
    period, space = frozen
    rows = space.rows(counts.nouns)
    members = counts.members(period)[np.flatnonzero(rows >= 0)].T.tocsr()[index.adjectives]
    # As in their code, an adjective that had no member then has the origin for its prototype.
    prototypes = centres(space.matrix[rows[rows >= 0]], members.astype(np.float32))
    shared = space.rows(past.nouns)
    rotation = _rotation(space.matrix[shared[shared >= 0]], past.vectors[shared >= 0])
    return replace(past, frozen_prototypes=prototypes @ rotation)


def _rotation(then: NDArray[np.float32], now: NDArray[np.float32]) -> NDArray[np.float32]:
    """The matrix that takes the same nouns' earlier vectors to the axes of their present ones.

    HistWords' decades share their axes, and stay as they are. Spaces that were trained apart do not, and
    get the rotation that HistWords was aligned with (orthogonal Procrustes).
    """
    products = then.T.astype(np.float64) @ now
    left, agreements, right = np.linalg.svd(products, full_matrices=False)
    if then.shape == now.shape and np.trace(products) >= _ALIGNED * agreements.sum():
        return np.eye(now.shape[1], dtype=np.float32)
    return (left @ right).astype(np.float32)
