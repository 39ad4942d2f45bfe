"""Scoring every occurrence with its phrase's fitted model."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.idioms.contexts import groups
from adnoun.idioms.occurrences import OCCURRENCES
from adnoun.idioms.score import SENTENCE_CUES, Scorer, labels
from adnoun.idioms.vocabulary import IdiomVocabulary

_PLACE = ["phrase", "sentence_id", "document", "year", "text", "start", "end"]
_VERDICT = pa.schema(
    {"literal": pa.float64(), "label": pa.string(), **dict.fromkeys(SENTENCE_CUES, pa.float32())}
)
_SCORED = pa.schema([*map(OCCURRENCES.field, _PLACE), *_VERDICT])
USAGES = pa.schema([*_SCORED, ("lambda", pa.float32())])


def score_occurrences(occurrences: pa.Table, scorer: Scorer, vocabulary: IdiomVocabulary) -> pa.Table:
    """The rows of `USAGES` for one phrase's `OCCURRENCES`, without the column `lambda`."""
    cues = scorer.cues(occurrences, vocabulary)
    literal = scorer.literal(cues)
    columns = [*occurrences.select(_PLACE).columns, literal, labels(literal), *cues.T.astype(np.float32)]
    return pa.table(columns, schema=_SCORED)


def score_usages(occurrences: pa.Table, fits: pa.Table, vocabulary: IdiomVocabulary) -> pa.Table:
    """`USAGES`, sorted by phrase, given the `PHRASE_FITS`. λ is null for a sentence not sampled."""
    places = {phrase: place for place, phrase in enumerate(fits["phrase"].to_pylist())}
    scored = [USAGES.empty_table()]
    in_order = occurrences.sort_by([("sentence_id", "ascending"), ("start", "ascending")])
    for phrase, rows in groups(in_order, "phrase").items():
        scorer, sampled, lambdas = (
            fits[name][places[phrase]] for name in ("scorer", "sentence_ids", "lambdas")
        )
        usages = score_occurrences(rows, Scorer.from_row(scorer.as_py()), vocabulary)
        where = pc.index_in(rows["sentence_id"], sampled.values)
        scored.append(usages.append_column("lambda", pc.take(lambdas.values, where)))
    return pa.concat_tables(scored).combine_chunks()
