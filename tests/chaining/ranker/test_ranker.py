import numpy as np

from adnoun.chaining.in_memory import evaluate
from adnoun.chaining.ranker.network import Examples, train
from adnoun.vectors.space import Vectors
from support.chaining_histories import dated, grow


def test_the_ranker_learns_what_chaining_cannot_see_and_is_calibrated():
    counts, vectors = grow("exemplar", 0.05, nouns=1200, adjectives=80, periods=5)
    noise = Vectors(vectors.words, np.random.default_rng(1).standard_normal((1200, 6)))
    found = evaluate(counts, dated(noise, 5), models=["exemplar", "ranker"], periods=[1940], novelty="strict")
    assert found.tables["pooled"].to_pylist()[1]["lead_low"] > 0.03
    bands = found.tables["calibration"].to_pandas()
    assert np.average(abs(bands.expected - bands.observed), weights=bands.guesses) < 0.015


def test_the_network_recovers_known_chances_from_a_thinned_sample():
    random = np.random.default_rng(0)
    features = random.standard_normal((200_000, 3)).astype(np.float32) * np.float32([1, 1, 0]) + 5

    def chances(x):
        return 1 / (1 + np.exp(2.5 - abs(x[:, 0] - 5) - (x[:, 1] - 5) / 2))

    novel = random.random(len(features)) < chances(features)
    kept = novel | (random.random(len(novel)) < 0.25)
    size = kept.sum()
    lesson = Examples(features[kept].astype(np.float16), novel[kept], np.full(size, np.log(0.25), np.float32))
    # The third feature never varied in training, so a new value of it must change nothing.
    unseen = features[:2000] + np.float32([0, 0, 100])
    guessed = 1 / (1 + np.exp(-train([lesson], seed=0).log_odds(unseen)))
    assert np.abs(guessed - chances(unseen)).mean() < 0.01
