"""The small studies in ../shared/cases, through the real step. Their README gives the right results."""

import shutil
import subprocess
import sys

import pytest

from adnoun.core.errors import UserError

pytestmark = pytest.mark.slow

PAIRS = {
    "text/capitalised-nouns": "honest man, good character, small box, old woman",
    "text/long-s": "honest man, small house",
    "text/ligature": "difficult question, old field",
    "text/soft-hyphen": "beautiful morning, old garden",
    "text/zero-width-space": "old house, red door",
    "text/gutenberg-italics": "dreadful night, old house, good heart",
    "text/gutenberg-licence": "old bridge",
    "text/html-refused": "old house, green hill, cold wind",
    "text/thumbs-db": "old house, green hill, cold wind, dark water",
    "tags/brown-tags": "old farmer, small field, red barn",
    "tags/penn-historical": "good frend, kind letter",
    "tags/conllx-own-tags": "old barn",
    "tags/vrt-stts": "alt haus",
    "tags/tagged-word-with-space": "old mill, red door",
    "tags/tree-escaped-bracket": "good news",
    "tags/coha-wlp-nul": "old house",
}
# The documents' years, in the order of their names.
YEARS = {
    "dates/gutenberg-ids-as-years": [None] * 8,
    "dates/one-serial-undates-all": [1850, 1860, 1870, None],
    "dates/metadata-date-column-ignored": [1861, 1892],
    "dates/table-date-column-ignored": [1850, 1900],
    "dates/metadata-unknown-falls-back": [1861, None],
    "dates/metadata-id-beats-file": [1900, 1950, 1850],
    "dates/metadata-path": [1850, 1900],
    "dates/tei-first-publication": [1903],
    "dates/vrt-date-on-other-element": [2013],
    "dates/clmet-header": [1751],
    "tags/penn-historical": [1579],
    "tags/coha-wlp-nul": [1850],
    "safety/sources-dot": [1850, 1860],
}
SENTENCES = {"dates/clmet-header": 1, "text/initials": 2, "tags/ptb-pos-sentences": 1}
NOTES = {"dates/one-serial-undates-all": "scan_0001.txt", "tags/tagged-word-with-space": "without a tag"}
STOPS = {
    "dates/wrong-years": r"(?s)1400 or 1850.*1860 or 1875.*BleakHouse.*orwell",
    "text/markup-as-text": r"1850\.rtf is an RTF file",
    "text/mixed-cp1252": r"1860\.txt is valid UTF-8",
    "text/french-as-english": 'is in the language "fr"',
    "safety/mixed-utf16": "utf-16",
}


@pytest.fixture
def run_case(shared, study, tmp_path):
    def run(name, *overrides, stage="corpus"):
        shutil.copytree(shared.parent / "cases" / name, tmp_path, dirs_exist_ok=True)
        return study(tmp_path, (tmp_path / "study.toml").read_text(), *overrides, stage=stage)

    return run


@pytest.mark.parametrize("name", sorted({*PAIRS, *YEARS, *SENTENCES}))
def test_a_case_gives_the_right_result(run_case, name):
    run = run_case(name)
    if name in PAIRS:
        found = {f"{row['adjective']} {row['noun']}" for row in run.arrow("pairs").to_pylist()}
        assert found == set(PAIRS[name].split(", "))
    if name in YEARS:
        assert run.arrow("documents").sort_by("document")["year"].to_pylist() == YEARS[name]
    if name in SENTENCES:
        assert len(run.arrow("sentences")) == SENTENCES[name]
    if name in NOTES:
        assert NOTES[name] in " ".join(run.outputs["corpus"].notes)


@pytest.mark.parametrize("name", STOPS)
def test_a_case_stops(run_case, name):
    with pytest.raises(UserError, match=STOPS[name]):
        run_case(name)


def test_a_stray_year_names_its_source(run_case):
    with pytest.raises(UserError, match=r"counts\.csv"):
        run_case("dates/gap-at-end", stage="chain")


def test_an_export_among_the_texts_does_not_count(run_case, tmp_path):
    run_case("safety/own-output-as-source")
    subprocess.run(
        [sys.executable, "-m", "adnoun", "export", "sentences", "texts/sentences.csv"], cwd=tmp_path
    )
    again = run_case("safety/own-output-as-source", "corpus.longest_sentence=999")
    assert sum(again.arrow("pairs")["count"].to_pylist()) == 6
