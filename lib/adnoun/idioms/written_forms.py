"""Phrases outside English, where only the corpus can say which forms belong to which lemmas."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.words import normalise_array
from adnoun.corpus.phrases import PhraseFinder
from adnoun.idioms.passes import Passes

_KEYS = ["phrase", "form", "lemmas"]
_TALLIES = pa.schema(dict.fromkeys(_KEYS, pa.string()) | {"count": pa.int64()})


def written_forms(
    passes: Passes, listed: Iterable[str], pairs: Iterable[str], language: str, least: int
) -> dict[str, str]:
    """The phrases to study, each with its lemmas: "maison blanche" has "maison blanc".

    A listed phrase stays as it is. A pair of lemmas gives a phrase for each order in which it occurs `least`
    times, since *grand homme* is not *homme grand*, and that phrase is named by its commonest form.
    """
    listed = sorted(listed)
    orders = sorted({" ".join(pair.split()[::step]) for pair in pairs for step in (1, -1)})
    finder = passes.share(PhraseFinder([*listed, *orders], language))
    seen = passes.scan(["tokens", "lemmas", "starts"], lambda batch: _tally(finder(), batch), _TALLIES)
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    lemmas: dict[str, Counter[str]] = defaultdict(Counter)
    for row in passes.totals(seen, _KEYS, ["count"]).sort_by([(k, "ascending") for k in _KEYS]).to_pylist():
        lemmas[row["phrase"]][row["lemmas"]] += row["count"]
        if row["lemmas"] == row["phrase"]:
            forms[row["phrase"]][row["form"]] += row["count"]
    phrases = {phrase: next((each for each, _ in lemmas[phrase].most_common(1)), phrase) for phrase in listed}
    taken = set(phrases.values())
    for order in orders:
        if forms[order].total() >= least and order not in taken:
            phrases.setdefault(forms[order].most_common(1)[0][0], order)
    return dict(sorted(phrases.items()))


def _tally(finder: PhraseFinder, sentences: pa.Table) -> pa.Table:
    found = finder.find_words(sentences)
    (places, word_bounds), bounds = ragged.flatten(found["places"]), ragged.flatten(sentences["tokens"])[1]
    places = places.to_numpy() + bounds[found["row"].to_numpy()][ragged.rows_of(word_bounds)]
    words = (
        normalise_array(ragged.flatten(sentences[name])[0].take(places)) for name in ("tokens", "lemmas")
    )
    joined = (pc.binary_join(ragged.nest(each, word_bounds), " ") for each in words)
    return pa.table([found["phrase"], *joined, np.ones(len(found), np.int64)], schema=_TALLIES)
