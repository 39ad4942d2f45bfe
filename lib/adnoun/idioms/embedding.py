"""Word vectors from the study's own corpus: PPMI of nearby words, reduced by SVD and whitened.

On the idiom measures they do as well as word2vec's, in a tenth of the time. The counts are whole numbers, so
the order in which sentences arrive changes nothing.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from adnoun.core.compiled import kernel
from adnoun.idioms.contexts import embedding_text
from adnoun.idioms.documents import Documents
from adnoun.idioms.passes import Passes
from adnoun.idioms.vocabulary import IdiomVocabulary
from adnoun.settings.idioms import IdiomsSettings
from adnoun.settings.language import ENGLISH
from adnoun.vectors.ppmi import positive_pmi
from adnoun.vectors.space import unit_rows
from adnoun.vectors.svd import dense_projection

_DIMENSIONS = 300
_CONTEXTS = 5000
_MIN_CONTEXT_COUNT = 20
# The basis is found from the commonest words; the rest are projected onto it, this many at a time.
_BLOCK = 10_000
# A neighbour at distance d counts 1/d, in sixtieths.
_UNIT = 60
_WINDOW = np.array([round(_UNIT / distance) for distance in range(1, 11)], np.int32)
_WHITENING_FLOOR = 0.2
_PACKED_TEXT = pa.schema({"task": pa.int32(), "tokens": pa.binary(), "lengths": pa.binary()})

# The two ends of the axis of concreteness (after Turney et al. 2011).
_CONCRETE = (
    "stone wood metal glass table chair door wall floor bottle cup knife box bag shirt shoe hand leg hair "
    "skin dog horse bird tree grass leaf water mud sand bread meat wheel rope truck kitchen wet wooden red"
)
_ABSTRACT = (
    "idea policy belief principle theory situation attitude issue reason justice economy politics strategy "
    "opinion responsibility success failure importance possibility approach argument decision relationship "
    "problem reform crisis opportunity concept truth influence career debate political moral financial"
)
_MIN_POLE_WORDS = 10
_unit = partial(unit_rows, shortest=1e-12)


def learn_in_a_task(
    passes: Passes, vocabulary: IdiomVocabulary, settings: IdiomsSettings, language: str
) -> IdiomVocabulary:
    """`with_vectors`, from a sample of the corpus that is gathered in one task."""
    known, stored = passes.share(vocabulary), vocabulary.to_arrow().schema

    def pack(batch: pa.Table) -> pa.Table:
        text = embedding_text(batch, known(), settings.embedding_tokens, settings.seed)
        arrays = text.tokens.astype(np.uint16), text.lengths.astype(np.int32)
        return pa.table([[0], *([array.tobytes()] for array in arrays)], schema=_PACKED_TEXT)

    def learn(packed: pa.Table) -> pa.Table:
        tokens, lengths = (b"".join(packed[name].to_pylist()) for name in ("tokens", "lengths"))
        text = Documents.of_lengths(np.frombuffer(tokens, np.uint16), np.frombuffer(lengths, np.int32))
        return with_vectors(known(), text, language).to_arrow()

    packed = passes.scan(["sentence_id", "lemmas"], pack, _PACKED_TEXT)
    learned = IdiomVocabulary.from_arrow(
        passes.collect(passes.group([packed], "task", learn, stored, 1), stored)
    )
    return replace(learned, quotes_per_word=vocabulary.quotes_per_word)


def with_vectors(vocabulary: IdiomVocabulary, text: Documents, language: str = ENGLISH) -> IdiomVocabulary:
    """The vocabulary with unit vectors learned from `text`, in which every token is a known word."""
    blocks = _ppmi_blocks(text, vocabulary)
    common = next(blocks)
    basis = dense_projection(common, _DIMENSIONS)
    vectors = _unit(np.concatenate([common @ basis, *(block @ basis for block in blocks)]))
    shares = vocabulary.background.astype(np.float32)
    vectors = (vectors - shares @ vectors) * vectors.any(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh((vectors.T * shares) @ vectors)
    whitened = vectors @ (axes / np.sqrt(variances.clip(0) + _WHITENING_FLOOR * variances.mean() + 1e-12))
    concreteness = _concreteness(vocabulary, vectors) if language == ENGLISH else None
    return replace(vocabulary, vectors=_unit(whitened).astype(np.float32), concreteness=concreteness)


def _ppmi_blocks(text: Documents, vocabulary: IdiomVocabulary) -> Iterator[np.ndarray]:
    contexts = min(
        _CONTEXTS, len(vocabulary), max(_DIMENSIONS, (vocabulary.counts >= _MIN_CONTEXT_COUNT).sum())
    )
    shares = (vocabulary.counts[:contexts] / vocabulary.counts[:contexts].sum()).astype(np.float32)

    for first in range(0, len(vocabulary), _BLOCK):
        counts = np.zeros((min(_BLOCK, len(vocabulary) - first), contexts), np.int32)
        _count_neighbours(text.tokens, text.offsets, first, _WINDOW, counts)
        rows = counts.view(np.float32)  # each row is replaced in its place
        for seen, row in zip(counts, rows, strict=True):
            row[:] = _unit(positive_pmi(seen.astype(np.float32), np.float32(seen.sum()) * shares, _UNIT))
        yield rows


@kernel
def _count_neighbours(
    tokens: np.ndarray, offsets: np.ndarray, first: int, window: np.ndarray, counts: np.ndarray
) -> None:
    """Add to row r of `counts` the neighbours of the word ``first + r``."""
    rows, contexts = counts.shape
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for i in range(start, end):
            place = tokens[i] - first
            if place < 0 or place >= rows:
                continue
            row = counts[place]
            for j in range(max(start, i - len(window)), min(end, i + len(window) + 1)):
                if j != i and tokens[j] < contexts:
                    row[tokens[j]] += window[abs(i - j) - 1]


def _concreteness(vocabulary: IdiomVocabulary, vectors: np.ndarray) -> np.ndarray | None:
    """Each word's place between abstract and concrete, standardised. None if the corpus lacks the poles."""
    poles = [ids[ids >= 0] for ids in (vocabulary.ids(pole.split()) for pole in (_CONCRETE, _ABSTRACT))]
    if min(map(len, poles)) < _MIN_POLE_WORDS:
        return None
    places = vectors @ (vectors[poles[0]].mean(0) - vectors[poles[1]].mean(0))
    return (places / (np.sqrt(vocabulary.background @ places**2) + 1e-12)).astype(np.float32)
