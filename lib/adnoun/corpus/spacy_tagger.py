"""Tagging, and dependency parsing, by any spaCy model."""

import re
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from adnoun.core import ragged
from adnoun.core.errors import UserError
from adnoun.corpus.annotated import lemmatised
from adnoun.corpus.spellings import Speller
from adnoun.corpus.tagsets import universal
from adnoun.corpus.tokens import Tokens
from adnoun.corpus.typography import characters
from adnoun.settings.language import ENGLISH

_SPACE = re.compile(r"[\s\u200b]")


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


def annotate_by_spacy(
    texts: pa.Array,
    tokens: Tokens,
    token_starts: np.ndarray,
    respelled: Tokens,
    name: str,
    speller: Speller,
    parse: bool,
) -> pa.Table:
    """An `ANNOTATED` table, and each token's `heads` (places in its sentence) and `relations`.

    The model reads the `respelled` words and cuts its own tokens, which are then stored as written.
    """
    fields: list[list[Any]] = [[] for _ in range(7)]
    words, seen, lemmas, tags, starts, heads, relations = fields
    lengths = []
    written = texts.to_pylist()
    lists = (tokens.to_lists(), ragged.nest(token_starts, tokens.bounds), respelled.to_lists())
    rewritten = list(map(_rewritten, written, *(column.to_pylist() for column in lists)))
    sentences = load_model(name, parse).pipe((text for text, _, _ in rewritten), batch_size=128)
    for text, (_, firsts, ends), sentence in zip(written, rewritten, sentences, strict=True):
        if parse and len(sentence) and not sentence.has_annotation("DEP"):
            raise UserError(
                f'The spaCy model {name} has no parser. Choose another, or set pairs = "adjacent".'
            )
        kept = [token for token in sentence if not token.is_space]
        place = {token.i: index for index, token in enumerate(kept)}
        lengths.append(len(kept))
        for token in kept:
            words.append(text[firsts[token.idx] : ends[token.idx + len(token) - 1]])
            seen.append(token.text)
            lemmas.append(token.lemma_ or None)
            tags.append(token.pos_ or (speller.language == ENGLISH and universal(token.tag_, "penn")) or "X")
            starts.append(firsts[token.idx])
            heads.append(place.get(token.head.i, -1))
            relations.append(token.dep_)
    bounds = ragged.bounds_of(lengths)
    tokens, respelled = (Tokens(*ragged.encode(pa.array(one, pa.string())), bounds) for one in (words, seen))
    tagged = ragged.encode(pa.array(tags, pa.string()))
    given = pa.array(lemmas, pa.string())
    table = lemmatised(texts, tokens, np.array(starts, np.int32), *tagged, speller, respelled, given)
    table = table.append_column("heads", ragged.nest(pa.array(heads, pa.int32()), bounds))
    return table.append_column("relations", ragged.nest(pa.array(relations, pa.string()), bounds))


def _rewritten(
    text: str, tokens: list[str], starts: list[int], respelled: list[str]
) -> tuple[str, list[int], list[int]]:
    """The respelled sentence, and where each of its characters starts and ends in the text as written."""
    parts: list[str] = []
    firsts, ends, done = [], [], 0
    for token, start, word in zip(tokens, starts, respelled, strict=True):
        if parts and _SPACE.search(text, done, start):
            parts.append(" ")
            firsts.append(done)
            ends.append(start)
        _, inner_firsts, inner_ends = characters(token)
        places = [min(at, len(inner_firsts) - 1) for at in range(len(word) - 1)] + [-1]
        firsts += [start, *(start + inner_firsts[at] for at in places[1:])]
        ends += [start + inner_ends[at] for at in places]
        parts.append(word)
        done = start + len(token)
    return "".join(parts), firsts, ends
