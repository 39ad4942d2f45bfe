"""One sweep of Compositional LDA over a phrase's sentences, in every chain at once (see `simd`).

A token's sense belongs to one side of λ, so λ and the senses move as one block. The sentence is taken out of
all counts and put back token by token on both sides: on its present side with the senses it has, on the other
with senses drawn from the running predictive distribution. On each side the product of the predictive
normalisers is an importance weight, and choosing λ in proportion to prior times weight leaves the exact
posterior invariant (conditional importance sampling). An ordinary Gibbs pass follows, and the losing side is
taken out again.
"""

from typing import Any, NamedTuple

import numpy as np

from adnoun.core.compiled import kernel
from adnoun.idioms.gibbs import State
from adnoun.idioms.simd import CHAINS, load, split, spread, store, uniform, where


class LiteralState(NamedTuple):
    """The literal side. Its 2K senses are the first word's and then the second's."""

    senses: np.ndarray  # a row a token; negative where the sentence is not literal
    probabilities: np.ndarray  # the fixed φ, as (words, 2K), the same in every chain
    alpha: np.ndarray  # 2K numbers
    picks: np.ndarray  # a row for each of the two words: the tokens that chose it
    delta: float


@kernel(inline="always")
def _choose(cumulative: np.ndarray, size: int, draw: Any) -> Any:
    target, chosen = draw * load(cumulative, size - 1), spread(0)
    for k in range(size - 1):
        chosen += load(cumulative, k) < target
    return chosen


@kernel(inline="always")
def _count_part(picks: np.ndarray, local: np.ndarray, size: int, sense: Any, change: Any) -> None:
    for part in range(2):
        picked = spread(0)
        for k in range(part * size, (part + 1) * size):
            step = (sense == k) * change
            store(local, k, load(local, k) + step)
            picked += step
        store(picks, part, load(picks, part) + picked)
        store(local, 2 * size + part, load(local, 2 * size + part) + picked)


@kernel(inline="always")
def _count_own(
    counts: np.ndarray, totals: np.ndarray, local: np.ndarray, size: int, word: int, sense: Any, change: Any
) -> None:
    for k in range(size):
        step = (sense == k) * change
        store(local, k, load(local, k) + step)
        store(counts, word * size + k, load(counts, word * size + k) + step)
        store(totals, k, load(totals, k) + step)


@kernel
def sweep_phrase(
    tokens: np.ndarray,
    offsets: np.ndarray,
    literal: np.ndarray,
    parts: LiteralState,
    own: State,
    gamma: float,
    random: np.ndarray,
    chance: np.ndarray,
    each_sense: tuple[int, ...],
) -> None:
    """Resample `literal` (0 or 1, a row a sentence) and all senses, in place. `chance` receives P(λ = 1)."""
    size = len(each_sense)
    part_senses, phi, part_alpha, picks, delta = parts
    own_senses, counts, totals, own_alpha, beta, beta_sum = own
    in_parts = np.empty((2 * size + 2, CHAINS), np.float32)  # the last two rows are each word's total
    in_own = np.empty((size, CHAINS), np.float32)
    cumulative = np.empty((2 * size, CHAINS), np.float32)
    part_mass = part_alpha[:size].sum(), part_alpha[size:].sum()
    own_mass, others_literal = spread(0), spread(0)
    for k in range(size):
        own_mass += load(own_alpha, k)
    for sentence in range(len(literal)):
        others_literal += load(literal, sentence)

    for sentence in range(len(literal)):
        start, end = offsets[sentence], offsets[sentence + 1]
        others_literal = others_literal - load(literal, sentence)
        for i in range(start, end):
            _count_part(picks, in_parts, size, load(part_senses, i), -1)
            _count_own(counts, totals, in_own, size, tokens[i], load(own_senses, i), -1)
        in_parts[:] = 0
        in_own[:] = 0
        odds, doublings = split((others_literal + gamma) / (len(literal) - 1 - others_literal + gamma))
        for refining in range(2):
            for i in range(start, end):
                word, part_sense, own_sense = tokens[i], load(part_senses, i), load(own_senses, i)
                if refining:
                    _count_part(picks, in_parts, size, part_sense, -1)
                    _count_own(counts, totals, in_own, size, word, own_sense, -1)
                    part_sense = own_sense = spread(-1)

                as_literal, all_picks = spread(0), load(picks, 0) + load(picks, 1) + 2 * delta
                for part in range(2):
                    held = load(in_parts, 2 * size + part) + part_mass[part]
                    scale = (load(picks, part) + delta) / (all_picks * held)
                    for k in range(part * size, (part + 1) * size):
                        as_literal += scale * (load(in_parts, k) + part_alpha[k]) * phi[word, k]
                        store(cumulative, k, as_literal)
                part_sense = where(part_sense < 0, _choose(cumulative, 2 * size, uniform(random)), part_sense)
                store(part_senses, i, part_sense)
                _count_part(picks, in_parts, size, part_sense, 1)

                as_idiom = spread(0)
                for k in range(size):
                    emits = (load(counts, word * size + k) + beta[word]) / (load(totals, k) + beta_sum)
                    as_idiom += (load(in_own, k) + load(own_alpha, k)) * emits
                    store(cumulative, k, as_idiom)
                own_sense = where(own_sense < 0, _choose(cumulative, size, uniform(random)), own_sense)
                store(own_senses, i, own_sense)
                _count_own(counts, totals, in_own, size, word, own_sense, 1)

                if not refining:
                    odds, more = split(odds * as_literal * (own_mass + (i - start)) / as_idiom)
                    doublings += more

        store(cumulative, 0, odds)
        store(cumulative, 1, doublings)
        for chain in range(CHAINS):
            against = np.exp2(np.float64(min(-cumulative[1, chain], 1000))) / cumulative[0, chain]
            chance[sentence, chain] = 1 / (1 + against)
        is_literal = 1 - (load(chance, sentence) < uniform(random))
        store(literal, sentence, is_literal)
        others_literal += is_literal
        for i in range(start, end):
            part_sense, own_sense = load(part_senses, i), load(own_senses, i)
            _count_part(picks, in_parts, size, part_sense, is_literal - 1)
            _count_own(counts, totals, in_own, size, tokens[i], own_sense, 0 - is_literal)
            store(part_senses, i, where(is_literal, part_sense, spread(-1)))
            store(own_senses, i, where(is_literal, spread(-1), own_sense))
