"""Cutting sentences into tokens, in the manner of the Penn Treebank. Hyphenated words stay whole."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from adnoun.core import ragged
from adnoun.corpus.typography import HIDES_WORDS, without_typography

# Those that stand before a name or a number, and so end no sentence.
TITLES = (
    "Mr|Mrs|Ms|Messrs|Mme|Mlle|Dr|Prof|Rev|Hon|St|Mt|Ft|Gen|Col|Maj|Capt|Lt|Lieut|Sgt|Adm|Gov|Sen|Rep|Pres|"
    "MR|MRS|DR|ST|vs|viz|cf|Fig|Vol|vol|pp|ca|approx"
)
_ABBREVIATIONS = f"{TITLES}|Jr|Sr|Esq|Inc|Ltd|Co|Corp|Bros|etc|Jan|Feb|Aug|Sept|Oct|Nov|Dec"
_ABBREVIATED = f"{_ABBREVIATIONS}|{_ABBREVIATIONS.replace('s', 'ſ')}|Meſſrs|Meſsrs".split("|")

_LETTER = r"[\p{L}\p{M}\p{N}\u200c\u200d]"
_CLITIC = rf"(?i:n['’]t|['’](?:s|m|d|re|ve|ll))(?!{_LETTER})"
_TOKEN = regex.compile(
    rf"""(?:https?://|www\.)\S*[\w/]
    | [\w.+-]{{1,64}}@\w[\w-]*(?:\.\w+)+
    | (?:\p{{L}}\.){{2,}} | (?:{_ABBREVIATIONS}|[A-HJ-Z])\.(?!\.)
    | (?<={_LETTER}|\.){_CLITIC}
    | {_LETTER}(?:(?!{_CLITIC})(?:{_LETTER}|[-‐‑'’](?={_LETTER})
        |(?<=\d)[.,:/](?=\d)|(?<=\p{{Lu}})&(?=\p{{Lu}})))*
    | \.{{2,}} | -{{2,}} | `` | '' | &\#?\w{{2,8}}; | (?=\S)\X""",
    regex.VERBOSE,
)


@dataclass(frozen=True)
class Tokens:
    """The tokens of many sentences, end to end. Token i is `types[ids[i]]`."""

    types: list[str]
    ids: np.ndarray
    bounds: np.ndarray

    @classmethod
    def from_lists(cls, sentences: pa.Array | pa.ChunkedArray) -> "Tokens":
        words, bounds = ragged.flatten(sentences)
        return cls(*ragged.encode(words), bounds)

    def to_lists(self) -> pa.ListArray:
        return ragged.nest(pa.array(self.types, pa.string()).take(self.ids), self.bounds)


@lru_cache(maxsize=1 << 17)
def _cut(chunk: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The tokens between two spaces, and where each starts."""
    if not HIDES_WORDS.search(chunk):
        matches = list(_TOKEN.finditer(chunk))
        return tuple([match[0] for match in matches]), tuple([match.start() for match in matches])
    bare, starts, ends = without_typography(chunk)
    spans = [(starts[match.start()], ends[match.end() - 1]) for match in _TOKEN.finditer(bare)]
    return tuple([chunk[start:end] for start, end in spans]), tuple([start for start, _ in spans])


def _parts(chunks: pa.Array) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Distinct chunks cut up: the types; each part's type and start; each chunk's first part and size."""
    stems, marks = pc.utf8_slice_codeunits(chunks, 0, -1), pc.utf8_slice_codeunits(chunks, -1)
    stem_lengths = pc.utf8_length(stems).to_numpy()
    # Nearly all are a word, or a word and a mark. Only the others need the regular expression.
    is_word = pc.utf8_is_alnum(chunks).to_numpy(zero_copy_only=False)
    is_two = pc.utf8_is_alnum(stems).to_numpy(zero_copy_only=False) & (stem_lengths > 1)
    is_two &= ragged.is_among(marks, *'.,;:!?)"') & ~ragged.is_among(stems, *_ABBREVIATED)
    is_other = ~(is_word | is_two)
    cuts = [_cut(chunk) for chunk in chunks.filter(is_other).to_pylist()]
    sizes = 1 + is_two.astype(np.int32)
    sizes[is_other] = [len(cut[0]) for cut in cuts]
    bounds = ragged.bounds_of(sizes)

    others = pa.array([part for cut in cuts for part in cut[0]], pa.string())
    groups = [chunks.filter(is_word), stems.filter(is_two), marks.filter(is_two), others]
    firsts, of_others = bounds[:-1], np.flatnonzero(np.repeat(is_other, sizes))
    types, ids = ragged.encode(pa.concat_arrays(groups))
    part_ids, starts = np.empty_like(ids), np.zeros(len(ids), np.int32)
    part_ids[np.concatenate([firsts[is_word], firsts[is_two], firsts[is_two] + 1, of_others])] = ids
    starts[firsts[is_two] + 1] = stem_lengths[is_two]
    starts[of_others] = [start for cut in cuts for start in cut[1]]
    return types, part_ids, starts, firsts, sizes


def tokenise(texts: pa.Array) -> tuple[Tokens, np.ndarray]:
    """The tokens of each text, as written, and the character at which each starts in it.

    Marks of emphasis and invisible characters round a word belong to no token.
    """
    chunks, chunk_bounds = ragged.flatten(pc.split_pattern(texts, " "))
    encoded = chunks.dictionary_encode()
    distinct, chunk_ids = encoded.dictionary, encoded.indices.to_numpy()

    types, part_ids, part_starts, first_part, sizes = _parts(distinct)
    token_bounds = ragged.bounds_of(sizes[chunk_ids])
    chunk_of_token = ragged.rows_of(token_bounds)
    part = (
        np.arange(len(chunk_of_token), dtype=np.int32)
        + (first_part[chunk_ids] - token_bounds[:-1])[chunk_of_token]
    )
    chunk_starts = ragged.bounds_of(pc.utf8_length(distinct).to_numpy()[chunk_ids] + 1)
    chunk_starts = chunk_starts[:-1] - np.repeat(chunk_starts[chunk_bounds[:-1]], np.diff(chunk_bounds))
    starts = chunk_starts[chunk_of_token] + part_starts[part]
    return Tokens(types, part_ids[part], token_bounds[chunk_bounds]), starts
