"""Tagging, and dependency parsing, by any spaCy model."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from adnoun.core import ragged
from adnoun.core.errors import UserError
from adnoun.corpus.tagging import lemmatised
from adnoun.corpus.tagsets import universal
from adnoun.corpus.tokens import Tokens


@cache
def load_model(name: str, parse: bool) -> Any:
    """The model without the components that we do not read."""
    try:
        import spacy

        model = spacy.load(name, exclude=["ner", "senter", *([] if parse else ["parser"])])
    except ImportError as error:
        raise UserError(f"The tagger {name} needs spaCy: pip install 'adnoun[spacy]' ({error}).") from None
    except OSError:
        raise UserError(
            f"The spaCy model {name} is not installed. Install it (python -m spacy download {name}), "
            'give its folder, or set tagger = "bundled".'
        ) from None
    if not model.pipe_names:
        raise UserError(f"The spaCy model {name} has no component that tags words. Choose a trained one.")
    return model


def annotate_by_spacy(texts: pa.Array, name: str, parse: bool = False) -> pa.Table:
    """An `ANNOTATED` table, and each token's `heads` (places in its sentence) and `relations`."""
    fields: list[list[Any]] = [[] for _ in range(6)]
    words, lemmas, tags, starts, heads, relations = fields
    lengths = []
    for sentence in load_model(name, parse).pipe(texts.to_pylist(), batch_size=128):
        if parse and len(sentence) and not sentence.has_annotation("DEP"):
            raise UserError(
                f'The spaCy model {name} has no parser. Choose another, or set pairs = "adjacent".'
            )
        kept = [token for token in sentence if not token.is_space]
        place = {token.i: index for index, token in enumerate(kept)}
        lengths.append(len(kept))
        for token in kept:
            words.append(token.text)
            lemmas.append(token.lemma_ or None)
            tags.append(token.pos_ or universal(token.tag_, "penn") or "X")
            starts.append(token.idx)
            heads.append(place.get(token.head.i, -1))
            relations.append(token.dep_)
    bounds = ragged.bounds_of(lengths)
    tokens = Tokens(*ragged.encode(pa.array(words, pa.string())), bounds)
    tag_names, tag_ids = ragged.encode(pa.array(tags, pa.string()))
    table = lemmatised(
        texts, tokens, np.array(starts, np.int32), tag_names, tag_ids, pa.array(lemmas, pa.string())
    )
    table = table.append_column("heads", ragged.nest(pa.array(heads, pa.int32()), bounds))
    return table.append_column("relations", ragged.nest(pa.array(relations, pa.string()), bounds))
