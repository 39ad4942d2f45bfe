"""Compositional LDA (Cohn-Gordon 2019) for one phrase, given the senses of its two words."""

from dataclasses import dataclass

import numpy as np

from adnoun.idioms import clda_sweep, number_of_senses, simd
from adnoun.idioms.documents import Documents
from adnoun.idioms.senses import Priors, SenseCounts, SenseFit
from adnoun.idioms.simd import CHAINS


@dataclass(frozen=True)
class Composition:
    """The posterior. `kappa` and `omega` are ``(draws, CHAINS)``; `literal` is P(λ = 1) for each sentence.

    `own` is the last state of the phrase's own senses, in the chain with the median number of literal
    sentences.
    """

    kappa: np.ndarray
    omega: np.ndarray
    literal: np.ndarray
    own: SenseFit

    @property
    def r_hat(self) -> float:
        """Split R-hat of κ (Gelman et al.): near 1 when the chains agree."""
        half = len(self.kappa) // 2
        halves = np.hstack([self.kappa[:half], self.kappa[half : 2 * half]])
        within = max(halves.var(0, ddof=1).mean(), 1e-30)
        return float(np.sqrt((half - 1) / half + halves.mean(0).var(ddof=1) / within))


def fit_phrase(
    documents: Documents,
    first: SenseCounts,
    second: SenseCounts,
    priors: Priors,
    sweeps: int = 100,
    seed: int = 0,
) -> Composition:
    """The posterior for the phrase whose sentences are `documents`. Half of the sweeps are burn-in."""
    rng = np.random.default_rng(seed)
    words, local = documents.renumbered()
    phi = np.concatenate([part.probabilities(words, priors.beta) for part in (first, second)], axis=1)
    own = priors.empty_state(words, len(local.tokens))
    parts = clda_sweep.LiteralState(
        own.senses.copy(),
        phi.astype(np.float32),
        np.concatenate([first.alpha, second.alpha]).astype(np.float32),
        simd.zeros(2),
        float(priors.delta),
    )
    # Chains start spread over κ, or their agreement would say little.
    literal = (rng.random((len(local), CHAINS)) < np.linspace(0, 1, CHAINS)).astype(np.float32)
    chance, random, each_sense = simd.zeros(len(local)), simd.random_state(rng), tuple(range(priors.senses))
    burn_in, summed, tallies = sweeps // 2, np.zeros((len(local), CHAINS)), []
    for sweep in range(1, sweeps + 1):
        clda_sweep.sweep_phrase(
            local.tokens, local.offsets, literal, parts, own, float(priors.gamma), random, chance, each_sense
        )
        if priors.concentration is not None and sweep >= burn_in // 2:
            if sweep == burn_in // 2:
                number_of_senses.merge_duplicates(own, local)
            number_of_senses.resample_alpha(own, local.offsets, priors.concentration, rng)
        if sweep > burn_in:
            summed += chance
            tallies.append((literal.sum(0), *parts.picks.copy()))
    literals, firsts, seconds = np.array(tallies, np.float64).transpose(1, 0, 2)
    return Composition(
        kappa=rng.beta(priors.gamma + literals, priors.gamma + (len(local) - literals)),
        omega=rng.beta(priors.delta + firsts, priors.delta + seconds),
        literal=summed.mean(1) / len(tallies),
        own=SenseFit.of_chain(documents, own, int(np.argsort(literals[-1], kind="stable")[CHAINS // 2])),
    )
