"""A use's probability of being literal and its label, from whatever evidence there is."""

import numpy as np
import pyarrow as pa

from adnoun.idioms.score import SENTENCE_CUES, Scorer
from adnoun.idioms.weights import WEIGHTS, labels, logistic

VERDICT = pa.schema(
    {"literal": pa.float64(), "label": pa.string(), "encoder_literal": pa.float64()}
    | {"corpus_literal": pa.float64(), **dict.fromkeys(SENTENCE_CUES, pa.float32())}
)


def verdicts(
    by_encoder: np.ndarray, by_phrase: np.ndarray | float, cues: np.ndarray, prior: float | None = None
) -> pa.Table:
    """The `VERDICT` on some uses. NaN stands for evidence that is lacking, and becomes null.

    The arguments are the encoder's log odds, the corpus's for the phrase, and the `SENTENCE_CUES`. A use that
    the encoder has not read starts from the `prior`, if one is given: the phrase's default log odds.
    """
    shift = Scorer.shift(cues)
    by_corpus = by_phrase + shift
    unread = by_corpus if prior is None else prior + shift
    read = np.where(np.isnan(by_corpus), by_encoder, WEIGHTS.use(by_encoder, by_corpus))
    literal = logistic(np.where(np.isnan(by_encoder), unread, read))
    chances = [
        pa.array(each, from_pandas=True) for each in (literal, *map(logistic, (by_encoder, by_corpus)))
    ]
    named = pa.array(labels(literal), pa.string(), mask=np.isnan(literal))
    measured = (pa.array(cue, from_pandas=True) for cue in cues.T.astype(np.float32))
    return pa.table([chances[0], named, *chances[1:], *measured], schema=VERDICT)
