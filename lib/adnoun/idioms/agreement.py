"""How well the scores agree with people's ratings of phrases and labels of sentences."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import logit
from scipy.stats import rankdata

from adnoun.core.correlation import spearman
from adnoun.idioms.inputs import WHOLE_FILE, Label, Rating
from adnoun.idioms.labelling import LABELLED, Labeller
from adnoun.idioms.passes import Passes
from adnoun.idioms.weights import WEIGHTS, labels, logistic

MEASURES = pa.schema(
    {"dataset": pa.string(), "measure": pa.string(), "value": pa.float64(), "cases": pa.int64()}
)
_SCORED = pa.schema([("number", pa.int64()), *LABELLED])
# A correlation needs this many phrases, and a phrase's AUC this many sentences of each kind.
MIN_CASES = 3


class Measure(NamedTuple):
    dataset: str
    measure: str
    value: float
    cases: int


def aucs_by_phrase(phrases: np.ndarray, scores: np.ndarray, gold: np.ndarray) -> dict[str, float]:
    """The chance that a literal sentence outscores an idiomatic one, for each phrase with enough of both."""
    aucs = {}
    for phrase, rows in _grouped(phrases).items():
        literal, figurative = gold[rows].sum(), (~gold[rows]).sum()
        if min(literal, figurative) >= MIN_CASES:
            wins = rankdata(scores[rows])[gold[rows]].sum() - literal * (literal + 1) / 2
            aucs[phrase] = float(wins / (literal * figurative))
    return aucs


def induction(phrases: pa.Table, ratings: list[Rating]) -> Iterator[Measure]:
    """Spearman's correlation over the rated phrases that have enough evidence."""
    scored = {row["phrase"]: row for row in phrases.to_pylist() if row["evidence"] == "enough"}
    for dataset in dict.fromkeys(rating.dataset for rating in ratings):
        rated = [rating for rating in ratings if rating.dataset == dataset and rating.phrase in scored]
        adjectival = [rating for rating in rated if rating.pos_pattern == "AN"]
        for suffix, chosen in {"": rated, "_adjective_noun": adjectival}.items():
            given = np.array([rating.compositionality for rating in chosen])
            for prefix, column in {"": "compositionality", "clda_": "kappa"}.items():
                scores = np.array([scored[rating.phrase][column] for rating in chosen])
                if len(chosen) >= MIN_CASES and not np.isnan(value := float(spearman(scores, given)[0])):
                    yield Measure(dataset, f"{prefix}spearman{suffix}", value, len(chosen))


def score_labelled(
    passes: Passes, given: Sequence[Label], labeller: Callable[[], Labeller], held_out: np.ndarray | None
) -> pa.Table:
    """The `literal` and `label` of each labelled sentence, in the corpus or not, beside its `gold`.

    `held_out` stands in for the encoder's log odds where its classifier was fitted to these very labels. A
    sentence is missing if it is neither literal nor idiomatic, lacks its phrase, or could not be held out.
    """
    table = pa.Table.from_pylist(
        [each._asdict() | {"number": n} for n, each in enumerate(given) if each.literal is not None],
        pa.schema(
            {"number": pa.int64(), "literal": pa.bool_()} | dict.fromkeys(Label._fields[:3], pa.string())
        ),
    ).rename_columns({"literal": "gold", "sentence": "text"})

    def label(rows: pa.Table) -> pa.Table:
        judged = labeller().label(rows["phrase"].to_pylist(), rows["text"].to_pylist())
        return judged.add_column(0, "number", rows["number"])

    scored = _SCORED.empty_table()
    if len(table):
        scored = passes.collect(passes.map(passes.spread(table), label, _SCORED), _SCORED).sort_by("number")
    literal = scored["literal"].to_numpy()
    if held_out is not None:
        by_encoder, by_corpus = (
            held_out[table["number"].to_numpy()],
            logit(scored["corpus_literal"].to_numpy()),
        )
        literal = logistic(np.where(np.isnan(by_corpus), by_encoder, WEIGHTS.use(by_encoder, by_corpus)))
    columns = {name: scored[name] for name in LABELLED.names} | {"literal": literal, "label": labels(literal)}
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns).filter(
        ~np.isnan(literal)
    )


def detection(judged: pa.Table) -> Iterator[Measure]:
    """Yield AUC, Brier score and balanced accuracy of the scored sentences, by data set and for all."""
    groups = _grouped(judged["dataset"].to_pylist())
    if len(groups) > 1:
        groups[WHOLE_FILE] = list(range(len(judged)))
    for dataset, rows in groups.items():
        phrases, gold, literal, label = (
            judged[n].to_numpy()[rows] for n in ("phrase", "gold", "literal", "label")
        )
        if aucs := aucs_by_phrase(phrases, literal, gold):
            yield Measure(dataset, "auc", float(np.mean(list(aucs.values()))), len(aucs))
        yield Measure(dataset, "brier", float(np.mean((literal - gold) ** 2)), len(rows))
        yield Measure(dataset, "brier_of_best_constant", float(gold.var()), len(rows))
        if gold.any() and not gold.all():
            credit = np.where(label == "unsure", 0.5, (label == "literal") == gold)
            yield Measure(
                dataset, "balanced_accuracy", float(credit[gold].mean() + credit[~gold].mean()) / 2, len(rows)
            )


def _grouped(keys: Iterable[str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for row, key in enumerate(keys):
        groups[key].append(row)
    return groups
