"""How well the scores agree with people's ratings of phrases and labels of sentences."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.stats import rankdata

from adnoun.core.correlation import spearman
from adnoun.corpus.tagging import annotate
from adnoun.idioms.inputs import WHOLE_FILE, Label, Rating
from adnoun.idioms.occurrences import OccurrenceFinder
from adnoun.idioms.score import Scorer
from adnoun.idioms.usages import score_occurrences
from adnoun.idioms.vocabulary import IdiomVocabulary

MEASURES = pa.schema(
    {"dataset": pa.string(), "measure": pa.string(), "value": pa.float64(), "cases": pa.int64()}
)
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


def score_labelled(labels: list[Label], fits: pa.Table, vocabulary: IdiomVocabulary, tagger: str) -> pa.Table:
    """The verdict on each labelled sentence, in the corpus or not, beside its `gold` and `dataset`.

    A sentence is missing if its label is neither literal nor idiomatic, or its phrase is not in it.
    """
    scorers = dict(zip(fits["phrase"].to_pylist(), fits["scorer"], strict=True))
    labels = [label for label in labels if label.literal is not None and label.phrase in scorers]
    sentences = annotate([label.sentence for label in labels], tagger)
    judged = []
    for phrase, rows in _grouped(label.phrase for label in labels).items():
        found = OccurrenceFinder([phrase]).locate(sentences.take(rows), phrase, vocabulary)
        verdicts = score_occurrences(found, Scorer.from_row(scorers[phrase].as_py()), vocabulary)
        located = [labels[rows[number]] for number in found["sentence_id"].to_pylist()]
        verdicts = verdicts.append_column("gold", pa.array([label.literal for label in located], pa.bool_()))
        datasets = pa.array([label.dataset for label in located], pa.string())
        judged.append(verdicts.append_column("dataset", datasets))
    return pa.concat_tables(judged) if judged else pa.table({"dataset": pa.array([], pa.string())})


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
