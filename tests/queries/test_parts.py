"""Documents, authors and parts of a corpus: `document_pairs`, `corpus.where` and `contrast`."""

import csv
import json
import tarfile
from collections import Counter, defaultdict
from itertools import product
from math import erfc, log, log2, sqrt
from pathlib import Path
from random import Random

import pytest
from scipy.stats import false_discovery_control

import adnoun
from adnoun.core.errors import UserError
from adnoun.queries.contrast import contrast
from adnoun.queries.sentence_index import hold_sentences
from adnoun.workspace import Workspace
from adnoun.workspace.authors import run_authors
from adnoun.workspace.clean import clean
from adnoun.workspace.facts import CorpusFacts
from support.answered import folder_of
from support.pamphlets import RECORDS, SETTINGS, pamphlets

__all__ = ["pamphlets"]


def expected(keep=lambda record: True):
    counts = Counter()
    for name, year, _, _, pairs in filter(keep, RECORDS):
        counts.update({(name, year, *pair.split()): n for pair, n in pairs.items() if year})
    return counts


def assert_counts(run, wanted):
    rows = [tuple(row.values()) for row in run.arrow("document_pairs").to_pylist()]
    assert sorted(rows) == sorted((*key, count) for key, count in wanted.items())
    summed = Counter()
    for (_, year, adjective, noun), count in wanted.items():
        summed[adjective, noun, year] += count
    found = run.arrow("counts", ["adjective", "noun", "year", "count"]).to_pylist()
    assert sorted(tuple(row.values()) for row in found) == sorted((*key, n) for key, n in summed.items())


def by_pair(found):
    return {f"{pair.adjective} {pair.noun}": pair for pair in found.pairs}


def test_each_documents_pairs_sum_to_the_counts(pamphlets):
    assert_counts(pamphlets, expected())
    assert pamphlets.outputs["counts"].facts["undated"] == 2


def test_spark_sums_them_too_within_the_vocabulary(pamphlets, study):
    folder = folder_of(pamphlets)
    (folder / "nouns.txt").write_text("law\ncrown")
    (folder / "adjectives.txt").write_text("old")
    lists = 'counts.vocabulary={nouns="nouns.txt", adjectives="adjectives.txt"}'
    run = study(folder, SETTINGS, lists, "spark.partitions=2")
    assert_counts(run, {key: count for key, count in expected().items() if key[2] == "old"})
    assert run.outputs["counts"].facts["source_years"] == {"corpus": [1801, 1819]}


def test_authors_are_found_in_any_case_and_a_nameless_document_is_its_own(pamphlets):
    authors, documents = run_authors(pamphlets), pamphlets.arrow("documents").sort_by("document")
    assert authors.field.lower() == "author"
    assert dict(zip(documents["document"].to_pylist(), authors.of(documents).to_pylist(), strict=True)) == {
        "w1": "Ann Lee",
        "w2": "Ann Lee",
        "w3": "Bo Fox",
        "debate": "Bo Fox",
        "t1": "Cy Orr",
        "t2": "t2",
        "t3": "Cy Orr",
        "x1": "x1",
    }
    with pytest.raises(UserError, match=r"author_field: no document has a field autor\. Did you mean"):
        run_authors(pamphlets, "autor")


def test_where_leaves_only_the_chosen_documents_in_every_table(pamphlets, study, monkeypatch):
    monkeypatch.setattr("adnoun.stages.corpus.build", lambda job: pytest.fail("the texts were read again"))
    run = study(folder_of(pamphlets), SETTINGS, "corpus.where.party=tory", "name=tories")
    assert_counts(run, expected(lambda record: record[2] == "Tory"))
    documents = {row["document"]: (row["tokens"], row["pairs"]) for row in run.arrow("documents").to_pylist()}
    assert documents == {"t1": (20, 10), "t2": (20, 10), "t3": (4, 2), "debate": (6, 3)}
    totals = {row["year"]: row["tokens"] for row in run.arrow("totals").to_pylist()}
    assert totals == {1803: 20, 1815: 20, 1819: 6, None: 4}
    facts = CorpusFacts.load(run.outputs)
    assert (facts.documents, facts.sentences, facts.years) == (4, 25, [1803, 1819])
    assert run_authors(run).of(run.arrow("documents").sort_by("document"))[0].as_py() == "Cy Orr"
    results = adnoun.Results(run)
    assert [each.document for each in results.examples("free trade").examples] == ["t1"]
    assert [(y.year, y.per_million_words) for y in results.history("free trade").years] == [(1803, 1e6 / 20)]
    # The whole corpus stays for as long as a part of it does.
    others = [each.id for each in Workspace(run.store.uri).runs() if each.id != run.id]
    cleaned = clean(Workspace(run.store.uri), forget=others, dry_run=True)
    assert pamphlets.outputs["corpus"].key not in cleaned.output_keys
    assert not [path for path in cleaned.files if path.startswith("sentences/")]
    with pytest.raises(UserError, match=r'no document has the party "Torry"\. Did you mean Tory'):
        study(folder_of(pamphlets), SETTINGS, "corpus.where.party=Torry")


def test_a_sample_has_about_one_size_in_each_period_and_keeps_its_rates(pamphlets, study):
    run = study(folder_of(pamphlets), SETTINGS, "counts.sample=22")
    kept = {tuple(row.values())[:-1]: row["count"] for row in run.arrow("document_pairs").to_pylist()}
    assert_counts(run, kept)
    assert Counter(kept) <= expected()
    # The 1800s have 22 matches, and the 1810s 42.
    assert sum(count for key, count in kept.items() if key[1] < 1810) == 22
    assert 14 <= sum(count for key, count in kept.items() if key[1] >= 1810) <= 30
    for row in run.arrow("counts").to_pylist():
        if row["year"] == 1812:
            assert row["per_million"] == pytest.approx(row["count"] * 1e6 / (40 * 22 / 42))


def test_a_contrast_matches_a_calculation_by_hand(pamphlets):
    found = contrast(pamphlets, "Party", "whig", "Tory")
    assert (found.a.documents, found.a.tokens, found.b.documents, found.b.tokens) == (4, 68, 4, 50)
    pair, share = by_pair(found)["free trade"], 68 / 118
    assert (pair.count_a, pair.count_b, pair.documents_a, pair.documents_b) == (12, 1, 3, 1)
    assert (pair.per_million_a, pair.per_million_b) == pytest.approx((12e6 / 68, 1e6 / 50))
    assert pair.log_ratio == pytest.approx(log2((12 / 68) / (1 / 50)))
    assert pair.log_likelihood == pytest.approx(
        2 * (12 * log(12 / (13 * share)) + log(1 / (13 - 13 * share)))
    )
    whigs, tories = [(4, 12), (3, 12), (5, 40), (0, 4)], [(1, 20), (0, 20), (0, 4), (0, 6)]
    assert pair.dispersion_a == pytest.approx(sum(abs(n / 12 - size / 68) for n, size in whigs) / 2)
    ours, theirs = (sum((n - size * 13 / 118) ** 2 for n, size in part) for part in (whigs, tories))
    variance = share * (1 - share) * (ours + theirs)
    assert variance > max(share * (1 - share) * 13, (1 - share) ** 2 * ours + share**2 * theirs)
    assert pair.p == pytest.approx(erfc((12 - 13 * share) / sqrt(2 * variance)))
    assert by_pair(found)["sweet cabbage"].log_ratio == pytest.approx(log2((12 / 68) / (0.5 / 50)))


def test_sentences_that_are_held_in_memory_give_the_same_contrast(pamphlets):
    again = Workspace(pamphlets.store.uri).run(pamphlets.id)
    hold_sentences(again)
    for field, part in (("party", "Whig"), ("year", 1819)):
        assert contrast(again, field, part, by="author") == contrast(pamphlets, field, part, by="author")


def test_one_documents_burst_does_not_lead_the_list(pamphlets):
    found = contrast(pamphlets, "party", "Whig", "Tory")
    pairs = by_pair(found)
    assert pairs["sweet cabbage"].log_likelihood > pairs["free trade"].log_likelihood
    assert list(pairs) == ["free trade", "sweet cabbage", "old crown", "old law"]
    assert pairs["sweet cabbage"].log_ratio_low < 0 < pairs["free trade"].log_ratio_low
    assert not found.clear
    assert "8 documents, which is seldom enough" in found.notes[0]


def test_periods_ranges_the_rest_and_one_word(pamphlets):
    def counts(*arguments, **options):
        found = contrast(pamphlets, *arguments, min_count=1, **options)
        return {name: (pair.count_a, pair.count_b) for name, pair in by_pair(found).items()}

    by_decade = {"free trade": (8, 5), "free press": (2, 9)}
    assert counts("period", 1805, 1810, word="free") == by_decade
    assert (
        counts("year", "-1809", "1810s", word="Free")
        == counts("years", [1800, 1809], word="free")
        == by_decade
    )
    assert counts("party", "Whig", word="presses") == {"free press": (4, 0)}
    assert counts("party", "Whig", "Tory", word="law", where={"year": {"from": 1810}}) == {"old law": (3, 7)}
    assert counts("document", "w*", ["t1", "t2"], word="law") == {"old law": (6, 11)}
    assert by_pair(contrast(pamphlets, "party", "Whig", by="author"))["free trade"].documents_a == 2
    assert "both parts: 1 document" in contrast(pamphlets, "year", "1800-1812", "1812-").notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["prty", "Whig", "Tory"], "no document has a field prty. Did you mean party?"),
        (["party", "Whig", "Radical"], 'no document has the party "Radical". The values are: Tory; Whig'),
        (["party", "Whig", "whig"], "has no text of its own"),
        (["year", "1700s", "1800s"], "They run from 1801 to 1819"),
        (["party", "Whig", "--word", "crwn"], "Did you mean crown?"),
        (["party", "Whig", "--by", "writer"], "no document has a field writer"),
        (["party", "Whig", "--where", "year"], "Write FIELD=VALUE"),
        (["party", "Whig", "--output", "keys.doc"], "Cannot tell the format"),
    ],
)
def test_a_mistake_in_a_contrast_is_named(pamphlets, command, arguments, message):
    status, _, errors = command(pamphlets, "contrast", *arguments)
    assert status == 2
    assert message in errors


def test_the_command_prints_json_and_writes_every_pair(pamphlets, command, tmp_path):
    asked = ["contrast", "party", "Whig", "Tory", "--top", 1]
    status, printed, _ = command(pamphlets, *asked, "--json", "--output", tmp_path / "keys.csv")
    assert status == 0
    answer = adnoun.Results(pamphlets).contrast("party", "Whig", "Tory", top=1)
    assert json.loads(printed) == json.loads(json.dumps(answer.to_dict()))
    with (tmp_path / "keys.csv").open() as file:
        assert {row["noun"] for row in csv.DictReader(file)} == {"trade", "cabbage", "crown", "law"}
    assert "12 : 1" in command(pamphlets, *asked)[1]


def test_counts_without_texts_are_contrasted_by_year_alone(soups):
    found = contrast(soups, "period", 1900, 1920, word="stew", min_count=1)
    assert (found.per, found.a.pairs, found.b.pairs) == ("pairs", 28, 41)
    pair = by_pair(found)["hot stew"]
    assert (pair.count_a, pair.count_b, pair.documents_b, pair.log_ratio_low) == (0, 4, None, None)
    assert pair.log_likelihood == pytest.approx(2 * 4 * log(69 / 41))
    assert "name no documents" in found.notes[0]
    with pytest.raises(UserError, match="has no texts"):
        contrast(soups, "party", "Whig")


def test_a_contrast_of_counts_matches_plain_sums_whatever_the_row_groups(tmp_path, study, monkeypatch):
    monkeypatch.setattr("adnoun.workspace.store._ROW_GROUP_ROWS", 7)
    random = Random(0)
    keys = product(("old", "new", "odd"), [f"{a}{b}" for a in "bcdfg" for b in "aeiou"], range(1900, 1904))
    counts = {key: random.randint(1, 6) for key in keys if random.random() < 0.7}
    lines = (",".join(map(str, (*key, count))) for key, count in counts.items())
    (tmp_path / "counts.csv").write_text("\n".join(["adjective,noun,year,count", *lines]))
    run = study(tmp_path, 'counts.sources = "counts.csv"', stage="ingest")
    sums = defaultdict(lambda: [0, 0])
    for (adjective, noun, year), count in counts.items():
        if year != 1902:
            sums[f"{adjective} {noun}"][year == 1903] += count
    found = contrast(run, "year", "1900-1901", 1903, top=None)
    tested = {pair: own for pair, own in sums.items() if sum(own) >= 5}
    assert {name: [pair.count_a, pair.count_b] for name, pair in by_pair(found).items()} == tested
    assert len(set(map(tuple, tested.values()))) < len(tested) == found.tested
    rates = false_discovery_control([pair.p for pair in found.pairs])
    assert [pair.q for pair in found.pairs] == pytest.approx(rates)
    in_a, in_b = ([pair for pair in found.pairs if (pair.z >= 0) == is_a] for is_a in (True, False))
    assert [pair.z for pair in in_b] == sorted(pair.z for pair in in_b)
    assert contrast(run, "year", "1900-1901", 1903, top=9).pairs == in_a[:9] + in_b[:9]


def test_counts_are_contrasted_per_million_words_only_if_every_year_has_its_total(tmp_path, study):
    rows = ["old,law,1800,6", "new,law,1800,1", "old,law,1801,3", "old,law,1802,9", "old,law,1803,1"]
    (tmp_path / "counts.csv").write_text("\n".join(["adjective,noun,year,count", *rows]))
    (tmp_path / "totalcounts.txt").write_text("1800,2000000,1,1\t1801,1000000,1,1\t1802,500000,1,1")
    run = study(tmp_path, 'counts.sources = ["counts.csv", "totalcounts.txt"]', stage="ingest")
    found = contrast(run, "year", "1800-1801", 1802)
    [pair] = found.pairs
    assert (found.per, found.a.tokens, pair.per_million_a, pair.per_million_b) == ("words", 3_000_000, 3, 18)
    assert contrast(run, "year", "1800-1801", "1802-1803").per == "pairs"
    with pytest.raises(UserError, match=r"Neither part has a pair with “laww”.*law"):
        contrast(run, "year", 1800, 1802, word="laww")


def test_a_run_of_the_first_release_can_be_contrasted(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "data" / "workspace-format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    run = Workspace(tmp_path / "work").run("texts")
    sentences = run.arrow("sentences", ["document", "tokens", "pairs"]).to_pylist()
    own = [row for row in sentences if row["document"] == sentences[0]["document"]]
    found = contrast(run, "document", own[0]["document"], min_count=1, top=None)
    assert found.a.tokens == sum(len(row["tokens"]) for row in own)
    counts = Counter(" ".join(pair.values()) for row in own for pair in row["pairs"])
    assert {name: pair.count_a for name, pair in by_pair(found).items() if pair.count_a} == counts
    [(first, matches), *_] = run.outputs["counts"].facts["years"]
    assert sum(pair.count_a for pair in contrast(run, "year", first, min_count=1, top=None).pairs) == matches
    assert run_authors(run).field is None
