"""Vectors from running text: one word2vec model that reads the periods in order.

A period starts from the weights of the one before, and trains on its own sample mixed with as much
earlier text, so that old usage is not forgotten. Cost therefore grows in line with the number of
periods, all periods share one space, and no period depends on a later one.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from gensim.models import Word2Vec
from numpy.typing import NDArray

from adnoun.settings.vectors import VectorSource
from adnoun.vectors.space import Vectors, unit_rows
from adnoun.vectors.text_sample import SENTENCES, TextSample, first_tokens, lowest_keys, token_count

DIMENSIONS = 96
# Four times gensim's default: a period gets few passes over little text.
_LEARNING_RATE = 0.1


def train_by_period(sample: TextSample, settings: VectorSource) -> Iterator[tuple[int, Word2Vec | None]]:
    """Each period with its model; None until some word has been seen `min_count` times."""
    words = np.array(sample.words, object)
    frequencies = np.zeros(len(words), np.int64)
    earlier, model = SENTENCES.empty_table(), None
    for period, new in sample.sentences.items():
        frequencies += np.bincount(pc.list_flatten(new["words"]).to_numpy(), minlength=len(words))
        known = np.flatnonzero(frequencies >= settings.min_count)
        if len(known) and len(new):
            random = np.random.default_rng([settings.seed, period])
            # The first model has all the text before it to catch up on.
            replayed = token_count(new if model else earlier)
            again = earlier.take(first_tokens(earlier, random.permutation(len(earlier)), replayed))
            mixed = pa.concat_tables([new, again])
            sentences = _as_lists(mixed["words"].take(random.permutation(len(mixed))), words)
            model = _grown(model, dict(zip(words[known], frequencies[known].tolist(), strict=True)), settings)
            model.train(sentences, total_examples=len(sentences), epochs=settings.epochs)
        earlier = lowest_keys([earlier, new], settings.sample_words)
        yield period, model


def word_vectors(model: Word2Vec, words: list[str], dimensions: int) -> Vectors:
    """Unit vectors of those of `words` that the model knows.

    A vector joins the word's input and output weights, each centred on the mean of these words:
    raw word2vec vectors share a large common direction, which follows frequency rather than meaning.
    """
    known = [word for word in words if word in model.wv.key_to_index]
    if not known:
        return Vectors([], np.empty((0, dimensions)))
    rows = [model.wv.key_to_index[word] for word in known]
    halves = [unit_rows(weights[rows]) for weights in (model.wv.vectors, model.syn1neg)]
    centred = np.hstack([unit_rows(half - half.mean(axis=0)) for half in halves])
    return Vectors(known, unit_rows(centred[:, :dimensions])).unit()


def _grown(previous: Word2Vec | None, frequencies: dict[str, int], settings: VectorSource) -> Word2Vec:
    """A model with the weights of the last. gensim's own update would miss words that grow common slowly."""
    model = Word2Vec(
        vector_size=((settings.dimensions or DIMENSIONS) + 1) // 2,
        window=settings.window,
        alpha=_LEARNING_RATE,
        seed=settings.seed,
        min_count=1,
        sorted_vocab=False,
        workers=1,  # more threads would race, and no two runs would agree
    )
    model.build_vocab_from_freq(dict(sorted(frequencies.items())))
    if previous is not None:
        rows = [model.wv.key_to_index[word] for word in previous.wv.index_to_key]
        model.wv.vectors[rows], model.syn1neg[rows] = previous.wv.vectors, previous.syn1neg
    return model


def _as_lists(sentences: pa.ChunkedArray, words: NDArray[np.object_]) -> list[list[str]]:
    tokens = words[pc.list_flatten(sentences).to_numpy()].tolist()
    bounds = [0, *np.cumsum(pc.list_value_length(sentences).to_numpy()).tolist()]
    return [tokens[start:end] for start, end in pairwise(bounds)]
