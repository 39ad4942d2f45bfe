"""Typography, early modern English and other languages, from a file to its pairs."""

import json
import unicodedata
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adnoun.core.errors import UserError
from adnoun.core.words import normalise, tidy_phrase
from adnoun.corpus.phrases import PhraseFinder
from adnoun.corpus.reprints import fingerprints
from adnoun.corpus.sentences import split_sentences
from adnoun.corpus.tagging import annotate
from adnoun.settings import Settings
from support.corpora import pairs_of, read_corpus

CLEAN = "Mrs. Hale kept a splendid coffin in the first café. She didn't fear the naïve sisters."
CLEAN_PAIRS = ["splendid coffin", "first café", "naïve sister"]
OLD = "She had a fine Garden, and kept her old Horse in a small Stable by the River. "
OLD_PAIRS = ["fine garden", "old horse", "small stable"]
MODERN = "She had a fine garden, and kept her old horse in a small stable by the river. "
FRENCH = "La vieille femme regardait souvent les bateaux qui descendaient vers la mer pendant la nuit. "


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.txt", **options):
        (tmp_path / name).write_text(text, "utf-8")
        return read_corpus(tmp_path / name, **options)

    return read


def records(*texts):
    return "".join(json.dumps({"id": f"d{at}", "text": text}) + "\n" for at, text in enumerate(texts))


def conllu(*sentences):
    """Each token is word/TAG, word/TAG/lemma or word/TAG/lemma/head/relation."""
    lines = []
    for sentence in sentences:
        for at, token in enumerate(sentence.split(" "), 1):
            word, tag, lemma, head, relation = [*token.split("/"), "_", "_", "_"][:5]
            lines.append("\t".join([str(at), word, lemma, tag, "_", "_", head, relation, "_", "_"]))
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("forms", ["lemma", "surface"])
@pytest.mark.parametrize(
    "text",
    [
        "Mrſ. Hale kept a ſplendid coﬃn in the firﬅ café. She didn’t fear the naïve ſiſters.",
        "Mrs. Hale kept a splen\u00addid cof\u200bfin in the \ufefffirst\u200e café.\u200b "
        "She didn't fear the naïve \u2060 sis\u200dters.",
        "_Mrs._ Hale kept a *splendid* **coffin** in _the first café._ "
        "She _didn't_ fear the naïve _sis_ters.",
        "Mrs. Hale kept a splendid\u200bcoffin in the ｆｉｒｓｔ café. She didn't fear the naïve 𝐬𝐢𝐬𝐭𝐞𝐫𝐬.",
        unicodedata.normalize("NFD", CLEAN),
    ],
)
def test_typography_changes_no_count_and_stays_in_the_text(read, text, forms):
    rows, clean = read(text, forms=forms), read(CLEAN, forms=forms)
    assert pairs_of(rows) == [*CLEAN_PAIRS[:2], "naïve sister" + "s" * (forms == "surface")]
    assert [row["lemmas"] for row in rows] == [row["lemmas"] for row in clean]
    assert " ".join(row["text"] for row in rows) == text
    assert fingerprints([text])[0] == fingerprints([CLEAN])[0]


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.sampled_from("\u00ad\u200d\u2060\ufeff\u200f"))))
def test_an_invisible_character_may_stand_anywhere(insertions):
    text = CLEAN
    for at, character in insertions[:4]:
        text = text[:at] + character + text[at:]
    found, clean = (annotate(split_sentences(one)) for one in (text, CLEAN))
    assert found.select(["lemmas", "tags"]) == clean.select(["lemmas", "tags"])


def test_marks_that_are_no_emphasis_and_joiners_that_are_spelling_stay():
    assert annotate(["2*3 * file_name www.a.org/_b_c"])["tokens"].to_pylist() == [
        ["2", "*", "3", "*", "file", "_", "name", "www.a.org/_b_c"]
    ]
    assert [normalise(word) for word in ("می\u200cخواهم", "m²", "Kærlighed")] == [
        "می\u200cخواهم",
        "m²",
        "kærlighed",
    ]


def test_typography_in_tagged_text(read):
    text = conllu("ſmall/ADJ \u200b/X _houſes_/NOUN", "ﬁne/ADJ/ﬁne _/PUNCT gar\u00adden/NOUN/gar\u00adden")
    assert pairs_of(read(text, "a.conllu")) == ["small house", "fine garden"]
    assert pairs_of(read(text, "a.conllu", forms="surface")) == ["small houses", "fine garden"]


def test_phrases_are_typed_and_found_whatever_the_typography():
    assert tidy_phrase("*Falſe*  ﬂ\u00adag") == "false flag"
    text = "Two _falſe_ *ﬂa\u00adgs* and a mediæval loue."
    found = PhraseFinder(["false ﬂag", "mediaeval love"]).find(annotate([text])).to_pylist()
    assert [text[row["start"] : row["end"]] for row in found] == ["falſe_ *ﬂa\u00adgs", "mediæval loue"]
    assert not len(PhraseFinder(["vieux bras"], "fr").find(annotate(["vieux bra"])))


def test_citations_and_degrees_end_no_sentence():
    text = "Ott et al. (1999) met a Ph.D. Student. See Eq. 4 of Ott et al. It is short."
    assert [len(sentence.split()) for sentence in split_sentences(text)] == [8, 7, 3]
    assert len(split_sentences("They lost a good […] Fortune.")) == 1


def test_capitalised_nouns_count_and_names_do_not(read):
    names = (
        "Then young Miller met old Mrs. Stone in New York, near the Red Lion. "
        "Mr. Marsh came, and tall Marsh sat with the fair Clarinda, and an honest Miller."
    )
    counts = Counter()
    assert pairs_of(read(OLD + names, counts=counts)) == [*OLD_PAIRS, "honest miller"]
    assert counts["documents with capitalised nouns"] == 1
    assert pairs_of(read(OLD, capitalised_nouns="names")) == []
    assert pairs_of(read("He met young Miller at the old Bank.")) == []


def test_a_word_in_no_dictionary_is_judged_by_its_use(read):
    text = "Her Sawl was sad. Poor Sawl, in the cold Weder! He spoke to Zelmane, and the pale Zelmane left."
    assert pairs_of(read(OLD + text)) == [*OLD_PAIRS, "poor sawl", "cold weder"]


def test_each_document_has_its_own_habits(read):
    modern = MODERN + "They called on the old Squire."
    rows = read(records(modern, OLD, "It was a cold Night.", modern), "a.jsonl")
    assert pairs_of(rows) == [*OLD_PAIRS, *OLD_PAIRS, "cold night", *OLD_PAIRS]
    assert pairs_of(read(modern, capitalised_nouns="common"))[-1] == "old squire"


def test_a_document_is_judged_once_wherever_its_blocks_end(read):
    """The last block of this document would, by itself, be modern and French."""
    ending = "\n\n" + FRENCH * 5 + "They called on the old Squire. " + MODERN
    counts = Counter()
    rows = read((OLD * 20 + "\n\n") * 690 + "\n" * 20_000 + ending, counts=counts)
    assert "old squire" in pairs_of(rows[-3:])
    assert {row["language"] for row in rows} == {"en"}
    assert counts["documents with capitalised nouns"] == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("THE OLD MILL AND ITS DARK SECRET", ["old mill", "dark secret"]),
        ("A Short History of the Black Cat", ["short history", "black cat"]),
        ("He wrote BIG RED BUS on it.", ["red bus"]),
        ("OLD MRS. STONE OF NEW YORK", []),
        ("THE WHITE HOUSE, TO THE SENATE OF THE UNITED STATES", []),
        ("THE WHITE HORSE OF THE UNITED ARMY", ["white horse", "united army"]),
        ("Red Lion", []),
        ("He slept at the Red Lion.", []),
    ],
)
def test_titles_and_lines_in_capitals(read, text, expected):
    assert pairs_of(read(MODERN * 2 + "\n\n" + text))[6:] == expected


def test_regular_old_spellings_are_mended(read):
    text = "He had an vnhappy vvife, a iust cause, a braue seruant and a cruel iudge."
    assert pairs_of(read(text)) == ["unhappy wife", "just cause", "brave servant", "cruel judge"]
    assert "cruel iudge" in pairs_of(read(text, old_spellings="keep"))
    assert annotate(["Ian saw a louvre, an ion and a quay"])["lemmas"].to_pylist() == [
        ["ian", "see", "a", "louvre", ",", "an", "ion", "and", "a", "quay"]
    ]


def test_a_table_of_spelling_variants(read, tmp_path):
    table = tmp_path / "variants.csv"
    table.write_text("variant,standard\nolde,old\nFreinds,friends\n")
    assert pairs_of(read("He met his olde freinds.", spellings=str(table))) == ["old friend"]
    tagged = conllu("Olde/ADJ/olde freinds/NOUN")
    assert pairs_of(read(tagged, "a.conllu", spellings=str(table), forms="surface")) == ["old friends"]
    table.write_text("variant,standard\nhart,heart\nhart,hurt\n")
    with pytest.raises(UserError, match=r"variants\.csv, line 3: hart is given as both"):
        read("A hart.", spellings=str(table))


def test_french_tags_give_pairs_on_both_sides_and_no_english_lemmas(read):
    text = conllu(
        "Elle/PRON habite/VERB une/DET grande/ADJ maison/NOUN blanche/ADJ depuis/ADP longtemps/ADV",
        "Il/PRON donne/VERB aux/ADP enfants/NOUN sages/ADJ raison/NOUN et/CCONJ ses/DET gros/ADJ bras/NOUN",
        "Rouge/ADJ",
    )
    rows = read(text, "a.conllu")
    assert pairs_of(rows) == ["grande maison", "blanche maison", "sages enfants", "gros bras"]
    assert [row["noun_first"] for row in rows] == [[False, True], [True, False], []]
    assert {row["language"] for row in rows} == {"fr"}
    assert pairs_of(read(text, "a.conllu", adjective_position="after")) == ["blanche maison", "sages enfants"]
    with pytest.raises(UserError, match='is in the language "fr", but language = "en"'):
        read(text, "a.conllu", language="en")


def test_the_setting_language_decides_where_the_text_is_too_short(read):
    assert pairs_of(read(conllu("casas/NOUN viejas/ADJ"), "a.conllu", language="ES")) == ["viejas casas"]
    with pytest.raises(ValueError, match="no ISO 639-1 code"):
        Settings(language="French", corpus={"sources": ["a"]})


def test_lemmas_with_alternatives_or_unknown(read):
    text = conllu("warme/ADJ/warm Speisen/NOUN/Speise|Speisen", "alte/ADJ/alt Blorks/NOUN/<unknown>")
    assert pairs_of(read(text, "a.conllu", language="de")) == ["warm speise", "alt blorks"]


def test_coordinated_adjectives_share_their_noun(read):
    text = conllu(
        "long/ADJ/_/5/amod wet/ADJ/_/1/conj and/CCONJ/_/4/cc grey/ADJ/_/2/conj days/NOUN/_/0/root",
        "days/NOUN/_/2/nsubj long/ADJ/_/0/root and/CCONJ/_/4/cc grey/ADJ/_/2/conj",
    )
    assert pairs_of(read(text, "a.conllu")) == ["long day", "wet day", "grey day"]


@pytest.fixture
def no_models(monkeypatch):
    monkeypatch.setattr("adnoun.corpus.taggers.installed_model", lambda language: None)


@pytest.mark.usefixtures("no_models")
def test_raw_text_in_another_language_stops_the_run_and_each_cure_works(read):
    for text in (FRENCH, FRENCH * 50):
        with pytest.raises(UserError, match=r'a\.txt is in the language "fr".*download fr_core_news_sm'):
            read(text)
    counts = Counter()
    rows = read(records(MODERN * 9, FRENCH * 4), "a.jsonl", other_languages="skip", counts=counts)
    assert ({row["document"] for row in rows}, counts["documents in other languages"]) == ({"d0"}, 1)
    assert len(read(FRENCH, language="en", other_languages="ignore")) == 1


@pytest.mark.usefixtures("no_models")
def test_a_quotation_old_spelling_and_a_stray_record_do_not_stop_it(read):
    assert len(read(MODERN * 30 + "\n\n" + FRENCH * 4, documents="paragraph")) == 34
    assert read("I haue receyued your lettres, and am ryght gladde to heare of youre good helthe.")
    counts = Counter()
    assert len(read(records(*[MODERN] * 30, FRENCH * 4), "a.jsonl", counts=counts)) == 30
    assert counts["stray documents in other languages"] == 1


@pytest.mark.usefixtures("no_models")
def test_an_untagged_heading_neither_stops_a_tagged_document_nor_makes_it_english(read):
    def tagged(words):
        return "".join(f"<w pos='{word.split('/')[1]}'>{word.split('/')[0]}</w> " for word in words.split())

    first = tagged("Elle/PRON habite/VERB une/DET maison/NOUN blanche/ADJ depuis/ADP longtemps/ADV")
    body = f"<head>Un grand secret</head><p>{first}</p><p>———</p><p>{tagged('bras/NOUN nus/ADJ')}</p>"
    counts = Counter()
    rows = read(f"<TEI><text><body>{body}</body></text></TEI>", "a.xml", counts=counts)
    assert pairs_of(rows) == ["blanche maison", "nus bras"]
    assert counts["untagged passages"] == 1


def test_each_language_goes_to_its_own_tagger(read, tmp_path):
    model = pytest.importorskip("spacy").blank("fr")
    ruler = model.add_pipe("attribute_ruler")
    ruler.add([[{"LOWER": "vieille"}]], {"POS": "ADJ", "LEMMA": "vieux"})
    ruler.add([[{"LOWER": "femme"}]], {"POS": "NOUN"})
    model.to_disk(tmp_path / "model")
    french = FRENCH.replace("vieille femme", "_vieil\u00adle_ fem\u00adme") * 4
    rows = read(records(french, MODERN * 4, french), "a.jsonl", tagger=str(tmp_path / "model"))
    assert pairs_of(rows) == ["vieux femme"] * 4 + OLD_PAIRS * 4 + ["vieux femme"] * 4
    assert rows[0]["tokens"][1:3] == ["vieil\u00adle", "fem\u00adme"]


def test_the_play_of_1706(shared):
    assert len(pairs_of(read_corpus(shared / "text/old/ecco-K000039.xml.gz"))) >= 400


def test_french_tags_alone_find_most_of_what_the_arcs_do(shared):
    path = shared / "text/other-languages/fr_gsd-ud-test.conllu.gz"
    found, gold = (
        Counter((at, pair) for at, row in enumerate(read_corpus(path, pairs=way)) for pair in pairs_of([row]))
        for way in ("adjacent", "dependencies")
    )
    assert (found & gold).total() >= 0.8 * max(found.total(), gold.total())


def test_the_step_uses_the_settings_and_says_what_it_decided(study, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/1720.txt").write_text(OLD.replace("old", "olde"))
    (tmp_path / "texts/1850.conllu").write_text(
        conllu("Elle/PRON habite/VERB une/DET maison/NOUN blanche/ADJ/blanc depuis/ADP longtemps/ADV")
    )
    (tmp_path / "variants.csv").write_text("variant,standard\nolde,old\n")
    run = study(tmp_path, '[corpus]\nsources = ["texts"]\nspellings = "variants.csv"\n', stage="corpus")
    rows = sorted(run.arrow("sentences").to_pylist(), key=lambda row: row["year"])
    assert pairs_of(rows) == [*OLD_PAIRS, "blanc maison"]
    assert [(row["language"], row["noun_first"]) for row in rows] == [("en", [False] * 3), ("fr", [True])]
    notes = " ".join(run.outputs["corpus"].notes)
    assert "1 en, 1 fr" in notes
    assert "common nouns capitals, which therefore count: 1." in notes
