"""Raw sentences to tokens, lemmas and tags."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from adnoun.corpus import capitals, context_rules
from adnoun.corpus.annotated import ANNOTATED, lemmatised
from adnoun.corpus.spellings import Speller
from adnoun.corpus.taggers import BUNDLED
from adnoun.corpus.tokens import Tokens, tokenise
from adnoun.settings.language import ENGLISH


def annotate(texts: Iterable[str] | pa.Array, tagger: str = BUNDLED) -> pa.Table:
    """One row a text: `text`, `tokens`, `lemmas`, `tags` (Universal) and `starts` (in characters).

    `tagger` is "bundled", which is for English, or the name or folder of a spaCy model.
    """
    texts = texts if isinstance(texts, pa.Array) else pa.array(list(texts), pa.string())
    if tagger == BUNDLED:
        return tag_raw(texts, tagger, Speller())
    from adnoun.corpus.spacy_tagger import load_model

    return tag_raw(texts, tagger, Speller(load_model(tagger, False).lang)).select(ANNOTATED.names)


def tag_raw(
    texts: pa.Array,
    tagger: str,
    speller: Speller,
    habits: pa.DictionaryArray | None = None,
    parse: bool = False,
) -> pa.Table:
    """An `ANNOTATED` table. spaCy adds `heads` and `relations`. For `habits`, see `capitals.lowered`."""
    tokens, starts, respelled = read_tokens(texts, speller, habits)
    if tagger == BUNDLED:
        return lemmatised(texts, tokens, starts, *context_rules.tag(respelled), speller, respelled)
    from adnoun.corpus.spacy_tagger import annotate_by_spacy

    return annotate_by_spacy(texts, tokens, starts, respelled, tagger, speller, parse)


def read_tokens(
    texts: pa.Array, speller: Speller, habits: pa.DictionaryArray | None
) -> tuple[Tokens, np.ndarray, Tokens]:
    """The tokens as written, where each starts, and the same tokens as a tagger should see them."""
    tokens, starts = tokenise(texts)
    respelled = speller.respell(tokens)
    return tokens, starts, capitals.lowered(respelled, habits) if speller.language == ENGLISH else respelled
