"""A word's senses: LDA over the sentences that hold it, with a fixed or an inferred number of topics."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from adnoun.idioms import gibbs, number_of_senses, simd
from adnoun.idioms.documents import Documents
from adnoun.idioms.simd import CHAINS


@dataclass(frozen=True)
class Priors:
    """The models' priors. `beta` has a pseudo-count for each word id; `gamma` is for κ and `delta` for ω.

    With a `concentration`, `number_of_senses` infers how many there are, up to `senses`.
    """

    senses: int
    alpha: float
    beta: np.ndarray
    concentration: float | None = None
    gamma: float = 1.0
    delta: float = 1.0

    def empty_state(self, words: np.ndarray, tokens: int) -> gibbs.State:
        """The state before any of `tokens` tokens, numbered as in the ids `words`, has a sense."""
        return gibbs.State(
            senses=np.full((tokens, CHAINS), -1, np.int8),
            counts=simd.zeros(len(words) * self.senses),
            totals=simd.zeros(self.senses),
            alpha=np.full((self.senses, CHAINS), self.alpha, np.float32),
            beta=self.beta[words].astype(np.float32),
            beta_sum=float(self.beta.sum()),
        )


class SenseCounts(NamedTuple):
    """How often each of the sorted ids `words` has each sense, as ``(words, K)``, and the senses' prior."""

    words: np.ndarray
    counts: np.ndarray
    alpha: np.ndarray

    def probabilities(self, words: np.ndarray, beta: np.ndarray) -> np.ndarray:
        """The posterior mean of φ at the ids `words`, as ``(words, K)``."""
        counts = np.zeros((len(beta), len(self.alpha)))
        counts[self.words] = self.counts
        return (counts[words] + beta[words, None]) / (self.counts.sum(0) + beta.sum())


@dataclass(frozen=True)
class SenseFit:
    """One chain's state: each token's `assigned` sense (negative for none), and the senses' prior."""

    documents: Documents
    assigned: np.ndarray
    alpha: np.ndarray

    @classmethod
    def of_chain(cls, documents: Documents, state: gibbs.State, chain: int) -> Self:
        return cls(documents, state.senses[:, chain].copy(), state.alpha[:, chain].copy())

    def by_word(self, without: np.ndarray | None = None) -> SenseCounts:
        """How often each word has each sense, leaving out the documents marked in `without`."""
        assigned = (
            self.assigned if without is None else np.where(without[self.documents.owners], -1, self.assigned)
        )
        counts = self._tally(self.documents.tokens, self.documents.tokens.max(initial=0) + 1, assigned)
        words = np.flatnonzero(counts.any(1))
        return SenseCounts(words, counts[words], self.alpha)

    def by_document(self) -> np.ndarray:
        """How many tokens of each document have each sense, as ``(documents, K)``."""
        return self._tally(self.documents.owners, len(self.documents), self.assigned)

    def _tally(self, rows: np.ndarray, size: int, assigned: np.ndarray) -> np.ndarray:
        cells = (rows * len(self.alpha) + assigned)[assigned >= 0]
        return np.bincount(cells, minlength=size * len(self.alpha)).reshape(size, len(self.alpha))


class SenseSampler:
    """LDA's chains on one set of documents. The first sweep assigns each token given those before it."""

    def __init__(self, documents: Documents, priors: Priors, rng: np.random.Generator) -> None:
        self._documents, self._priors, self._rng = documents, priors, rng
        words, self._local = documents.renumbered()
        self._state = priors.empty_state(words, len(documents.tokens))
        self._random = simd.random_state(rng)

    def run(self, sweeps: int, *, hold_alpha: bool = False) -> None:
        tokens, offsets = self._local.tokens, self._local.offsets
        each_sense = tuple(range(self._priors.senses))
        for _ in range(sweeps):
            gibbs.sweep(tokens, offsets, self._state, self._random, each_sense)
            if self._priors.concentration is not None and not hold_alpha:
                number_of_senses.resample_alpha(self._state, offsets, self._priors.concentration, self._rng)

    def merge_duplicates(self) -> None:
        if self._priors.concentration is not None:
            number_of_senses.merge_duplicates(self._state, self._local)

    def chains(self) -> list[SenseFit]:
        return [SenseFit.of_chain(self._documents, self._state, chain) for chain in range(CHAINS)]

    def likeliest_chain(self) -> SenseFit:
        """The chain in which the tokens, given their senses, are most probable."""
        state = self._state
        counts = state.counts.reshape(len(state.beta), len(state.alpha), CHAINS)
        evidence = [number_of_senses.log_evidence(counts[:, :, chain], state) for chain in range(CHAINS)]
        return SenseFit.of_chain(self._documents, state, int(np.argmax(evidence)))


def fit_senses(documents: Documents, priors: Priors, sweeps: int = 100, seed: int = 0) -> SenseFit:
    """The senses in the likeliest chain. Chains cannot be averaged: each numbers its senses differently."""
    sampler = SenseSampler(documents, priors, np.random.default_rng(seed))
    quarter = sweeps // 4
    # Until the senses differ, inferring their shares would only let the first to grow swallow the rest.
    sampler.run(2 * quarter, hold_alpha=True)
    sampler.merge_duplicates()
    sampler.run(quarter)
    sampler.merge_duplicates()
    sampler.run(sweeps - 3 * quarter)
    return sampler.likeliest_chain()
