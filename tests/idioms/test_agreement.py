"""The user's lists and gold files, and the measures."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.core.errors import UserError
from adnoun.idioms.agreement import aucs_by_phrase, detection, induction
from adnoun.idioms.inputs import Label, Rating, read_labels, read_phrases, read_ratings


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return str(tmp_path / name), "utf-8"

    return save


def test_a_list_is_read_as_people_type_it(saved):
    typed = "\ufeffPhrase\r\n# my list\r\nBlack  Box\r\n\r\nred_tape\r\n"
    typed += 'hot\tair\r\n"cold,feet"\r\nlow-profile;;\r\n'

    assert read_phrases(*saved("p.txt", typed)) == [
        "black box",
        "red tape",
        "hot air",
        "cold feet",
        "low profile",
    ]


def test_ratings_and_labels_are_read_as_people_save_them(saved):
    ratings = "My ratings\r\n\r\nPhrase;Compositionality;POS pattern\r\nRed Tape;0,5;an\r\n"
    table = 'phrase,sentence,label\nhot air,"Hot air, rising.",Literal\nhot air,Hot Air Ltd,other\n'
    lines = '{"phrase": "hot air", "sentence": "Just hot air.", "label": "figurative", "dataset": "mine"}\n\n'

    assert list(read_ratings(*saved("r.csv", ratings))) == [Rating("all", "red tape", 0.5, "AN")]
    assert [label.literal for label in read_labels(*saved("l.csv", table))] == [True, None]
    assert list(read_labels(*saved("l.jsonl", lines))) == [Label("mine", "hot air", "Just hot air.", False)]


@pytest.mark.parametrize(
    ("read", "name", "text", "message"),
    [
        (
            read_phrases,
            "p.txt",
            "red tape\n\nBucket\n",
            r"p.txt, line 3: .* not a phrase of two to 20 words",
        ),
        (read_phrases, "p.txt", "# nothing\n", "p.txt"),
        (
            read_ratings,
            "r.tsv",
            "phrase\tcompositionality\nred tape\thigh\n",
            r"r.tsv, line 2: .* not a number",
        ),
        (
            read_labels,
            "l.csv",
            "phrase,sentence,label\nhot air,Hot air.,1\n",
            r'l.csv, line 2: the label "1"',
        ),
        (read_labels, "l.jsonl", '{"phrase": "a b"}\n', r"l.jsonl, line 1: there is no field sentence"),
        (read_labels, "l.jsonl", "\n[1]\n", r"l.jsonl, line 2: expected one JSON object"),
    ],
)
def test_a_bad_line_is_named(saved, read, name, text, message):
    with pytest.raises(UserError, match=message):
        list(read(*saved(name, text)))


@given(
    st.lists(st.integers(0, 5), min_size=3, max_size=9), st.lists(st.integers(0, 5), min_size=3, max_size=9)
)
def test_auc_is_the_share_of_pairs_in_the_right_order(literal, idiomatic):
    gold = np.arange(len(literal) + len(idiomatic)) < len(literal)
    expected = np.mean([(a > b) + (a == b) / 2 for a in literal for b in idiomatic])

    assert aucs_by_phrase(["p"] * len(gold), np.array(literal + idiomatic), gold) == {
        "p": pytest.approx(expected)
    }


def test_induction_leaves_out_phrases_with_too_little_evidence():
    evidence = ["enough"] * 3 + ["little"]
    phrases = pa.table(
        {
            "phrase": list("abcd"),
            "evidence": evidence,
            "compositionality": [1, 2, 3, 0],
            "kappa": [1, 3, 2, 0],
        }
    )

    measures = induction(phrases, [Rating("x", phrase, value, "") for value, phrase in enumerate("abcde")])

    assert {m.measure: (round(m.value, 9), m.cases) for m in measures} == {
        "spearman": (1, 3),
        "clda_spearman": (0.5, 3),
    }


def test_brier_and_balanced_accuracy_by_hand():
    judged = pa.table(
        {
            "dataset": ["x"] * 4,
            "phrase": ["p"] * 4,
            "gold": [True, False, False, False],
            "literal": [0.5, 0.1, 0.2, 0.9],
            "label": ["unsure", "figurative", "figurative", "literal"],
        }
    )

    assert {m.measure: m.value for m in detection(judged)} == pytest.approx(
        {
            "brier": (0.25 + 0.01 + 0.04 + 0.81) / 4,
            "brier_of_best_constant": 3 / 16,
            "balanced_accuracy": (0.5 + 2 / 3) / 2,
        }
    )
