import numpy as np
import pytest

from adnoun.encoder.encoding import WindowVectors
from adnoun.idioms.sense_clusters import SenseClusters, find_senses, sense_window


def made_uses(sizes, seed):
    """Uses scattered round a point for each sense, and their senses."""
    senses = np.repeat(np.arange(len(sizes)), sizes)
    centres = np.random.default_rng(0).normal(size=(2, 8, 64))
    noise = np.random.default_rng(seed).normal(size=(2, len(senses), 64))
    return WindowVectors(*(centres[:, senses] + noise).astype(np.float32)), senses


@pytest.mark.parametrize("sizes", [[200], [160, 40], [150, 70, 50, 35]])
def test_the_number_of_senses_is_inferred_and_new_uses_get_theirs(sizes):
    clusters = SenseClusters.from_bytes(find_senses(made_uses(sizes, seed=1)[0]).to_bytes())
    new, senses = made_uses(sizes, seed=2)
    assert len(clusters) == len(sizes)
    assert (clusters.assign(new) == senses).mean() > 0.97


def test_order_and_repeated_sentences_change_nothing():
    vectors, _ = made_uses([60, 40], seed=1)
    rows = np.random.default_rng(0).permutation([*range(100), *[7] * 50])
    assert np.array_equal(
        find_senses(vectors).centres, find_senses(WindowVectors(*(v[rows] for v in vectors))).centres
    )


def test_few_uses_have_one_sense_and_none_exceed_the_limit():
    assert (
        len(find_senses(made_uses([1], seed=1)[0])) == len(find_senses(made_uses([12, 12], seed=1)[0])) == 1
    )
    assert len(find_senses(made_uses([40] * 4, seed=1)[0], most=2)) == 2


def test_a_bank_of_a_river_is_not_one_that_lends(encoder):
    frames = [
        (
            "The {} rowed to the muddy bank of the {}.",
            "boy girl fisherman sailor hunter",
            "river stream lake canal",
        ),
        (
            "The {} asked the bank for a {}.",
            "firm widow lawyer grocer company",
            "loan mortgage statement cheque",
        ),
    ]
    texts = [frame.format(a, b) for frame, who, what in frames for a in who.split() for b in what.split()]
    texts += ["Reeds grew along both banks of the creek.", "The banks raised their interest on deposits."]
    spans = [(text, text.index("bank"), text.index(" ", text.index("bank"))) for text in texts]
    vectors = encoder.encode([sense_window(*span, "bank") for span in spans])
    senses = find_senses(WindowVectors(*(part[:40] for part in vectors))).assign(vectors).tolist()
    river, money = senses[0], 1 - senses[0]
    assert senses == [river] * 20 + [money] * 20 + [river, money]
