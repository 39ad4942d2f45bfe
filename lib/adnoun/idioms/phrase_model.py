"""One phrase's task: Compositional LDA and the default score, from a sample of its sentences."""

from typing import Any

import numpy as np
import pyarrow as pa

from adnoun.idioms.clda import fit_phrase
from adnoun.idioms.contexts import Contexts
from adnoun.idioms.occurrences import OCCURRENCES
from adnoun.idioms.score import PHRASE_CUES, SCORER, fit_scorer
from adnoun.idioms.study_setup import StudySetup
from adnoun.idioms.summaries import SENSES, summarise
from adnoun.idioms.word_model import PhraseWord

_CLDA_FIGURES = ("kappa", "kappa_low", "kappa_high", "omega", "r_hat")
_FIGURES = ("compositionality", "low", "high", *_CLDA_FIGURES, *PHRASE_CUES)
PHRASE_FITS = pa.schema(
    {
        "phrase": pa.string(),
        "evidence": pa.string(),
        **dict.fromkeys(_FIGURES, pa.float64()),
        "capitalised": pa.float64(),
        "senses": pa.list_(pa.struct(SENSES)),
        "scorer": SCORER,
        "sentence_ids": pa.list_(pa.int64()),
        "lambdas": pa.list_(pa.float32()),
    }
)


def fit_model(phrase: str, sample: pa.Table | None, parts: pa.Table | None, setup: StudySetup) -> pa.Table:
    """One row of `PHRASE_FITS`, from the phrase's sampled `OCCURRENCES` and its `PHRASE_WORDS`, if any."""
    written, vocabulary, settings = setup.phrases[phrase], setup.vocabulary, setup.settings
    sample = (sample or OCCURRENCES.empty_table()).sort_by("sentence_id")
    known = {row["part"]: PhraseWord.from_row(row) for row in (parts.to_pylist() if parts else ())}
    first, last = (known.get(part) or PhraseWord.unseen(setup.priors) for part in written.parts)
    seed = setup.seed_of(phrase)
    scorer, estimate = fit_scorer(sample, written, first.collocates, last.collocates, vocabulary, seed)
    row: dict[str, Any] = {"phrase": phrase, "evidence": "none", "scorer": scorer.to_row()}
    row |= {"senses": [], "sentence_ids": [], "lambdas": []}
    if len(sample):
        contexts = Contexts.of(sample, written.words)
        documents = contexts.content(vocabulary)
        fit = fit_phrase(documents, first.senses, last.senses, setup.priors, settings.phrase_sweeps, seed)
        kappa = fit.kappa.mean(), *np.quantile(fit.kappa, [0.025, 0.975])
        row |= zip(
            _FIGURES, (*estimate[:3], *kappa, fit.omega.mean(), fit.r_hat, *estimate.cues), strict=True
        )
        informed = min(int(np.count_nonzero(contexts.words.lengths)), max(first.sentences, last.sentences))
        row |= {
            "evidence": "enough" if informed >= settings.min_sentences else "little",
            "capitalised": np.mean(sample["capitalised"]),
            "senses": summarise(phrase, fit.own, sample, vocabulary, keep_unassigned=False)[0],
            "sentence_ids": sample["sentence_id"].to_numpy(),
            "lambdas": fit.literal,
        }
    return pa.Table.from_pylist([row], PHRASE_FITS)
