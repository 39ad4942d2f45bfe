"""Compositional LDA (Cohn-Gordon 2019) for one phrase, given the senses of its content words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from adnoun.idioms import clda_sweep, number_of_senses, simd
from adnoun.idioms.documents import Documents
from adnoun.idioms.senses import Priors, SenseCounts, SenseFit
from adnoun.idioms.simd import CHAINS


@dataclass(frozen=True)
class Composition:
    """The posterior. `kappa` and `omega` are ``(draws, CHAINS)``; `literal` is P(λ = 1) for each sentence.

    `omega` is the first content word's share of the literal tokens.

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
    parts: Sequence[SenseCounts],
    priors: Priors,
    sweeps: int = 100,
    seed: int = 0,
) -> Composition:
    """The posterior for the phrase whose sentences are `documents`. Half of the sweeps are burn-in."""
    rng = np.random.default_rng(seed)
    words, local = documents.renumbered()
    phi = np.concatenate([part.probabilities(words, priors.beta) for part in parts], axis=1)
    own = priors.empty_state(words, len(local.tokens))
    from_parts = clda_sweep.LiteralState(
        own.senses.copy(),
        phi.astype(np.float32),
        np.concatenate([part.alpha for part in parts]).astype(np.float32),
        simd.zeros(len(parts)),
        float(priors.delta),
    )
    # Chains start spread over κ, or their agreement would say little.
    literal = (rng.random((len(local), CHAINS)) < np.linspace(0, 1, CHAINS)).astype(np.float32)
    chance, random = simd.zeros(len(local)), simd.random_state(rng)
    sizes = tuple(range(priors.senses)), tuple(range(len(parts)))
    burn_in, summed, tallies = sweeps // 2, np.zeros((len(local), CHAINS)), []
    for sweep in range(1, sweeps + 1):
        clda_sweep.sweep_phrase(
            local.tokens, local.offsets, literal, from_parts, own, float(priors.gamma), random, chance, *sizes
        )
        if priors.concentration is not None and sweep >= burn_in // 2:
            if sweep == burn_in // 2:
                number_of_senses.merge_duplicates(own, local)
            number_of_senses.resample_alpha(own, local.offsets, priors.concentration, rng)
        if sweep > burn_in:
            summed += chance
            tallies.append((literal.sum(0), from_parts.picks[0].copy(), from_parts.picks[1:].sum(0)))
    literals, firsts, others = np.array(tallies, np.float64).transpose(1, 0, 2)
    kappa, omega = (
        rng.beta(priors.gamma + literals, priors.gamma + (len(local) - literals)),
        np.ones_like(firsts),
    )
    if len(parts) > 1:
        omega = rng.beta(priors.delta + firsts, priors.delta * (len(parts) - 1) + others)
    return Composition(
        kappa=kappa,
        omega=omega,
        literal=summed.mean(1) / len(tallies),
        own=SenseFit.of_chain(documents, own, int(np.argsort(literals[-1], kind="stable")[CHAINS // 2])),
    )
