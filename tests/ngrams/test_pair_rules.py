import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adnoun.ngrams.formats import Format, identify
from adnoun.ngrams.pair_rules import PairRules
from adnoun.ngrams.scanner import Scanner
from support.shards import as_2020, as_counts, plain_counts


def lines(counts):
    return "".join(f"{ngram}\t1900\t{count}\t1\n" for ngram, count in counts.items()).encode()


def scan(text, *rules):
    scanner = Scanner("shard", held_rows=4096, rules=PairRules(*rules))
    return [row for batch in scanner.pairs(io.BytesIO(text)) for row in batch.to_pylist()], scanner


@pytest.mark.parametrize("layout", [bytes, as_2020])
def test_each_order_of_a_pair_has_its_own_row(layout):
    text = {"maison_NOUN blanche_ADJ": 50, "Maison_NOUN blanche_ADJ": 4, "blanche_ADJ maison_NOUN": 3}
    text |= dict.fromkeys(["maison_NOUN _ADJ_", "_NOUN_ blanche_ADJ", "maison_NOUN mère_NOUN"], 999)
    rows, _ = scan(layout(lines(text)), "both")
    pair = {"adjective": "blanche", "noun": "maison", "year": 1900}
    assert rows == [pair | {"count": 3, "noun_first": False}, pair | {"count": 54, "noun_first": True}]
    assert scan(layout(lines(text)), "after")[0] == rows[1:]
    assert scan(layout(lines(text)), "before")[0] == [pair | {"count": 3}]


WORDS = st.builds(
    str.__add__,
    st.sampled_from(["", "a", "É", "N", "J", "x_NOUN", "x_ADJ"]),
    st.sampled_from(["", "_ADJ", "_NOUN", "_NOUN_", "_PRON", "_CONJ"]),
)


@given(st.lists(st.lists(WORDS, min_size=1, max_size=3), max_size=30), st.sampled_from(["after", "both"]))
def test_the_scan_agrees_with_a_plain_reader(ngrams, position):
    text = "".join(f"{' '.join(words)}\t1900\t{at + 1}\t1\n" for at, words in enumerate(ngrams)).encode()
    scanner = Scanner("shard", None, 128, 7, PairRules(position))
    assert as_counts(scanner.pairs(io.BytesIO(text))) == plain_counts(text, position)


def test_a_capital_on_the_noun_marks_a_name():
    text = {"New_ADJ York_NOUN": 900, "Old_ADJ man_NOUN": 7, "old_ADJ Man_NOUN": 20, "old_ADJ man_NOUN": 1}
    text |= {"État_NOUN libre_ADJ": 3, "état_NOUN Libre_ADJ": 5}
    rows, scanner = scan(lines(text), "both", True)
    assert [(row["noun"], row["count"]) for row in rows] == [("état", 5), ("man", 8)]
    assert scanner.names == 923


def test_stored_words_keep_their_typography():
    rows, _ = scan(lines({"Beſt_ADJ ﬁeld_NOUN": 1}))
    assert (rows[0]["adjective"], rows[0]["noun"]) == ("beſt", "ﬁeld")


def test_noun_first_lines_show_a_shards_format():
    assert identify("x", b"title\nnote\n" + lines({"mer_NOUN bleue_ADJ": 1})) == Format.SHARD_2012
