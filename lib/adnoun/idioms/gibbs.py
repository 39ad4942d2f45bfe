"""Collapsed Gibbs sweeps for LDA, advancing every chain at once (see `simd`)."""

from typing import NamedTuple

import numpy as np

from adnoun.core.compiled import kernel
from adnoun.idioms.simd import CHAINS, load, spread, store, uniform, where


class State(NamedTuple):
    """The chains' state with K senses. All arrays but `beta` are ``(rows, CHAINS)``."""

    senses: np.ndarray  # a row a token; negative where it is not assigned
    counts: np.ndarray  # row word * K + k
    totals: np.ndarray  # row k
    alpha: np.ndarray  # row k
    beta: np.ndarray  # one number a word
    beta_sum: float  # over the whole vocabulary, also words that these documents lack


@kernel
def sweep(
    tokens: np.ndarray, offsets: np.ndarray, state: State, random: np.ndarray, each_sense: tuple[int, ...]
) -> None:
    """Resample the sense of every token, in place; unassigned tokens are given one.

    `each_sense` is ``tuple(range(K))``. Its length is part of its type, so the loops over senses unroll.
    """
    size = len(each_sense)
    senses, counts, totals, alpha, beta, beta_sum = state
    local = np.empty((size, CHAINS), np.float32)
    cumulative = np.empty((size, CHAINS), np.float32)
    for document in range(len(offsets) - 1):
        start, end = offsets[document], offsets[document + 1]
        for k in range(size):
            held = spread(0)
            for i in range(start, end):
                held += load(senses, i) == k
            store(local, k, held)
        for i in range(start, end):
            row, prior, old = tokens[i] * size, spread(beta[tokens[i]]), load(senses, i)
            total = spread(0)
            for k in range(size):
                own = old == k
                in_sentence, in_all = load(local, k) - own, load(totals, k) - own
                of_word = load(counts, row + k) - own
                total += (in_sentence + load(alpha, k)) * (of_word + prior) / (in_all + beta_sum)
                store(cumulative, k, total)
            target = uniform(random) * total
            new, reached = spread(0), spread(1)
            for k in range(size):
                passed = load(cumulative, k) < target
                change = reached - (old == k) - passed
                store(local, k, load(local, k) + change)
                store(counts, row + k, load(counts, row + k) + change)
                store(totals, k, load(totals, k) + change)
                new, reached = new + passed, passed
            store(senses, i, new)


@kernel
def count_tables(
    offsets: np.ndarray, senses: np.ndarray, alpha: np.ndarray, random: np.ndarray
) -> np.ndarray:
    """Draw how many tables serve each sense in the Chinese restaurant franchise, as ``(K, CHAINS)``."""
    tables = np.zeros_like(alpha)
    seated = np.empty_like(alpha)
    for document in range(len(offsets) - 1):
        seated[:] = 0
        for i in range(offsets[document], offsets[document + 1]):
            sense, draw = load(senses, i), uniform(random)
            for k in range(len(alpha)):
                own, before, weight = sense == k, load(seated, k), load(alpha, k)
                joins = where(before, weight < draw * (weight + before), before)
                store(tables, k, load(tables, k) + own * (1 - joins))
                store(seated, k, before + own)
    return tables
