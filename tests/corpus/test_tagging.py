import importlib.util
import re
from collections import Counter

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.core.errors import UserError
from adnoun.core.words import INVISIBLE
from adnoun.corpus.annotation import from_raw
from adnoun.corpus.conventions import Conventions
from adnoun.corpus.lemmas import lemma
from adnoun.corpus.phrases import PhraseFinder
from adnoun.corpus.sentences import split_sentences
from adnoun.corpus.tagging import annotate
from adnoun.settings.corpus import CorpusSettings
from support.corpora import pairs_of, read_corpus

needs_model = pytest.mark.skipif(
    importlib.util.find_spec("en_core_web_sm") is None, reason="needs spaCy's model en_core_web_sm"
)
prose = st.text(st.sampled_from(list("abAn't’s.,-!? \n\t1é\u0301中😀@")), max_size=40)


def ink(text):
    return re.sub(rf"[\s_*{INVISIBLE}]", "", text)


def raw_pairs(*texts, **options):
    return pairs_of(
        from_raw(pa.array(texts), CorpusSettings(**options), Conventions(), Counter()).to_pylist()
    )


@pytest.mark.parametrize(
    ("tag", "forms"),
    [
        ("NOUN", "news species series glasses data physics people means analysis bus crisis null nan"),
        ("NOUN", "men:man Children:child boxes:box leaves:leaf cities:city criteria:criterion wolves:wolf"),
        ("NOUN", "blorks:blork dog-days:dog-day sons-in-law:son-in-law Maße:maße cafés:café cafe\u0301:café"),
        ("ADJ", "better:good best:good worse:bad happier:happy biggest:big"),
        ("ADJ", "other inner upper proper bitter modest clever elder honest well-known"),
        ("VERB", "went:go spilled:spill running:run was:be"),
        ("PROPN", "Jones:jones"),
    ],
)
def test_lemmas(tag, forms):
    for entry in forms.split():
        assert lemma(entry.partition(":")[0], tag) == entry.rpartition(":")[2]


def test_tokens():
    text = "Mr. O'Hara doesn't owe the U.S. $3,000.50--see www.example.org/a, (well-known) AT&T's..."
    expected = (
        "Mr. O'Hara does n't owe the U.S. $ 3,000.50 -- see www.example.org/a , ( well-known ) AT&T 's ..."
    )
    assert annotate([text])["tokens"].to_pylist() == [expected.split()]


def test_no_script_or_accent_is_lost():
    words = ["naïve", "cafe\u0301", "Ἀθῆναι", "हिन्दी", "東京", "می\u200cخواهم"]
    assert annotate([" ".join(words)])["tokens"].to_pylist() == [words]


@given(st.lists(prose | st.text(max_size=20), max_size=5))
def test_tokens_cover_the_text_and_a_sentence_is_tagged_alone(texts):
    rows = annotate(texts).to_pylist()
    for text, row in zip(texts, rows, strict=True):
        assert ink("".join(row["tokens"])) == ink(text)
        assert [text[at:][: len(word)] for word, at in zip(row["tokens"], row["starts"], strict=True)] == row[
            "tokens"
        ]
        assert [row] == annotate([text]).to_pylist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cold winds shook the older houses.", ["cold wind", "old house"]),
        ("It was a slow climb to the only inn.", ["slow climb", "only inn"]),
        ("They study the English language in New York.", ["english language"]),
        ("A nai\u0308ve cafe\u0301 closed.", ["naïve café"]),
        ("The soup is hot", []),
        ("She wrote on number theory.", []),
        ("A big @ @ @ dog", []),
    ],
)
def test_pairs_of_raw_text(text, expected):
    assert raw_pairs(text, "Water boils.") == expected


def test_noun_noun_pairs_are_an_option():
    assert raw_pairs("The old bus station closed.", noun_noun=True) == ["old bus", "bus station"]


def test_a_run_of_marks_is_a_mask_and_one_is_not():
    assert annotate(["a @ @ b @ c"])["lemmas"].to_pylist() == [["a", "", "", "b", "@", "c"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'Dr. J. Low left at 5 p.m. today. "Why?" she said. See No. 4.',
            'Dr. J. Low left at 5 p.m. today.|"Why?" she said.|See No. 4.',
        ),
        (
            "It was a remark-\nable and well-\nknown cold\nwinter. It ended.",
            "It was a remarkable and well-known cold winter.|It ended.",
        ),
        (
            "CHAPTER I\nThe rain fell on the roofs of the old town of\nLondon all day.",
            "CHAPTER I|The rain fell on the roofs of the old town of London all day.",
        ),
        ("It came.\u00a0It left.", "It came.|It left."),
        ("A red\n\nbus came.", "A red|bus came."),
        ("one plain line\nanother plain line", "one plain line|another plain line"),
        ("all in lower case. yet two sentences.", "all in lower case.|yet two sentences."),
        ("雨が降る。風が吹く。", "雨が降る。|風が吹く。"),
    ],
)
def test_sentences(text, expected):
    assert split_sentences(text) == expected.split("|")


def test_the_setting_lines_overrules_the_guess():
    assert split_sentences("a red\nbus. It came.", "sentences") == ["a red", "bus. It came."]
    assert split_sentences("a red\nbus. It came.", "paragraphs") == ["a red", "bus.", "It came."]
    assert split_sentences("Red\nBus", "wrapped") == ["Red Bus"]


@given(prose, st.sampled_from(["auto", "wrapped", "paragraphs", "sentences"]))
def test_splitting_loses_only_spaces_and_hyphens(text, lines):
    kept = "".join(split_sentences(text, lines))
    assert "".join(kept.split()).replace("-", "") == "".join(text.split()).replace("-", "")


def test_phrases_are_found_in_any_case_and_inflection():
    texts = [
        "Two Black Boxes, one black box.",
        "It was black",
        "box it up",
        "A devil’s advocate's hot potato",
    ]
    found = PhraseFinder(["black box", "hot potatoes", "devil's advocate", "absent friend"]).find(
        annotate(texts)
    )
    assert [
        (row["phrase"], row["token"], texts[row["row"]][row["start"] : row["end"]])
        for row in found.to_pylist()
    ] == [
        ("black box", 1, "Black Boxes"),
        ("black box", 5, "black box"),
        ("devil's advocate", 1, "devil’s advocate"),
        ("hot potatoes", 5, "hot potato"),
    ]


@given(st.lists(st.lists(st.sampled_from(["red", "tape", "cold"]), max_size=6), max_size=5))
def test_the_finder_agrees_with_a_plain_search(sentences):
    phrases = ["red tape", "red red", "red tape cold"]
    found = PhraseFinder(phrases).find(annotate(["skipped", *map(" ".join, sentences)]).slice(1)).to_pylist()
    assert {(row["row"], row["token"], row["phrase"]) for row in found} == {
        (row, at, phrase)
        for row, words in enumerate(sentences)
        for at in range(len(words))
        for phrase in phrases
        if words[at : at + len(phrase.split())] == phrase.split()
    }


def test_any_spacy_model_can_tag(tmp_path):
    model = pytest.importorskip("spacy").blank("de")
    ruler = model.add_pipe("attribute_ruler")
    ruler.add([[{"LOWER": "große"}]], {"POS": "ADJ", "LEMMA": "groß"})
    ruler.add([[{"LOWER": "häuser"}]], {"POS": "NOUN", "LEMMA": "Haus"})
    model.to_disk(tmp_path)
    assert raw_pairs("Zwei große  Häuser.", tagger=str(tmp_path)) == ["groß haus"]
    with pytest.raises(UserError, match="has no parser"):
        raw_pairs("Zwei große Häuser.", tagger=str(tmp_path), pairs="dependencies")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tagger": "xx_not_there"}, "spaCy"),
        ({"pairs": "dependencies"}, "finds no dependencies"),
        ({"pattern": "JJ"}, "Raw text has no trees"),
    ],
)
def test_there_is_no_silent_fallback(options, message):
    with pytest.raises(UserError, match=message):
        raw_pairs("A red bus.", **options)


@needs_model
def test_spacy_finds_distant_adjectives_by_their_arcs():
    found = raw_pairs("She bought two big red houses.", tagger="en_core_web_sm", pairs="dependencies")
    assert found == ["big house", "red house"]


@pytest.mark.parametrize(
    ("tagger", "least"),
    [("bundled", 0.85), pytest.param("en_core_web_sm", 0.90, marks=[needs_model, pytest.mark.slow])],
)
def test_f1_on_the_english_web_treebank(shared, tagger, least):
    gold = read_corpus(shared / "text/formats/en_ewt-ud-test.conllu.gz", pairs="adjacent", forms="surface")
    found = from_raw(
        pa.array([row["text"] for row in gold]),
        CorpusSettings(tagger=tagger),
        Conventions("surface"),
        Counter(),
    )
    ours, theirs = (
        Counter((at, pair) for at, row in enumerate(rows) for pair in pairs_of([row]))
        for rows in (found.to_pylist(), gold)
    )
    assert 2 * (ours & theirs).total() / (ours.total() + theirs.total()) >= least


@pytest.mark.slow
def test_corenlp_parses_raw_text():
    """Downloads CoreNLP, 0.5 GB, on first use."""
    counts = Counter()
    texts = pa.array(
        ["The cold, dark nights (in naïve cafés) didn’t end.", "old dog " * 60, "A red bus came."]
    )
    table = from_raw(texts, CorpusSettings(parser="corenlp"), Conventions(), counts)
    assert pairs_of(table.to_pylist()) == ["cold night", "dark night", "naïve café", "red bus"]
    assert counts["unparsed sentences"] == 1
