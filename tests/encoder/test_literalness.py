import numpy as np
import pytest

from adnoun.core.errors import UserError
from adnoun.corpus.phrases import locate
from adnoun.corpus.tagging import annotate
from adnoun.encoder.encoding import Encoder, Window, window
from adnoun.encoder.fitting import fit_classifier, phrase_folds
from adnoun.encoder.literalness import Classifier, UseVectors, encode_uses, score_uses, shipped_classifier
from adnoun.encoder.models import EncoderRecord, prepare_encoder
from support.tiny_encoder import write_model

RECORD = EncoderRecord("made up", "0", 1, "0")
PAIRS = {
    "spill the beans": (
        "The cook tripped and spilled the beans all over the kitchen floor.",
        "Under questioning the accountant finally spilled the beans about the fraud.",
    ),
    "pull someone's leg": (
        "The nurse gently pulled his leg straight and bandaged the swollen knee.",
        "Don't look so worried, I was only pulling your leg about the exam.",
    ),
    "cold feet": (
        "She warmed her cold feet by the stove and put on dry socks.",
        "The investors got cold feet and withdrew from the merger.",
    ),
}


def test_the_shipped_classifier_tells_plain_uses_apart(encoder):
    phrases, texts = zip(*((phrase, text) for phrase, pair in PAIRS.items() for text in pair), strict=True)
    spans = locate(phrases, annotate(texts)).to_pylist()
    windows = [window(text, span["start"], span["end"]) for text, span in zip(texts, spans, strict=True)]
    scores = score_uses(encoder, shipped_classifier(), phrases, windows)
    assert (scores.literal > 0.5).tolist() == [True, False] * 3
    alone = score_uses(encoder, shipped_classifier(), phrases[3:4], windows[3:4])
    assert [values[0] for values in alone] == [values[3] for values in scores]
    assert len(score_uses(encoder, shipped_classifier(), [], []).literal) == 0
    assert "CC BY 4.0" in shipped_classifier().credit


def test_another_encoder_needs_labels_and_then_gets_a_classifier(tmp_path, cache):
    write_model(tmp_path / "model")
    encoder = Encoder(prepare_encoder(str(tmp_path / "model")))
    random, literal = np.random.default_rng(0), np.arange(120) % 2 == 0
    windows = [
        Window(
            " ".join(random.choice(list("abcde"), 3)), "red tape", " sticky box" if is_literal else " rules"
        )
        for is_literal in literal
    ]
    phrases = ["red tape"] * len(windows)
    with pytest.raises(UserError, match=r"Give idioms\.labels"):
        score_uses(encoder, shipped_classifier(), phrases, windows)
    fitted = fit_classifier(
        encoder.record, encode_uses(encoder, phrases[:80], windows[:80]), phrases[:80], literal[:80]
    )
    scores = score_uses(encoder, Classifier.from_json(fitted.to_json()), phrases[80:], windows[80:])
    assert ((scores.literal > 0.5) == literal[80:]).all()


def made_uses(size, seed):
    """One dimension is 2 higher in literal uses, so the true log odds are twice its value."""
    random = np.random.default_rng(seed)
    literal, vectors = random.random(size) < 0.2, random.normal(size=(3, size, 8)).astype(np.float32)
    vectors[0, :, 0] += np.where(literal, 1, -1)
    return UseVectors(*vectors), [f"phrase {n}" for n in random.integers(50, size=size)], literal


def test_the_log_odds_are_those_of_equally_common_labels():
    classifier = fit_classifier(RECORD, *made_uses(6000, seed=0))
    uses, _, _ = made_uses(500, seed=1)
    assert np.abs(classifier.log_odds(uses) - 2 * uses.words[:, 0]).mean() < 0.3


def test_too_few_labels_are_refused():
    with pytest.raises(UserError, match="at least 20 literal"):
        fit_classifier(RECORD, *made_uses(50, seed=0))


def test_a_phrase_is_in_one_fold():
    phrases = np.array(made_uses(400, seed=0)[1])
    folds = phrase_folds(phrases.tolist())
    assert sorted(np.concatenate(folds)) == list(range(400))
    assert [len(set(phrases[rows])) for rows in folds] == [10] * 5
