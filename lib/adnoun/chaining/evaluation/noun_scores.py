"""The table `bootstrap_nouns`: each noun's hits and distances, from which every figure is summed.

It is stored with each period, so that other resamples, or one more period, need nothing scored again.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adnoun.chaining.evaluation.listed_models import controlled_names, scored_names
from adnoun.chaining.evaluation.measures import Outcome
from adnoun.chaining.evaluation.transition import QuestionKey, Request, Transition
from adnoun.core import ragged
from adnoun.settings.chaining import ChainingSettings

TABLE, SHUFFLED = "bootstrap_nouns", "shuffled"
SCHEMA = pa.schema(
    {
        "set": pa.string(),
        "novelty": pa.string(),
        "period": pa.int32(),
        "shuffled": pa.bool_(),
        "noun": pa.string(),
        "matches": pa.int64(),
        "novel_pairs": pa.int64(),
        "weight": pa.float64(),
        "hits": pa.list_(pa.float64()),
        "js_distance": pa.list_(pa.float64()),
    }
)


def bootstrap_rows(
    transition: Transition,
    rows: NDArray[np.int64],
    period: int,
    outcomes: Mapping[Request, Outcome],
    sample: Mapping[QuestionKey, NDArray[np.float64]] | None = None,
) -> pa.Table:
    """A row for each question and each noun at `rows` with novel pairs. The control gives its `sample`."""
    parts, nouns = [], pa.array(transition.words(rows), pa.string())
    for key in dict.fromkeys(request.key for request in outcomes):
        own = [outcome for request, outcome in outcomes.items() if request.key == key]
        sizes = transition.questions[key].novel_per_noun[rows]
        weights = np.sign(sizes) if sample is None else sample[key][rows]
        kept = np.flatnonzero(weights)
        bounds = ragged.bounds_of(np.full(len(kept), len(own)))
        measures = [each.hits for each in own], [each.js_distance for each in own]
        columns = [
            *(pa.repeat(value, len(kept)) for value in (key.set, key.novelty, period, sample is not None)),
            nouns.take(kept),
            *(values[kept] for values in (transition.matches[rows], sizes, weights)),
            *(
                ragged.nest(pa.array(np.column_stack(m)[kept].ravel(), from_pandas=True), bounds)
                for m in measures
            ),
        ]
        parts.append(pa.table(columns, SCHEMA.names).cast(SCHEMA))
    return pa.concat_tables(parts)


@dataclass(frozen=True)
class NounScores:
    """How the models did on one set, rule and period. `hits` and `js_distance` are nouns × `labels`.

    A label is a model's name, or (SHUFFLED, name). A noun's weight is the number of nouns that it stands for.
    """

    labels: tuple[Hashable, ...]
    nouns: NDArray[np.object_]
    matches: NDArray[np.int64]
    novel_pairs: NDArray[np.int64]
    weights: NDArray[np.float64]
    hits: NDArray[np.float64]
    js_distance: NDArray[np.float64]

    @classmethod
    def read(
        cls, read: Callable[[pc.Expression], pa.Table], key: QuestionKey, settings: ChainingSettings
    ) -> tuple["NounScores", "NounScores"]:
        """The scores of all the nouns, and those of the control's sample with real and shuffled vectors."""
        rows = read((pc.field("set") == key.set) & (pc.field("novelty") == key.novelty)).sort_by("noun")
        real, control = rows.filter(~pc.field(SHUFFLED)), rows.filter(pc.field(SHUFFLED))
        beside = real.take(pc.index_in(control["noun"], real["noun"]))
        names, shuffled = scored_names(settings), [(SHUFFLED, name) for name in controlled_names(settings)]
        return cls._of([(real, names)]), cls._of([(control, shuffled), (beside, names)])

    @classmethod
    def _of(cls, parts: list[tuple[pa.Table, list]]) -> "NounScores":
        def matrix(column: str) -> NDArray[np.float64]:
            flat = ((pc.list_flatten(rows[column]).to_numpy(), len(rows), len(own)) for rows, own in parts)
            return np.hstack([values.reshape(height, width) for values, height, width in flat])

        labels = tuple(label for _, own in parts for label in own)
        columns = (parts[0][0][name].to_numpy() for name in ("noun", "matches", "novel_pairs", "weight"))
        nouns, matches, novel_pairs, weights = columns
        return cls(labels, nouns, matches, novel_pairs, weights, matrix("hits"), matrix("js_distance"))
