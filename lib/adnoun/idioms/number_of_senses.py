"""Inferring the number of senses: a hierarchical Dirichlet process (Teh et al. 2006) in its weak limit.

K is then only a ceiling. A sentence's prior keeps its total, and its shares, which all sentences have in
common, are Dirichlet(concentration / K): a sense that the data do not need loses its share and empties.
"""

from itertools import combinations

import numpy as np
from scipy.special import betaln, gammaln

from adnoun.idioms import gibbs, simd
from adnoun.idioms.documents import Documents

_SMALLEST_ALPHA = 1e-9


def resample_alpha(
    state: gibbs.State, offsets: np.ndarray, concentration: float, rng: np.random.Generator
) -> None:
    """Redraw the senses' shares of the prior from their conditional distribution, in place."""
    tables = gibbs.count_tables(offsets, state.senses, state.alpha, simd.random_state(rng))
    weights = rng.standard_gamma(tables + np.float64(concentration / len(tables))) + 1e-300
    state.alpha[:] = np.maximum(state.alpha.sum(0) * weights / weights.sum(0), _SMALLEST_ALPHA)


def merge_duplicates(state: gibbs.State, documents: Documents) -> None:
    """Join two senses, in place, wherever one explains their sentences better than two.

    Moving a token at a time, a chain takes thousands of sweeps to notice that it holds one sense twice. This
    is no Gibbs step, so it belongs in burn-in.
    """
    owners = documents.owners
    for chain in range(simd.CHAINS):
        senses, totals, alpha = state.senses[:, chain], state.totals[:, chain], state.alpha[:, chain]
        by_word = state.counts.reshape(-1, len(alpha), simd.CHAINS)[:, :, chain].T
        places = {k: np.flatnonzero(senses == k) for k in np.flatnonzero(totals)}
        for kept, other in combinations(list(places), 2):
            if other not in places or kept not in places:
                continue
            both = np.concatenate([places[kept], places[other]])
            if not _are_distinct(state, documents.tokens[both], owners[both], senses[both] == other):
                senses[places.pop(other)], places[kept] = kept, both
                for table in (by_word, totals, alpha):
                    table[kept] += table[other]
                    table[other] = 0
                alpha[other] = _SMALLEST_ALPHA


def _are_distinct(state: gibbs.State, tokens: np.ndarray, owners: np.ndarray, is_second: np.ndarray) -> bool:
    """Whether the tokens are likelier as two senses than as one, each sentence going with its majority.

    Sentences move whole because single tokens can always be sorted into two heaps that look different.
    """
    lengths = np.bincount(owners)
    goes_second = 2 * np.bincount(owners, is_second) > lengths
    seconds = goes_second.sum()
    division = betaln(seconds + 1, np.count_nonzero(lengths) - seconds + 1)
    counts = np.bincount(2 * tokens + goes_second[owners], minlength=2 * len(state.beta)).reshape(-1, 2)
    return bool(division + log_evidence(counts, state) > log_evidence(counts.sum(1, keepdims=True), state))


def log_evidence(counts: np.ndarray, state: gibbs.State) -> float:
    """The probability of tokens with these ``(words, senses)`` counts, with each φ integrated out."""
    words, senses = np.nonzero(counts)
    prior = state.beta[words].astype(np.float64)
    normalisers = gammaln(state.beta_sum + counts.sum(0, dtype=np.float64)) - gammaln(state.beta_sum)
    return float((gammaln(prior + counts[words, senses]) - gammaln(prior)).sum() - normalisers.sum())
