import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adnoun.corpus.lemmas import lemma
from adnoun.corpus.phrase_variants import content_words
from adnoun.corpus.phrases import PhraseFinder, locate
from adnoun.corpus.tagging import annotate


def found(phrase, text, hyphenated=True):
    matches = PhraseFinder([phrase], hyphenated=hyphenated).find(annotate([text])).to_pylist()
    return [text[match["start"] : match["end"]] for match in matches]


@pytest.mark.parametrize(
    ("phrase", "marked"),
    [
        ("spill the beans", "Who [Spilled the Beans]?"),
        ("spill the beans", "She has [spilt all the beans] now."),
        ("spill the beans", "He is [spilling the political beans]."),
        ("spill the beans", "By noon the [beans had been spilled]."),
        ("to spill the beans", "He [spills the beans]."),
        ("let the cat out of the bag", "The [cat was let out of the bag]."),
        ("pull someone's leg", "You are [pulling my leg]."),
        ("pull someone’s leg", "They [pulled the old man’s leg]."),
        ("lose one's head", "Both [lost their heads]."),
        ("lose your head", "She [lost her head]."),
        ("take someone for a ride", "They [took the poor tourists for a ride]."),
        ("take something as read", "We [take it as read]."),
        ("make oneself scarce", "They [made themselves scarce]."),
        ("enjoy oneself", "I [enjoyed myself]."),
        ("someone's cup of tea", "It is not my [cup of tea]."),
        ("roll up your sleeves", "He [rolled his sleeves up]."),
        ("bring to heel", "It [brought them to heel]."),
        ("a pretty penny", "It cost one [pretty penny]."),
        ("turn a blind eye", "He [turned the blind eye]."),
        ("all hell broke loose", "Then [all hell breaks loose]."),
        ("be left holding the baby", "I got [left holding the baby]."),
        ("like father, like son", "Well, [like father like son]."),
        ("at a pinch", "It will do [at a pinch]."),
        ("face to face", "A [face-to-face] talk."),
        ("face to face", "A [face - to - face] talk."),
        ("red letter day", "A [red-letter day]."),
        ("red-letter day", "Two [red letter days]."),
        ("red tape", "A [red-tape] office."),
        ("kick the bucket", "Kick, kick [kick the bucket] bucket."),
    ],
)
def test_a_phrase_is_found_as_it_is_written(phrase, marked):
    assert found(phrase, marked.replace("[", "").replace("]", "")) == [marked.split("[")[1].split("]")[0]]


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("spill the beans", "He spilled the milk and ate beans."),
        ("spill the beans", "He spilled it on the beans."),
        ("spill the beans", "The beans were spilling out."),
        ("spill the beans", "The beans spilled."),
        ("pull someone's leg", "He pulled the leg off."),
        ("take someone for a ride", "What does it take for a ride?"),
        ("in the wars", "He died in the war."),
        ("in the way", "It is true, in a way."),
        ("on the cards", "It is on the red cards."),
        ("play ball", "He played the ball."),
        ("red tape", "Some red sticky tape."),
    ],
)
def test_other_runs_of_its_words_are_not_the_phrase(phrase, text):
    assert found(phrase, text) == []


def test_places_are_the_phrases_own_words_and_stay_in_their_sentence():
    sentences = annotate(["skipped", "He pulled my", "leg", "", "So he pulled Ann's bad leg"]).slice(1)
    assert PhraseFinder(["pull someone's leg", ""]).find_words(sentences).to_pylist() == [
        {"row": 3, "phrase": "pull someone's leg", "token": 2, "start": 6, "end": 26, "places": [2, 6]}
    ]
    assert len(PhraseFinder([]).find(sentences)) == len(PhraseFinder(["a b c"]).find(sentences[:0])) == 0


_LISTED = ["red", "tapes", "box", "the", "a", "your", "something", "leaves", "left", "devil's", "red-tape"]
_WRITTEN = [*_LISTED, "Red", "redder", "tape", "taped", "boxes", "an", "my", "leaf", "leave", "devil’s", ","]
_SENTENCES = st.lists(st.lists(st.sampled_from(_WRITTEN), max_size=12).map(" ".join), min_size=1, max_size=6)


@settings(max_examples=40)
@given(_SENTENCES)
def test_two_words_match_where_a_plain_search_finds_them(texts):
    words, sentences = [word for word in _LISTED if word.isalpha()], annotate(texts)
    expected = set()
    for row, sentence in enumerate(sentences.to_pylist()):
        forms = [token.lower() for token in sentence["tokens"]]
        read = [
            {form, given, lemma(form, "NOUN")} for form, given in zip(forms, sentence["lemmas"], strict=True)
        ]
        expected |= {
            (row, at, f"{first} {last}")
            for at in range(len(read) - 1)
            for first in read[at].intersection(words)
            for last in words
            if read[at + 1] & {last, lemma(last, "NOUN")}
        }

    matches = PhraseFinder(f"{first} {last}" for first in words for last in words).find(sentences)

    assert {(m["row"], m["token"], m["phrase"]) for m in matches.to_pylist()} == expected


def test_other_languages_get_no_english_gaps_or_lemmas():
    tokens = [["les", "maisons", "blanches"], ["un", "coup", "d'", "état"], ["on", "a", "bien", "fait"]]
    lemmas = [["le", "maison", "blanc"], *tokens[1:]]
    sentences = pa.table({"tokens": tokens, "lemmas": lemmas, "starts": [[*range(len(t))] for t in tokens]})
    phrases = ["maison blanche", "coup d'état", "a bien fait", "on an bien", "les maison blanches"]

    matches = PhraseFinder(phrases, "fr", lemmas={"maison blanche": "maison blanc"}).find(sentences)

    assert matches["phrase"].to_pylist() == ["les maison blanches", *phrases[:3]]


@settings(max_examples=30)
@given(_SENTENCES)
def test_matches_do_not_depend_on_the_other_sentences(texts):
    finder = PhraseFinder(
        ["tape the box", "leave your tape", "tape something red", "box the red box"], "en", True
    )
    apart = [
        m | {"row": row} for row, text in enumerate(texts) for m in finder.find(annotate([text])).to_pylist()
    ]
    assert finder.find(annotate(texts)).to_pylist() == apart


def test_a_huge_sentence_that_repeats_a_phrase():
    assert found("spill the beans", "spilled the beans " * 5000) == ["spilled the beans"] * 5000
    assert len(locate(["spill the beans"], annotate(["spill it on beans " * 5000]))) == 1


def test_a_sentence_said_to_hold_a_phrase_may_hold_it_loosely():
    rows = [
        ("red tape", "No red ink, only red tape and more red tape.", "red tape", 17, True),
        ("play ball", "He played the ball well.", "played the ball", 3, False),
        ("red tape", "He played the ball well.", None, None, None),
        ("spill the beans", "The beans that he spilled.", "beans that he spilled", 4, False),
        ("over the top", "The top fell over.", None, None, None),
        ("red tape", "Red is not what you would ever want in a tape.", None, None, None),
        ("red tape", "An anti-red-tape law.", "anti-red-tape", 3, False),
        ("", "Nothing.", None, None, None),
    ]
    located = locate([row[0] for row in rows], annotate([row[1] for row in rows])).to_pylist()
    assert [
        (m["row"], rows[m["row"]][1][m["start"] : m["end"]], m["start"], m["exact"]) for m in located
    ] == [(number, *row[2:]) for number, row in enumerate(rows) if row[2]]


@pytest.mark.parametrize(
    ("phrase", "words"),
    [
        ("Pull someone's leg", "pull leg"),
        ("let the cat out of the bag", "let cat bag"),
        ("devil's advocate", "devil advocate"),
        ("at sea", "at sea"),
        ("up and about", "up and about"),
    ],
)
def test_content_words(phrase, words):
    assert content_words(phrase) == words.split()
