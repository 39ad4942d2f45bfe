import pyarrow as pa

from adnoun.idioms.phrase_pairs import by_pair, with_written_phrases

PHRASES = pa.table(
    {
        "phrase": ["homme grand", "grand homme", "maison blanche", "nuit noire"],
        "lemmas": ["homme grand", "grand homme", "maison blanc", "nuit noir"],
        "occurrences": [5, 50, 20, 9],
        "compositionality": [0.9, 0.2, 0.8, None],
    }
)


def test_a_pair_gets_its_commonest_phrase():
    phrases = by_pair(PHRASES, "lemma", either_order=True)
    rated = {row["phrase"]: row["compositionality"] for row in phrases.to_pylist()}
    assert (rated["grand homme"], rated["blanc maison"], rated.get("noir nuit")) == (0.2, 0.8, None)
    rows = with_written_phrases(pa.table({"phrase": ["blanc maison", "grand homme"]}), phrases)
    assert rows["phrase"].to_pylist() == ["maison blanche", "grand homme"]


def test_the_order_counts_where_the_adjective_always_leads():
    assert (
        by_pair(PHRASES, "lemma", either_order=False)["phrase"].to_pylist()
        == PHRASES["phrase"].to_pylist()[:3]
    )
