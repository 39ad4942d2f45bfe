"""Fitted senses as people read them: shares, distinctive words, examples, and each sentence's sense."""

import numpy as np
import pyarrow as pa

from adnoun.idioms.senses import SenseFit
from adnoun.idioms.vocabulary import IdiomVocabulary

SENSES = pa.schema(
    {
        "word": pa.string(),
        "sense": pa.int32(),
        "share": pa.float64(),
        "sentences": pa.int64(),
        "top_words": pa.list_(pa.string()),
        "examples": pa.list_(pa.string()),
    }
)
SENTENCE_SENSES = pa.schema(
    {"sentence_id": pa.int64(), "year": pa.int32(), "sense": pa.int32(), "probability": pa.float32()}
)
_TOP_WORDS = 12
_EXAMPLES = 3
_EXAMPLE_CHARACTERS = 220


def summarise(
    word: str, fit: SenseFit, rows: pa.Table, vocabulary: IdiomVocabulary, *, keep_unassigned: bool
) -> tuple[list[dict], pa.Table]:
    """The `SENSES` rows and the `SENTENCE_SENSES`. Sense 1 is the commonest.

    `rows` has the `sentence_id`, `year` and `text` of each document. One without an assigned token gets the
    prior's likeliest sense if `keep_unassigned`, and is otherwise left out.
    """
    held = fit.by_document()
    kept = np.flatnonzero(held.any(1) | keep_unassigned)
    held, rows = held[kept], rows.take(kept)
    theta = (held + fit.alpha) / (held.sum(1, keepdims=True) + fit.alpha.sum())
    by_size = np.argsort(-held.sum(0), kind="stable")
    chosen = by_size[theta[:, by_size].argmax(1)]
    sentences = np.bincount(chosen, minlength=held.shape[1])
    order = np.argsort(-sentences, kind="stable")

    words, counts, _ = fit.by_word()
    distinctive = counts * np.log((counts + 1) / (np.outer(vocabulary.frequencies[words], counts.sum(0)) + 1))
    # A word tells of a sense as far as it is that sense's own.
    distinctive *= counts / np.maximum(counts.sum(1, keepdims=True), 1)
    texts = rows["text"].to_pylist()
    readable = np.array([text is not None and len(text) <= _EXAMPLE_CHARACTERS for text in texts], bool)
    senses = []
    for number, k in enumerate(order[sentences[order] > 0], 1):
        top = np.argsort(-distinctive[:, k], kind="stable")[:_TOP_WORDS]
        top = words[top[counts[top, k] > 0]]
        shown = np.bincount(
            fit.documents.owners, np.isin(fit.documents.tokens, top, kind="table"), len(fit.documents)
        )[kept]
        best = np.lexsort((-shown.clip(max=3) * theta[:, k], ~readable))
        examples = [texts[i] for i in best[chosen[best] == k] if texts[i] is not None]
        row = word, number, sentences[k] / len(rows), sentences[k], vocabulary.words.take(top).to_pylist()
        senses.append(dict(zip(SENSES.names, (*row, examples[:_EXAMPLES]), strict=True)))
    columns = [rows["sentence_id"], rows["year"], np.argsort(order)[chosen] + 1, theta.max(1, initial=0)]
    return senses, pa.table(columns, names=SENTENCE_SENSES.names).cast(SENTENCE_SENSES)
