"""The table `usages`: every occurrence, scored with its phrase's model and by the encoder if it was read."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.idioms.occurrences import OCCURRENCES, PLACE
from adnoun.idioms.phrase_model import PHRASE_FITS, sample_of
from adnoun.idioms.phrase_table import default_log_odds, phrase_scores
from adnoun.idioms.score import Scorer
from adnoun.idioms.study_setup import StudySetup
from adnoun.idioms.use_reader import UseReader
from adnoun.idioms.verdicts import VERDICT, verdicts

USAGES = pa.schema([*PLACE, *VERDICT, ("lambda", pa.float32()), ("sampled", pa.bool_())])
# A common phrase's occurrences are scored in lots of about this many, each with a copy of its model.
_LOT, _LOT_TO_ENCODE = 20_000, 2_000
OCCURRENCES_BY_LOT = pa.schema([*OCCURRENCES, ("lot", pa.string())])
MODELS_BY_LOT = pa.schema(
    [
        *map(PHRASE_FITS.field, ("evidence", "scorer", "sentence_ids", "lambdas")),
        ("phrase_log_odds", pa.float64()),
        ("sampled", pa.list_(pa.string())),
        ("log_odds", pa.list_(pa.float32())),
        ("lot", pa.string()),
    ]
)


def count_lots(phrase: str, setup: StudySetup) -> int:
    return -(-setup.phrases[phrase].occurrences // (_LOT_TO_ENCODE if setup.settings.label_all else _LOT))


def occurrences_by_lot(occurrences: pa.Table, setup: StudySetup) -> pa.Table:
    phrases = occurrences["phrase"].to_pylist()
    counts = {phrase: count_lots(phrase, setup) for phrase in set(phrases)}
    numbers = (setup.draws(occurrences) * [counts[phrase] for phrase in phrases]).astype(int)
    lots = [f"{number} {phrase}" for number, phrase in zip(numbers.tolist(), phrases, strict=True)]
    return occurrences.append_column("lot", pa.array(lots, pa.string()))


def models_by_lot(fits: pa.Table, setup: StudySetup) -> pa.Table:
    """What scoring needs of some `PHRASE_FITS`, once for each lot of their occurrences."""
    phrases = fits["phrase"].to_pylist()
    lots = [(row, f"{n} {each}") for row, each in enumerate(phrases) for n in range(count_lots(each, setup))]
    sampled = [_places(sample_of(fits, row, setup.has_encoder)).to_pylist() for row in range(len(fits))]
    prior = default_log_odds(phrase_scores(fits, setup))[0]
    models = [*fits.select(MODELS_BY_LOT.names[:4]).columns, prior, sampled, fits["log_odds"], phrases]
    copies = pa.table(models, schema=MODELS_BY_LOT).take(pa.array([row for row, _ in lots], pa.int64()))
    return copies.drop_columns("lot").append_column("lot", pa.array([lot for _, lot in lots], pa.string()))


def score_usages(lot: pa.Table, model: pa.Table, setup: StudySetup, reader: UseReader | None) -> pa.Table:
    """The `USAGES` of one lot. λ is null for a sentence that CLDA was not fitted to."""
    lot = lot.sort_by([(name, "ascending") for name in ("sentence_id", "offset", "start")])
    sentence_ids, lambdas, sampled, log_odds = (
        model[name][0].values for name in ("sentence_ids", "lambdas", "sampled", "log_odds")
    )
    turns = pc.index_in(_places(lot), sampled)
    by_encoder = np.full(len(lot), np.nan)
    if reader:
        by_encoder[:] = pc.take(log_odds, turns).to_numpy()
        if setup.settings.label_all:
            unread = np.isnan(by_encoder)
            by_encoder[unread] = reader.log_odds(lot.filter(unread))
    scorer = Scorer.from_row(model["scorer"][0].as_py())
    cues = scorer.cues(lot, setup.vocabulary)
    by_phrase = scorer.log_odds if not reader or model["evidence"][0].as_py() == "enough" else np.nan
    judged = verdicts(by_encoder, by_phrase, cues, model["phrase_log_odds"][0].as_py())
    clda = pc.take(lambdas, pc.index_in(lot["sentence_id"], sentence_ids))
    return pa.table(
        [*lot.select(PLACE.names).columns, *judged.columns, clda, turns.is_valid()], schema=USAGES
    )


def _places(uses: pa.Table) -> pa.ChunkedArray:
    """What tells one use of a phrase from its others."""
    numbers = uses["sentence_id"], pc.add(uses["offset"], uses["start"])
    return pc.binary_join_element_wise(*(each.cast(pa.string()) for each in numbers), " ")
