"""The tables of scores, made from each noun's hits and distances."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import add
from typing import Any

import numpy as np
import pyarrow as pa

from adnoun.chaining.adjective_sets import ChosenSet
from adnoun.chaining.evaluation.bootstrap import Resampler, Totals
from adnoun.chaining.evaluation.noun_scores import SHUFFLED, NounScores
from adnoun.chaining.evaluation.period_loop import NOT_CHAINING, Evaluation
from adnoun.chaining.evaluation.rows import Row, coded, interval
from adnoun.counts.by_period import CountsByPeriod


def summarise(evaluation: Evaluation, looks_back: Mapping[str, bool]) -> dict[str, list[Row]]:
    """The rows of each table of scores. `looks_back` tells for each set whether its results do."""
    settings, counts = evaluation.settings, evaluation.counts
    resampler = Resampler(evaluation.noun_scores, settings.resamples, settings.seed)
    models = settings.model_names
    tables: dict[str, list[Row]] = defaultdict(list)
    for (name, novelty), periods in by_question(evaluation.noun_scores).items():
        of_question = {"set": name, "novelty": novelty}
        label = {"looks_back": looks_back[name]}
        by_period, by_band = [], defaultdict(list)
        for noun_scores in periods:
            matches = counts.matrices[noun_scores.period - counts.periods.length].sum(axis=1)[
                noun_scores.nouns
            ]
            bands = np.log10(np.maximum(matches, 1)).astype(int)
            parts = {band: resampler.totals(noun_scores, bands == band) for band in np.unique(bands).tolist()}
            for band, part in parts.items():
                by_band[band].append(part)
            totals = reduce(add, parts.values()) if parts else resampler.totals(noun_scores)
            by_period.append(totals)
            tables["coverage"].append(of_question | _coverage(noun_scores))
            for model in models:
                key = of_question | {"model": model, "period": noun_scores.period}
                figures = totals.figures(model)
                bandwidth, _ = evaluation.chosen.get((noun_scores.period, model, name, novelty), (None, None))
                headline = {column: figures[column] for column in ("novel_pairs", "precision", "js_distance")}
                tables["scores"].append(key | headline | {"bandwidth": bandwidth} | label)
                tables["intervals"].append(key | figures)
        pooled = reduce(add, by_period)
        for model in models:
            key, rival = of_question | {"model": model}, _best(pooled, models, apart_from=model)
            lead = pooled.precision(model) - (pooled.precision(rival) if rival else np.nan)
            figures = pooled.figures(model)
            figures |= {"rival": rival} | interval("lead", lead)
            tables["pooled"].append(key | {"periods": len(periods)} | figures | label)
            for band in sorted(by_band):
                limits = {"matches_from": 10**band if band else 0, "matches_to": 10 ** (band + 1) - 1}
                tables["by_frequency"].append(key | limits | reduce(add, by_band[band]).figures(model))
            if (SHUFFLED, model) in pooled.labels:
                loss = interval("loss", pooled.precision(model) - pooled.precision((SHUFFLED, model)))
                tables["controls"].append(key | pooled.figures((SHUFFLED, model)) | loss)
        tables["mechanisms"].append(of_question | _mechanism(pooled, models))
    return tables


def side_by_side(evaluations: Mapping[str, Evaluation]) -> list[Row]:
    """The rows of `comparison`: each source's pooled scores, and their difference from the first's."""
    (main, first), *_ = evaluations.items()
    resampler = Resampler(first.noun_scores, first.settings.resamples, first.settings.seed)
    pooled = {
        (source, *of_question): (len(periods), reduce(add, map(resampler.totals, periods)))
        for source, evaluation in evaluations.items()
        for of_question, periods in by_question(evaluation.noun_scores).items()
    }
    return [
        {"source": source, "set": name, "novelty": novelty, "model": model, "periods": periods}
        | totals.figures(model)
        | interval("difference", totals.precision(model) - pooled[main, name, novelty][1].precision(model))
        for (source, name, novelty), (periods, totals) in pooled.items()
        for model in first.settings.model_names
    ]


def by_question(noun_scores: Iterable[NounScores]) -> dict[tuple[str, str], list[NounScores]]:
    grouped = defaultdict(list)
    for each in noun_scores:
        grouped[each.set, each.novelty].append(each)
    return grouped


def noun_score_rows(evaluation: Evaluation) -> pa.Table:
    """The table `noun_scores`, from which the intervals are made and users can make tests of their own."""
    parts = [(each, model) for each in evaluation.noun_scores for model in evaluation.settings.model_names]
    part = np.repeat(np.arange(len(parts)), [len(each.nouns) for each, _ in parts])

    distances = np.concatenate([each.js_distance[model] for each, model in parts])
    columns = {
        "set": coded([each.set for each, _ in parts], part),
        "novelty": coded([each.novelty for each, _ in parts], part),
        "model": coded([model for _, model in parts], part),
        "period": np.array([each.period for each, _ in parts], np.int32)[part],
        "noun": coded(evaluation.counts.nouns, np.concatenate([each.nouns for each, _ in parts])),
        "novel_pairs": np.concatenate([each.novel_per_noun for each, _ in parts], dtype=np.int64),
        "hits": np.concatenate([each.hits[model] for each, model in parts]),
        "js_distance": pa.array(distances, from_pandas=True),
    }
    return pa.table(columns)


def period_sizes(counts: CountsByPeriod) -> list[Row]:
    return [
        {
            "period": period,
            "matches": int(matrix.sum()),
            "pairs": matrix.nnz,
            "member_pairs": int(np.count_nonzero(matrix.data >= counts.threshold)),
            "nouns": int(np.count_nonzero(np.diff(matrix.indptr))),
            "adjectives": int(np.count_nonzero(np.bincount(matrix.indices))),
            "partial": period in counts.periods.partial,
        }
        for period, matrix in counts.matrices.items()
    ]


def set_rows(counts: CountsByPeriod, sets: Mapping[str, ChosenSet]) -> list[Row]:
    return [
        {"set": name, "kind": chosen.kind, "adjective": word, "known": word not in chosen.unknown}
        for name, chosen in sets.items()
        if chosen.columns is not None
        for word in (*(counts.adjectives[i] for i in chosen.columns), *chosen.unknown)
    ]


def bandwidth_rows(evaluation: Evaluation) -> list[Row]:
    """The rows of `bandwidths`: every one used, and beside a learned one the others that were tried."""
    objective, rows = evaluation.settings.objective, []
    for key, (used, origin) in evaluation.chosen.items():
        period, model, name, novelty = key
        values: Mapping[float, Any] = (
            evaluation.searches[key].objectives if origin == "learned" else {used: None}
        )
        rows += [
            {"set": name, "novelty": novelty, "model": model, "period": period, "bandwidth": h}
            | {"chosen": h == used, "origin": origin, "objective": objective}
            | {"value": -value if value and objective == "js" else value}
            for h, value in sorted(values.items())
        ]
    return rows


def _coverage(noun_scores: NounScores) -> Row:
    return {
        "period": noun_scores.period,
        "nouns_with_vectors": noun_scores.nouns_with_vectors,
        "nouns": len(noun_scores.nouns),
        "novel_pairs": int(noun_scores.novel_per_noun.sum()),
        "nouns_left_out": noun_scores.left_out[0],
        "novel_pairs_left_out": noun_scores.left_out[1],
    }


def _best(totals: Totals, models: Iterable[str], apart_from: str | None = None) -> str | None:
    """The chaining model with the highest precision."""
    chaining = (model for model in models if model not in (*NOT_CHAINING, apart_from))
    return max(chaining, key=lambda model: totals.precision(model)[0], default=None)


def _mechanism(totals: Totals, models: Sequence[str]) -> Row:
    """Name the best chaining model if its lead over the baseline is clear, and otherwise the baseline."""
    best = _best(totals, models)
    rival = _best(totals, models, apart_from=best)

    def beats(other: str) -> bool:
        return (interval("lead", totals.precision(best) - totals.precision(other))["lead_low"] or 0) > 0

    if best is None or not totals.novel_pairs:
        return {"mechanism": None, "best": None, "rival": None, "clear": False}
    chains = beats("baseline")
    clear = chains and (rival is None or beats(rival))
    return {"mechanism": best if chains else "baseline", "best": best, "rival": rival, "clear": clear}
