"""The five models of Grewal and Xu (2020): baseline, exemplar, prototype, progenitor and k-nn."""

import numpy as np

from adnoun.chaining.models import Model, Scores
from adnoun.chaining.models.attribution import EXEMPLAR_BANDWIDTH
from adnoun.chaining.models.block import Block
from adnoun.chaining.models.neighbours import log_votes
from adnoun.chaining.models.past import Past, centres
from adnoun.chaining.models.similarity import log_similarity_sums, prototype_scores


class Baseline(Model):
    name = "baseline"

    def score(self, fitted: None, block: Block, bandwidth: None) -> Scores:
        return np.tile(np.log(block.past.sizes, dtype=np.float32), (len(block), 1))


class Exemplar(Model):
    """Scores an adjective by the sum of the noun's similarities to its members."""

    name = "exemplar"
    bandwidth = EXEMPLAR_BANDWIDTH

    def score(self, fitted: None, block: Block, bandwidth: float) -> Scores:
        def sums() -> Scores:
            past = block.past
            weights = None if past.weights is None else past.weights.data
            return log_similarity_sums(block.tiles, past.members, bandwidth, weights)[: len(block)]

        # The ranker needs those of the default bandwidth too.
        return block.once(Exemplar, sums) if bandwidth == EXEMPLAR_BANDWIDTH else sums()


class Prototype(Model):
    name = "prototype"
    bandwidth = 0.02

    def fit(self, past: Past) -> tuple[Scores, Scores]:
        return past.prototypes, np.log(past.sizes, dtype=np.float32)

    def score(self, fitted: tuple[Scores, Scores], block: Block, bandwidth: float) -> Scores:
        means, log_priors = fitted
        distances = block.once(id(means), lambda: block.distances_to(means))
        return prototype_scores(distances, np.float32(1 / bandwidth), log_priors)


class Progenitor(Prototype):
    name = "progenitor"

    def fit(self, past: Past) -> tuple[Scores, Scores]:
        log_priors = np.where(np.diff(past.founders.indptr) > 0, np.log(past.sizes), -np.inf)
        means = centres(past.vectors, past.founders)
        if np.array_equal(means, past.prototypes):  # as in the founding period: both then share distances
            means = past.prototypes
        return means, log_priors.astype(np.float32)


class Neighbours(Model):
    """Scores an adjective by its members among the noun's k nearest. With no k given, k is learned."""

    whole = True

    def __init__(self, k: int | None = None) -> None:
        self.name, self.k = f"{k or 'k'}-nn", k
        self.bandwidth = None if k else 10

    def score(self, fitted: None, block: Block, bandwidth: float) -> Scores:
        neighbours = block.neighbours(self.k or int(bandwidth))
        return log_votes(neighbours, block.past.by_noun, block.past.weights_by_noun)
