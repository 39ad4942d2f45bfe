"""Ranking phrases, with names and quantifiers set apart."""

import numpy as np
import pyarrow as pa

from adnoun.idioms.occurrences import PhraseForms

# Adjectives that count, order or point. They go with any noun, so their phrases say nothing about meaning.
_QUANTIFIERS = (
    "many much more most few fewer less least several various numerous multiple countless enough all any "
    "some each every no both either neither other another same such own certain particular respective latter "
    "former only whole entire additional further next last past previous following subsequent first second "
    "third fourth fifth sixth seventh eighth ninth tenth half"
)
_NAME_SHARE = 0.5


def rank(fits: pa.Table, forms_by_phrase: dict[str, PhraseForms], listed: set[str]) -> pa.Table:
    """The table `phrases`, most idiomatic first.

    A phrase is ranked if it has enough evidence and the user listed it, or it is no name or quantifier.
    """
    phrases = fits["phrase"].to_pylist()
    is_name = fits["capitalised"].fill_null(0).to_numpy() > _NAME_SHARE
    quantifies = [phrase.split()[0] in _QUANTIFIERS.split() or phrase[0].isdigit() for phrase in phrases]
    kinds = np.select([is_name, np.array(quantifies, bool)], ["name", "quantifier"], "phrase")
    is_ranked = (fits["evidence"].to_numpy() == "enough") & (
        (kinds == "phrase") | np.isin(phrases, list(listed))
    )
    figures = [field.name for field in fits.schema if pa.types.is_floating(field.type)]
    table = pa.table(
        {"phrase": fits["phrase"], "rank": is_ranked, "kind": kinds, "evidence": fits["evidence"]}
        | {
            name: [getattr(forms_by_phrase[phrase], name) for phrase in phrases]
            for name in ("sentences", "occurrences")
        }
        | {name: fits[name] for name in figures}
    ).sort_by([("rank", "descending"), ("compositionality", "ascending"), ("phrase", "ascending")])
    places = np.arange(1, len(table) + 1, dtype=np.int32)
    return table.set_column(1, "rank", pa.array(places, mask=places > is_ranked.sum()))
