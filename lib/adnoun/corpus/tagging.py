"""Raw sentences to tokens, lemmas and tags."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.words import normalise_array
from adnoun.corpus import context_rules
from adnoun.corpus.lemmas import PLURALS_OF_THEIR_OWN, lemma
from adnoun.corpus.tokens import Tokens, tokenise

BUNDLED = "bundled"
MASK = "@"

_WORDS = pa.list_(pa.string())
ANNOTATED = pa.schema(
    {"text": pa.string(), "tokens": _WORDS, "lemmas": _WORDS, "tags": _WORDS, "starts": pa.list_(pa.int32())}
)


def annotate(texts: Iterable[str] | pa.Array, tagger: str = BUNDLED) -> pa.Table:
    """One row a text: `text`, `tokens`, `lemmas`, `tags` (Universal) and `starts` (in characters).

    `tagger` is "bundled", or the name or folder of a spaCy model.
    """
    texts = texts if isinstance(texts, pa.Array) else pa.array(list(texts), pa.string())
    if tagger != BUNDLED:
        from adnoun.corpus.spacy_tagger import annotate_by_spacy

        return annotate_by_spacy(texts, tagger).select(ANNOTATED.names)
    tokens, starts = tokenise(texts)
    return lemmatised(texts, tokens, starts, *context_rules.tag(tokens))


def lemmatised(
    texts: pa.Array,
    tokens: Tokens,
    starts: np.ndarray,
    tag_names: list[str],
    tag_ids: np.ndarray,
    given: pa.Array | None = None,
) -> pa.Table:
    """Tagged tokens as an `ANNOTATED` table. Lemmas that are not `given` are ours, and masks have none."""
    uses = pa.array(tokens.ids.astype(np.int64) * len(tag_names) + tag_ids).dictionary_encode()
    words, tags = np.divmod(uses.dictionary.to_numpy(), len(tag_names))
    spellings = [
        lemma(tokens.types[w], tag_names[t]) for w, t in zip(words.tolist(), tags.tolist(), strict=True)
    ]
    lemmas = pa.array(spellings, pa.string()).take(uses.indices)
    if given is not None:
        # Corpora disagree on "data" and "people". One spelling lets their counts be added up.
        is_ours = (
            ragged.is_among(lemmas, *PLURALS_OF_THEIR_OWN) & (np.array(tag_names, str) == "NOUN")[tag_ids]
        )
        lemmas = pc.if_else(is_ours, lemmas, pc.coalesce(normalise_array(given), lemmas))
    if MASK in tokens.types:
        masked = _masks(tokens)
        lemmas = pc.if_else(masked, "", lemmas)
        tag_names, tag_ids = [*tag_names, "X"], np.where(masked, len(tag_names), tag_ids)
    lists = [lemmas, pa.array(tag_names, pa.string()).take(tag_ids), starts]
    columns = [texts, tokens.to_lists(), *(ragged.nest(items, tokens.bounds) for items in lists)]
    return pa.table(columns, schema=ANNOTATED)


def _masks(tokens: Tokens) -> np.ndarray:
    """COCA and its kin hide words behind a run of @. One alone is a symbol."""
    is_mark = tokens.ids == tokens.types.index(MASK)
    with_next = is_mark[:-1] & is_mark[1:] & (np.diff(ragged.rows_of(tokens.bounds)) == 0)
    return np.append(with_next, False) | np.append(False, with_next)
