"""What a chaining model is, and the paper's five."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from adnoun.chaining.block import Block
from adnoun.chaining.past import Past
from adnoun.chaining.shares import EXEMPLAR_BANDWIDTH
from adnoun.chaining.similarity import count_memberships, log_similarity_sums

Scores = NDArray[np.floating]


class Model:
    """A chaining model. Subclass it, and list an instance or "module:Name" in `chaining.models`.

    >>> class Nearest(Model):
    ...     name = "nearest"
    ...     bandwidth = 0.1
    ...
    ...     def score(self, fitted, block, bandwidth):
    ...         members = block.past.members
    ...         distances = block.distances[:, members.indices]
    ...         nearest = np.minimum.reduceat(distances, members.indptr[:-1], axis=1)
    ...         return np.log(block.past.sizes) - nearest / bandwidth
    """

    name: str
    #: Where the search for a bandwidth starts. None if the model has none.
    bandwidth: float | None = None
    #: Whether the bandwidth is a whole number, like k.
    whole = False
    #: Whether its scores, once it has a setting, are log probabilities to be stored as they are.
    calibrated = False

    def fit(self, past: Past) -> Any:
        """Whatever `score` needs that is worked out once a period: arrays, or containers of them."""
        return None

    def score(self, fitted: Any, block: Block, bandwidth: Any) -> Scores:
        """log(likelihood × prior), as the block's nouns × `block.past.adjectives`; -inf for a score of 0.

        Any constant may be added to a noun's row. Pairs that are not eligible are dropped afterwards.
        """
        raise NotImplementedError


class Baseline(Model):
    name = "baseline"

    def score(self, fitted: None, block: Block, bandwidth: None) -> Scores:
        return np.tile(np.log(block.past.sizes, dtype=np.float32), (len(block), 1))


class Exemplar(Model):
    """The mean similarity to an adjective's members times their number: the sum."""

    name = "exemplar"
    bandwidth = EXEMPLAR_BANDWIDTH

    def score(self, fitted: None, block: Block, bandwidth: float) -> Scores:
        return log_similarity_sums(block.tiles, block.past.members, bandwidth)[: len(block)]


class Prototype(Model):
    name = "prototype"
    bandwidth = 0.02

    def fit(self, past: Past) -> tuple[Scores, Scores]:
        return centres(past.vectors, past.members), np.log(past.sizes, dtype=np.float32)

    def score(self, fitted: tuple[Scores, Scores], block: Block, bandwidth: float) -> Scores:
        means, log_priors = fitted
        scores = block.once(id(means), lambda: block.distances_to(means)) * np.float32(-1 / bandwidth)
        scores += log_priors
        return scores


class Progenitor(Prototype):
    name = "progenitor"

    def fit(self, past: Past) -> tuple[Scores, Scores]:
        log_priors = np.where(np.diff(past.founders.indptr) > 0, np.log(past.sizes), -np.inf)
        return centres(past.vectors, past.founders), log_priors.astype(np.float32)


class Neighbours(Model):
    """How many of a noun's k nearest are members. Without a k, it is learned like a bandwidth."""

    whole = True

    def __init__(self, k: int | None = None) -> None:
        self.name, self.k = f"{k or 'k'}-nn", k
        self.bandwidth = None if k else 10

    def score(self, fitted: None, block: Block, bandwidth: float) -> Scores:
        known = block.past.by_noun
        neighbours = block.neighbours(self.k or int(bandwidth))
        votes = count_memberships(neighbours, known.indptr, known.indices, known.shape[1])
        with np.errstate(divide="ignore"):
            return np.log(votes, out=votes)


def centres(vectors: NDArray[np.float32], members: csr_array) -> NDArray[np.float32]:
    """The mean vector of each adjective's members; zeros if it has none."""
    return (members.sign() @ vectors) / np.maximum(np.diff(members.indptr), 1).astype(np.float32)[:, None]
