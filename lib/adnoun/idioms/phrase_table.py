"""The table `phrases`: each phrase's default score and rank, with names and quantifiers set apart."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from adnoun.idioms.occurrences import periods_of
from adnoun.idioms.phrase_model import CLDA_FIGURES, FIGURES, sample_of
from adnoun.idioms.score import PHRASE_CUES
from adnoun.idioms.study_setup import StudySetup
from adnoun.idioms.use_sample import mean_log_odds
from adnoun.idioms.weights import WEIGHTS, logistic
from adnoun.settings.language import ENGLISH

_ENCODED = {"encoder_uses": pa.int64(), "encoder_log_odds": pa.float64(), "encoder_error": pa.float64()}
SCORES = pa.schema([*FIGURES, *_ENCODED.items()])

# Adjectives that count, order or point. They go with any noun, so their phrases say nothing about meaning.
_QUANTIFIERS = (
    "many much more most few fewer less least several various numerous multiple countless enough all any "
    "some each every no both either neither other another same such own certain particular respective latter "
    "former only whole entire additional further next last past previous following subsequent first second "
    "third fourth fifth sixth seventh eighth ninth tenth half"
)
_NAME_SHARE = 0.5
# Two imaginary uses that vary as a phrase's usually do keep a few real ones from looking certain.
_PRIOR_USES = 2
_Z = 1.96


def phrase_scores(fits: pa.Table, setup: StudySetup) -> pa.Table:
    """The `SCORES` of some `PHRASE_FITS`: their figures, and what the encoder has made of their uses."""
    rows: list[dict[str, float]] = []
    for row, phrase in enumerate(fits["phrase"].to_pylist()):
        read = len(fits["log_odds"][row])
        rows.append({"encoder_uses": read})
        if read:
            sample = sample_of(fits, row, has_encoder=True)
            log_odds = sample["log_odds"].to_numpy().astype(float)
            periods = periods_of(sample, setup.settings.period_length)
            mean, worth = mean_log_odds(log_odds, periods, setup.phrases[phrase].periods)
            squares = read * log_odds.var() + _PRIOR_USES * WEIGHTS.use_spread**2
            error = np.sqrt(squares / (read - 1 + _PRIOR_USES) / worth)
            rows[-1] |= {"encoder_log_odds": mean, "encoder_error": error}
    encoded = pa.Table.from_pylist(rows, pa.schema(_ENCODED))
    return pa.table([*fits.select(FIGURES.names).columns, *encoded.columns], schema=SCORES)


def default_log_odds(scores: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """Each phrase's log odds of being literal, and their standard error. NaN if the corpus lacks it."""
    corpus, corpus_error, encoder, encoder_error = (
        scores[name].to_numpy()
        for name in ("corpus_log_odds", "corpus_error", "encoder_log_odds", "encoder_error")
    )
    mix, is_read = WEIGHTS.phrase, ~np.isnan(encoder)
    # With too little evidence of its own, the corpus speaks neither for a phrase nor against it.
    corpus = np.where(is_read & (scores["evidence"].to_numpy() != "enough"), WEIGHTS.intercept, corpus)
    # Both errors come from the same sentences, but from different things in them.
    error = np.hypot(mix.encoder * encoder_error, mix.corpus * corpus_error)
    return np.where(is_read, mix(encoder, corpus), corpus), np.where(is_read, error, corpus_error)


def rank(scores: pa.Table, setup: StudySetup, lemmas: Mapping[str, str]) -> pa.Table:
    """The table `phrases`, most idiomatic first.

    A phrase is ranked if it has enough evidence and the user listed it, or it is no name or quantifier.
    """
    absent = setup.phrases.keys() - set(scores["phrase"].to_pylist())
    lacking = [{"phrase": phrase, "evidence": "none", "encoder_uses": 0} for phrase in absent]
    scores = pa.concat_tables([scores, pa.Table.from_pylist(lacking, SCORES)])
    phrases = scores["phrase"].to_pylist()
    is_name = scores["capitalised"].fill_null(0).to_numpy() > _NAME_SHARE
    quantifiers = set(_QUANTIFIERS.split()) if setup.language == ENGLISH else set()
    quantifies = [
        len(words) == 2 and (words[0] in quantifiers or words[0][0].isdigit())
        for words in map(str.split, phrases)
    ]
    kinds = np.select([is_name, np.array(quantifies, bool)], ["name", "quantifier"], "phrase")
    is_listed = np.array([phrase in setup.listed for phrase in phrases], bool)
    sentences = np.array([setup.phrases[phrase].sentences for phrase in phrases], np.int64)
    # The encoder needs no sentences of the words outside the phrase.
    is_readable = setup.has_encoder & (sentences >= setup.settings.min_sentences)
    evidence = np.where(is_readable, "enough", scores["evidence"].to_numpy()).astype(str)
    is_ranked = (evidence == "enough") & ((kinds == "phrase") | is_listed)
    log_odds, error = default_log_odds(scores)
    chances = {"compositionality": log_odds, "low": log_odds - _Z * error, "high": log_odds + _Z * error}
    chances |= {
        f"{source}_literal": scores[f"{source}_log_odds"].to_numpy() for source in ("encoder", "corpus")
    }
    table = pa.table(
        {"phrase": scores["phrase"], "rank": is_ranked, "kind": kinds, "evidence": evidence}
        | {"sentences": sentences}
        | {"occurrences": pa.array([setup.phrases[phrase].occurrences for phrase in phrases], pa.int64())}
        | {name: pa.array(logistic(values), from_pandas=True) for name, values in chances.items()}
        | {name: scores[name] for name in ("encoder_uses", *CLDA_FIGURES, *PHRASE_CUES, "capitalised")}
        | {"lemmas": pa.array([lemmas[phrase] for phrase in phrases], pa.string())}
    ).sort_by([("rank", "descending"), ("compositionality", "ascending"), ("phrase", "ascending")])
    places = np.arange(1, len(table) + 1, dtype=np.int32)
    return table.set_column(1, "rank", pa.array(places, mask=places > is_ranked.sum()))
