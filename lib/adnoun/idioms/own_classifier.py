"""A classifier fitted to the user's labels, for another encoder or another language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from adnoun.core.errors import UserError
from adnoun.corpus.phrases import locate
from adnoun.corpus.tagging import annotate
from adnoun.encoder.encoding import open_encoder
from adnoun.encoder.fitting import fit_classifier, phrase_folds
from adnoun.encoder.literalness import Classifier, UseVectors, encode_uses
from adnoun.encoder.models import EncoderRecord
from adnoun.idioms.inputs import Label
from adnoun.idioms.passes import Passes
from adnoun.idioms.use_reader import windows

_ENCODED = pa.schema({"number": pa.int64(), "vectors": pa.binary()})


@dataclass(frozen=True)
class OwnClassifier:
    """`held_out` has each label's log odds by a classifier that never saw its phrase, or NaN."""

    classifier: Classifier
    held_out: np.ndarray


def fit_own_classifier(
    passes: Passes,
    labels: Sequence[Label],
    record: EncoderRecord,
    folder: Callable[[], Path],
    tagger: str,
    language: str,
) -> OwnClassifier:
    """Encode the labelled sentences in tasks, and fit a classifier to those that hold their phrase."""

    def encode(rows: pa.Table) -> pa.Table:
        found = locate(rows["phrase"].to_pylist(), annotate(rows["text"].to_pylist(), tagger), language)
        found = found.append_column("text", rows["text"].take(found["row"]))
        vectors = encode_uses(open_encoder(folder(), 1), found["phrase"].to_pylist(), windows(found))
        packed = [row.tobytes() for row in np.hstack(vectors)]
        return pa.table([rows["number"].take(found["row"]), packed], schema=_ENCODED)

    given = [(n, each.phrase, each.sentence) for n, each in enumerate(labels) if each.literal is not None]
    if given:
        table = pa.table(list(zip(*given, strict=True)), ["number", "phrase", "text"])
        encoded = passes.collect(passes.map(passes.spread(table), encode, _ENCODED), _ENCODED)
    if not given or not len(encoded):
        raise UserError("No sentence in idioms.labels both holds its phrase and is literal or figurative.")
    encoded = encoded.sort_by("number")
    numbers = encoded["number"].to_numpy()
    packed = np.stack([np.frombuffer(row, np.float32) for row in encoded["vectors"].to_pylist()])
    uses = UseVectors(*np.hsplit(packed, len(UseVectors._fields)))
    phrases, literal = (
        np.array([getattr(labels[n], name) for n in numbers]) for name in ("phrase", "literal")
    )

    def fit(rows: np.ndarray) -> Classifier:
        return fit_classifier(record, uses.take(rows), phrases[rows].tolist(), literal[rows])

    everything = np.arange(len(numbers))
    classifier, held_out = fit(everything), np.full(len(labels), np.nan)
    for rows in filter(len, phrase_folds(phrases.tolist())):
        try:
            held_out[numbers[rows]] = fit(np.setdiff1d(everything, rows)).log_odds(uses.take(rows))
        except UserError:  # the other phrases' labels are too few, and the evaluation says so
            continue
    # As the run stores it, so that `detect` gives the answers that the tables have.
    return OwnClassifier(Classifier.from_json(classifier.to_json()), held_out)
