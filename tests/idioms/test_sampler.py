"""The samplers against exact posteriors, and against data drawn from the model."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import betaln, gammaln

from adnoun.idioms import gibbs, simd
from adnoun.idioms.clda import Composition, fit_phrase
from adnoun.idioms.documents import Documents
from adnoun.idioms.senses import Priors, SenseCounts, SenseSampler, fit_senses
from adnoun.idioms.simd import CHAINS


def documents(sentences):
    return Documents.of_lengths(
        [word for sentence in sentences for word in sentence], [len(s) for s in sentences]
    )


def log_polya(draws, prior):
    """The probability of a sequence of draws under a Dirichlet prior, with the multinomial integrated out."""
    prior = np.asarray(prior, float)
    counts = np.bincount(np.array(draws, int), minlength=len(prior))
    return (
        gammaln(prior.sum())
        - gammaln(prior.sum() + len(draws))
        + (gammaln(prior + counts) - gammaln(prior)).sum()
    )


def log_emissions(words_and_senses, beta):
    return sum(log_polya([word for word, sense in words_and_senses if sense == k], beta) for k in range(2))


@pytest.mark.parametrize("concentration", [None, 1.5])
def test_lda_visits_each_state_as_often_as_the_exact_posterior_says(concentration):
    beta, alpha = np.array([0.3, 0.8, 0.5]), 0.4
    sentences = [[0, 0, 1], [2, 1]]
    # The first sense's share of alpha: a half, or integrated over its Beta prior.
    shares = [0.5] if concentration is None else np.random.default_rng(0).beta(0.75, 0.75, 300)
    exact = {}
    for state in product(range(2), repeat=5):
        priors = [2 * alpha * np.array([s, 1 - s]) for share in shares for s in (share, 1 - share)]
        mixing = np.mean(
            [np.exp(log_polya(state[:3], prior) + log_polya(state[3:], prior)) for prior in priors]
        )
        exact[state] = mixing * np.exp(log_emissions(list(zip([0, 0, 1, 2, 1], state, strict=True)), beta))

    sampler = SenseSampler(
        documents(sentences), Priors(2, alpha, beta, concentration), np.random.default_rng(1)
    )
    seen = Counter()
    for _ in range(8000):
        sampler.run(2)
        seen.update(tuple(chain.assigned.tolist()) for chain in sampler.chains())

    distance = sum(
        abs(seen[state] / seen.total() - weight / sum(exact.values())) for state, weight in exact.items()
    )
    assert distance / 2 < 0.02


@pytest.mark.parametrize(("gamma", "delta", "alpha"), [(1.0, 1.0, 1.0), (0.4, 2.5, 0.15)])
def test_clda_matches_the_exact_posterior(gamma, delta, alpha):
    beta = np.array([0.3, 0.8, 0.5])
    sentences = [[0, 0], [1, 2], [], [2]]
    seen = np.array([[3, 0, 0], [0, 2, 0], [0, 2, 0], [1, 0, 1]])
    first = SenseCounts(np.arange(3), seen[:2].T, np.array([alpha, alpha]))
    second = SenseCounts(np.arange(3), seen[2:].T, np.array([0.2, 0.9]))
    counts = seen + beta
    phi = counts / counts.sum(1, keepdims=True)

    total, literal, kappa, omega = 0.0, np.zeros(4), 0.0, 0.0
    for flags in product(range(2), repeat=4):
        choices = [
            product(range(4 if flag else 2), repeat=len(s)) for flag, s in zip(flags, sentences, strict=True)
        ]
        for state in product(*choices):
            weight, own, picks = betaln(gamma + sum(flags), gamma + 4 - sum(flags)), [], []
            for flag, words, senses in zip(flags, sentences, state, strict=True):
                if flag:
                    picks += [k // 2 for k in senses]
                    weight += log_polya([k for k in senses if k < 2], [alpha, alpha])
                    weight += log_polya([k - 2 for k in senses if k >= 2], [0.2, 0.9])
                    weight += sum(np.log(phi[k, word]) for word, k in zip(words, senses, strict=True))
                else:
                    own += zip(words, senses, strict=True)
                    weight += log_polya(senses, [alpha, alpha])
            weight = np.exp(weight + log_polya(picks, [delta, delta]) + log_emissions(own, beta))
            total += weight
            literal += weight * np.array(flags)
            kappa += weight * (gamma + sum(flags)) / (2 * gamma + 4)
            omega += weight * (delta + picks.count(0)) / (2 * delta + len(picks))

    priors = Priors(2, alpha, beta, gamma=gamma, delta=delta)
    fit = fit_phrase(documents(sentences), [first, second], priors, sweeps=40_000)

    assert fit.literal == pytest.approx(literal / total, abs=0.006)
    assert fit.kappa.mean() == pytest.approx(kappa / total, abs=0.006)
    assert fit.omega.mean() == pytest.approx(omega / total, abs=0.006)
    assert fit.r_hat < 1.01


def draw_sentence(rng, senses, length=15):
    return [
        rng.choice(senses.shape[1], p=senses[k])
        for k in rng.choice(len(senses), length, p=rng.dirichlet([0.1] * len(senses)))
    ]


@pytest.mark.parametrize(("kappa", "omega"), [(0.2, 0.7), (0.8, 0.3)])
def test_clda_recovers_the_values_that_made_the_data(kappa, omega):
    rng = np.random.default_rng(2)
    priors = Priors(2, 0.1, np.full(200, 0.1))
    first, second, own = rng.dirichlet(priors.beta, (3, 2))
    flags = rng.random(400) < kappa
    sentences = []
    for flag in flags:
        picks = rng.binomial(15, omega)
        literal = draw_sentence(rng, first, picks) + draw_sentence(rng, second, 15 - picks)
        sentences.append(literal if flag else draw_sentence(rng, own))
    words = [
        fit_senses(documents([draw_sentence(rng, phi) for _ in range(400)]), priors)
        for phi in (first, second)
    ]

    fit = fit_phrase(documents(sentences), [word.by_word() for word in words], priors, sweeps=200)

    low, high = np.quantile(fit.kappa, [0.025, 0.975])
    assert low < flags.mean() < high < low + 0.12
    assert fit.kappa.mean() == pytest.approx(kappa, abs=0.05)
    assert fit.omega.mean() == pytest.approx(omega, abs=0.03)
    assert np.mean((fit.literal > 0.5) == flags) > 0.98


@pytest.mark.parametrize("senses", [1, 2, 4, 6])
def test_the_number_of_senses_is_recovered(senses):
    rng = np.random.default_rng(senses)
    priors = Priors(10, 0.03, np.full(200, 0.1), concentration=1.0)
    phi = rng.dirichlet(priors.beta, senses)

    fit = fit_senses(documents([draw_sentence(rng, phi) for _ in range(400)]), priors, sweeps=300)

    tokens = fit.by_document().sum(0)
    assert (tokens > 0.02 * tokens.sum()).sum() == senses


def test_tables_follow_the_chinese_restaurant_process():
    rng, alpha = np.random.default_rng(0), np.array([[0.5] * CHAINS, [3.0] * CHAINS], np.float32)
    assigned = np.repeat(np.tile(np.array([0, 0, 0, 1, 1, -1], np.int8), 5000)[:, None], CHAINS, axis=1)

    tables = gibbs.count_tables(np.arange(0, 30_001, 6), assigned, alpha, simd.random_state(rng))

    assert tables.mean(1) / 5000 == pytest.approx([1 + 0.5 / 1.5 + 0.5 / 2.5, 1 + 3 / 4], abs=0.01)


EXTREMES = st.sampled_from([1e-6, 1.0, 1e6])


@settings(max_examples=25, deadline=None)
@given(EXTREMES, EXTREMES, EXTREMES, EXTREMES, st.sampled_from([None, 1e-6, 1e6]))
def test_probabilities_are_finite_and_sum_to_one(alpha, beta, gamma, delta, concentration):
    priors = Priors(2, alpha, np.full(50, beta), concentration, gamma, delta)
    sentences = documents([[], [7], np.random.default_rng(0).integers(0, 40, 10_000).tolist()])
    first, second = fit_senses(sentences, priors, sweeps=4), fit_senses(documents([]), priors, sweeps=4)

    fit = fit_phrase(sentences, [first.by_word(), second.by_word()], priors, sweeps=8)

    for values in (fit.literal, fit.kappa, fit.omega):
        assert np.all((values >= 0) & (values <= 1))
    assert np.isfinite(fit.r_hat)
    for senses in (first, second, fit.own):
        assert senses.by_word().probabilities(np.arange(50), priors.beta).sum(0) == pytest.approx(1)


def test_a_phrase_without_words_keeps_its_prior():
    priors = Priors(2, 0.1, np.ones(3))
    word = fit_senses(documents([[0, 1]]), priors).by_word()

    fit = fit_phrase(documents([[], []]), [word, word], priors, sweeps=4000)

    assert fit.literal == pytest.approx([0.5, 0.5], abs=0.01)
    assert np.quantile(fit.kappa, [0.1, 0.9]) == pytest.approx([0.1, 0.9], abs=0.02)


def test_sentences_can_be_taken_out_of_a_fit():
    fit = fit_senses(documents([[0, 1], [2, 2], [1]]), Priors(2, 0.1, np.ones(3)))

    words, counts, _ = fit.by_word(without=np.array([False, True, False]))

    assert (words.tolist(), counts.sum(1).tolist()) == ([0, 1], [1, 2])


def test_r_hat_is_large_when_chains_disagree():
    draws = np.random.default_rng(0).normal(0.5, 0.01, (100, CHAINS))
    apart = draws + 0.1 * (np.arange(CHAINS) == 0)

    assert Composition(draws, draws, None, None).r_hat < 1.02
    assert Composition(apart, draws, None, None).r_hat > 2
