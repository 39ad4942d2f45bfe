import gzip
import json
import subprocess
import sys

import pytest

from adnoun.core.errors import UserError
from adnoun.corpus import tagger_identity
from adnoun.pipeline.plan import plan
from adnoun.pipeline.run import run_study
from adnoun.queries.check import check_study
from adnoun.settings import load_settings
from adnoun.spark.engine import Engine
from support.corpora import with_spacy_model

TEXTS = '[corpus]\nsources = ["texts"]\n'
FRENCH = (
    "La vieille maison était au bord de la rivière, et personne ne voulait y entrer pendant la nuit. " * 30
)
NO_PAIRS = "We/PRP sailed/VBD on/IN the/DT sea/NN ./.\n" * 300


def settings_for(folder, files, toml=TEXTS, *overrides):
    for name, content in (files | {"study.toml": toml}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load_settings(folder / "study.toml", list(overrides))


def test_a_small_corpus_is_shown_whole(tmp_path):
    files = {
        "texts/1850.txt": "The old houses stood on a green hill. We left the old houses.",
        "texts/notes.txt": "Title: Notes\nAuthor: Anne\nDate: 1860\n\nAn old house burned.",
        "texts/tagged.txt": "A/DT cold/JJ wind/NN blew/VBD ./.",
        "texts/.draft.txt": "A red door.",
    }
    texts = check_study(settings_for(tmp_path, files)).texts
    assert (texts.is_whole, texts.files, texts.sentences, texts.tokens, texts.pairs) == (True, 3, 4, 25, 5)
    assert texts.formats == {"tagged with penn tags": 1, "text": 2}
    years = [(one.origin, one.first, one.example) for one in texts.years]
    assert years == [("document", 1860, "notes"), ("file name", 1850, "1850"), ("undated", None, "tagged")]
    assert [(one.format, one.pairs_per_thousand) for one in texts.rates] == [("tagged", 200), ("text", 200)]
    first = texts.commonest_pairs[0]
    assert (first.adjective, first.noun, first.written, first.count) == ("old", "house", "old houses", 3)
    assert "The [old houses] stood on a [green hill]." in [one.text for one in texts.examples]
    assert ".draft.txt" in texts.left_out[0]
    assert not (tmp_path / "work").exists()


def test_a_sample_is_seeded_and_spread_over_the_files_and_along_them(tmp_path):
    files = {
        f"texts/{year}/letter{n}.txt": "A red door opened." for year in range(1800, 1900) for n in range(11)
    }
    early, late = (f"The {word} ship sailed to the town.\n" * 60_000 for word in ("old", "new"))
    settings = settings_for(tmp_path, files | {"texts/log.txt.gz": gzip.compress((early + late).encode())})
    texts = check_study(settings).texts
    assert (texts.is_whole, texts.files, texts.files_opened) == (False, 1101, 1000)
    assert (texts.years[0].first, texts.years[0].last) == (1800, 1899)
    assert {one.written for one in texts.commonest_pairs} == {"old ship", "new ship", "red door"}
    assert texts.sentences < 40_000
    assert texts == check_study(settings).texts


@pytest.mark.parametrize(
    ("files", "setting", "message"),
    [
        ({"1860/1875.txt": "A red door."}, "", "1860 or 1875"),
        ({"a.txt": FRENCH}, 'language="en"', 'is in the language "fr"'),
        ({"a.txt": FRENCH}, "corpus.other_languages=skip", "leaves out all 1 document"),
        ({"a.txt": NO_PAIRS}, "", "almost no adjective-noun pairs: 0 in 1,800 tokens"),
        ({"a.txt": " "}, "", "There is no text"),
        ({"a.txt": "A red door."}, "corpus.pairs=trees", "Raw text has no trees"),
        ({f"{n}.txt": "A red door." for n in range(99)} | {"z.pdf": "%PDF-1.4"}, "", r"z\.pdf is a PDF"),
    ],
)
def test_check_and_run_stop_alike_and_before_spark(tmp_path, monkeypatch, files, setting, message):
    monkeypatch.setattr(Engine, "spark", property(lambda _: pytest.fail("Spark was started")))
    files = {f"texts/{name}": text for name, text in files.items()}
    settings = settings_for(tmp_path, files, TEXTS, *filter(None, [setting]))
    for command in (check_study, run_study):
        with pytest.raises(UserError, match=message):
            command(settings)


def test_few_pairs_pass_if_the_user_says_so_or_in_a_small_part_of_the_corpus(tmp_path):
    settings = settings_for(tmp_path, {"texts/a.txt": NO_PAIRS}, TEXTS, "corpus.min_pair_rate=0")
    assert check_study(settings).texts.pairs == 0
    texts = check_study(settings_for(tmp_path, {"texts/b.txt": "A red door opened. " * 8000})).texts
    assert "a.txt, give almost no adjective-noun pairs" in texts.cautions[-1]


def test_undated_texts_stop_only_a_study_that_asks_for_chaining(tmp_path):
    assert check_study(settings_for(tmp_path, {"texts/a.txt": "A red door."})).texts.pairs == 1
    with pytest.raises(UserError, match="No document has a year"):
        check_study(settings_for(tmp_path, {}, TEXTS + "[chaining]\n"))


def test_counts_are_shown_and_their_faults_stop(tmp_path):
    table = "adjective,noun,year,count\nred,door,1850,2\nred,door,1900,3\nold,mill,1870,4\n"
    toml = '[counts]\nsources = ["a.csv"]\n'
    counts = check_study(settings_for(tmp_path, {"a.csv": table}, toml)).counts
    assert [(one.kind, one.rows, one.first, one.last) for one in counts.opened] == [
        ("count table", 3, 1850, 1900)
    ]
    assert [(one.noun, one.count) for one in counts.commonest_pairs] == [("door", 5), ("mill", 4)]
    with pytest.raises(UserError, match="line 5: the count 'many' is not a number"):
        check_study(settings_for(tmp_path, {"a.csv": table + "new,mill,1870,many\n"}, toml))


def test_the_command_needs_no_java(tmp_path):
    settings_for(tmp_path, {"texts/1850.txt": "The old houses fell."})
    call = [sys.executable, "-X", "importtime", "-m", "adnoun", "check", "study.toml", "--json", "--set"]
    done = subprocess.run([*call, "counts.forms=surface"], cwd=tmp_path, capture_output=True, text=True)
    assert json.loads(done.stdout)["texts"]["commonest_pairs"][0]["noun"] == "houses"
    assert "pyspark" not in done.stderr


def test_an_edited_table_of_spellings_makes_the_corpus_stale(tmp_path):
    toml = TEXTS + 'spellings = "spellings.csv"\n'
    tables = ({"spellings.csv": f"variant,standard\nolde,{word}\n"} for word in ("old", "aged"))
    keys = {
        plan(settings_for(tmp_path, {"texts/a.txt": "A mill."} | table, toml))[0].key({}) for table in tables
    }
    assert len(keys) == 2


def test_only_the_key_for_other_languages_follows_the_installed_models(tmp_path, monkeypatch):
    settings = settings_for(tmp_path, {"texts/a.txt": "A mill."})
    key = plan(settings)[0].key({})
    before = tagger_identity.with_installed_models(key)
    monkeypatch.syspath_prepend(with_spacy_model(tmp_path / "site", "fr_core_news_sm"))
    assert plan(settings)[0].key({}) == key
    assert tagger_identity.with_installed_models(key) != before
