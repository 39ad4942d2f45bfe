"""Tokens and their tags, from any tagger or file, as a table with lemmas."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.core import ragged
from adnoun.core.words import normalise
from adnoun.corpus.lemmas import CLASS_OF_TAG, PLURALS_OF_THEIR_OWN, lemma
from adnoun.corpus.spellings import Speller
from adnoun.corpus.tokens import Tokens
from adnoun.settings.language import ENGLISH

MASK = "@"

_WORDS = pa.list_(pa.string())
ANNOTATED = pa.schema(
    {"text": pa.string(), "tokens": _WORDS, "lemmas": _WORDS, "tags": _WORDS, "starts": pa.list_(pa.int32())}
)
# What TreeTagger and others write where they have no lemma.
_NO_LEMMA = ("", "<unknown>", "<none>", "@card@", "@ord@")


def lemmatised(
    texts: pa.Array,
    tokens: Tokens,
    starts: np.ndarray,
    tag_names: list[str],
    tag_ids: np.ndarray,
    speller: Speller,
    respelled: Tokens,
    given: pa.Array | None = None,
) -> pa.Table:
    """Tagged tokens as an `ANNOTATED` table. Masks have no lemma.

    Where none is `given`, an English word gets our lemma, and a word of another language stands for itself.
    """
    is_english = speller.language == ENGLISH
    lemmas = _own_lemmas(respelled, tag_names, tag_ids, is_english)
    if given is not None:
        # Corpora disagree on "data" and "people". One spelling lets their counts be added up.
        is_ours = (
            ragged.is_among(lemmas, *PLURALS_OF_THEIR_OWN) & (np.array(tag_names, str) == "NOUN")[tag_ids]
        )
        lemmas = pc.if_else(is_ours & is_english, lemmas, pc.coalesce(_tidied(given, speller), lemmas))
    if MASK in tokens.types:
        masked = _masks(tokens)
        lemmas = pc.if_else(masked, "", lemmas)
        tag_names, tag_ids = [*tag_names, "X"], np.where(masked, len(tag_names), tag_ids)
    lists = [lemmas, pa.array(tag_names, pa.string()).take(tag_ids), starts]
    columns = [texts, tokens.to_lists(), *(ragged.nest(items, tokens.bounds) for items in lists)]
    return pa.table(columns, schema=ANNOTATED)


def _own_lemmas(tokens: Tokens, tag_names: list[str], tag_ids: np.ndarray, is_english: bool) -> pa.Array:
    uses = pa.array(tokens.ids.astype(np.int64) * len(tag_names) + tag_ids).dictionary_encode()
    words, tags = np.divmod(uses.dictionary.to_numpy(), len(tag_names))
    forms = pa.array(tokens.types, pa.string()).take(words)
    # Half of all distinct words are names and numbers, which need only be put in lower case.
    inflects = np.array([is_english and name in CLASS_OF_TAG for name in tag_names], bool)[tags]
    is_slow = inflects | ~pc.ascii_is_alnum(forms).to_numpy(zero_copy_only=False)
    spellings = [
        lemma(tokens.types[w], tag_names[t]) if is_english else normalise(tokens.types[w])
        for w, t in zip(words[is_slow].tolist(), tags[is_slow].tolist(), strict=True)
    ]
    lemmas = pc.replace_with_mask(pc.ascii_lower(forms), is_slow, pa.array(spellings, pa.string()))
    return lemmas.take(uses.indices)


def _tidied(lemmas: pa.Array, speller: Speller) -> pa.Array:
    """A file's or a model's lemmas as they are counted. Of alternatives (Speise|Speisen) the first counts."""
    encoded = lemmas.dictionary_encode()
    firsts = [given.strip("|").partition("|")[0] for given in encoded.dictionary.to_pylist()]
    tidy = [None if word in _NO_LEMMA else word for word in map(normalise, speller.spell(firsts))]
    return pa.array(tidy, pa.string()).take(encoded.indices)


def _masks(tokens: Tokens) -> np.ndarray:
    """COCA and its kin hide words behind a run of @. One alone is a symbol."""
    is_mark = tokens.ids == tokens.types.index(MASK)
    with_next = is_mark[:-1] & is_mark[1:] & (np.diff(ragged.rows_of(tokens.bounds)) == 0)
    return np.append(with_next, False) | np.append(False, with_next)
