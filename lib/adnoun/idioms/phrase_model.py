"""One phrase's task: Compositional LDA, the corpus's own score, and the sample of uses for the encoder."""

from typing import Any

import numpy as np
import pyarrow as pa

from adnoun.idioms.clda import fit_phrase
from adnoun.idioms.contexts import Contexts, nested
from adnoun.idioms.occurrences import PLACE
from adnoun.idioms.score import PHRASE_CUES, SCORER, fit_scorer
from adnoun.idioms.study_setup import StudySetup
from adnoun.idioms.summaries import SENSES, summarise
from adnoun.idioms.use_sample import SAMPLE, in_turn
from adnoun.idioms.word_model import PhraseWord

CLDA_FIGURES = ("kappa", "kappa_low", "kappa_high", "omega", "r_hat")
_FIGURES = ("corpus_log_odds", "corpus_error", *CLDA_FIGURES, *PHRASE_CUES, "capitalised")
FIGURES = pa.schema({"phrase": pa.string(), "evidence": pa.string(), **dict.fromkeys(_FIGURES, pa.float64())})
_MODELS = pa.schema(
    {
        "senses": pa.list_(pa.struct(SENSES)),
        "scorer": SCORER,
        "sentence_ids": pa.list_(pa.int64()),
        "lambdas": pa.list_(pa.float32()),
        "log_odds": pa.list_(pa.float32()),  # the encoder's, for as much of `sample` as it has read
    }
)
PHRASE_FITS = pa.schema([*FIGURES, *_MODELS, ("sample", pa.list_(pa.struct(SAMPLE)))])


def fit_model(occurrences: pa.Table, words: pa.Table, setup: StudySetup) -> pa.Table:
    """One row of `PHRASE_FITS`, from a phrase's thinned `OCCURRENCES` and its `PHRASE_WORDS`."""
    phrase = (occurrences or words)["phrase"][0].as_py()
    written, vocabulary, settings = setup.phrases[phrase], setup.vocabulary, setup.settings
    modelled = occurrences.filter(setup.is_modelled(occurrences)).sort_by("sentence_id")
    known = {row["part"]: PhraseWord.from_row(row) for row in words.to_pylist()}
    parts = [known.get(part) or PhraseWord.unseen(setup.priors) for part in written.parts]
    seed = setup.seed_of(phrase)
    scorer, estimate = fit_scorer(modelled, written, [part.collocates for part in parts], vocabulary, seed)
    row: dict[str, Any] = {"phrase": phrase, "evidence": "none", "scorer": scorer.to_row()}
    row |= {"senses": [], "sentence_ids": [], "lambdas": [], "log_odds": []}
    if len(modelled):
        contexts = Contexts.of(modelled, written.words)
        documents, senses = contexts.content(vocabulary), [part.senses for part in parts]
        fit = fit_phrase(documents, senses, setup.priors, settings.phrase_sweeps, seed)
        clda = fit.kappa.mean(), *np.quantile(fit.kappa, [0.025, 0.975]), fit.omega.mean(), fit.r_hat
        figures = scorer.log_odds, estimate.error, *clda, *estimate.cues, np.mean(modelled["capitalised"])
        informed = min(int(np.count_nonzero(contexts.words.lengths)), max(part.sentences for part in parts))
        row |= dict(zip(_FIGURES, figures, strict=True)) | {
            "evidence": "enough" if informed >= settings.min_sentences else "little",
            "senses": summarise(phrase, fit.own, modelled, vocabulary, keep_unassigned=False)[0],
            "sentence_ids": modelled["sentence_id"].to_numpy(),
            "lambdas": fit.literal,
        }
    size = setup.sample_sizes[phrase].total
    chosen = in_turn(occurrences, setup.draws(occurrences), settings.period_length, size)
    scores = scorer.log_odds + scorer.shift(scorer.cues(chosen, vocabulary))
    sample = pa.table([*chosen.select(PLACE.names).columns, scores], schema=SAMPLE)
    fits = pa.Table.from_pylist([row], pa.schema([*FIGURES, *_MODELS]))
    return fits.append_column("sample", nested(sample)).cast(PHRASE_FITS)


def sample_of(fits: pa.Table, row: int, has_encoder: bool) -> pa.Table:
    """A phrase's `SAMPLE` with its `log_odds`: the encoder's, and then only the uses that it has read."""
    sample = pa.Table.from_struct_array(fits["sample"][row].values)
    scores = fits["log_odds"][row].values if has_encoder else sample["corpus_log_odds"]
    return sample[: len(scores)].append_column("log_odds", scores)
