"""How often the intervals of figurative shares hold the truth, and how often a turn is found.

    python -m benchmarks.idiom_history

Each history is made of one phrase's real sentences in MAGPIE, scored by a classifier that never saw the
phrase, and dealt into ten decades with known shares.
"""

import numpy as np
import pyarrow as pa

from adnoun.core.periods import Periods
from adnoun.encoder.encoding import Encoder
from adnoun.encoder.models import prepare_encoder
from adnoun.idioms.through_time import ranked_changes, through_time
from benchmarks.common import print_table
from benchmarks.encoder_accuracy import cross_validated

DECADES = Periods((0,), 10, 0, 0)
FEWEST = 20
# The shares before and after 1850; documents a decade; uses a document; the correlation within a document.
CORPORA = [
    (0.1, 0.9, 30, 1, 0),
    (0.1, 0.9, 1, 30, 0),
    (0.2, 0.6, 30, 1, 0),
    (0.2, 0.8, 6, 5, 0.5),
    (0.0, 1.0, 30, 1, 0),
    (0.5, 0.5, 30, 1, 0),
    (1.0, 1.0, 30, 1, 0),
    (0.0, 0.0, 30, 1, 0),
    (0.9, 0.9, 200, 1, 0),
    (0.5, 0.5, 3, 10, 0.5),
    (0.5, 0.5, 2, 15, 0.99),
]


def simulate(pools: dict[str, list[np.ndarray]], corpus: tuple[float, float, int, int, float]) -> list[float]:
    """`pools` has each phrase's log odds in literal sentences, and in figurative ones."""
    before, after, documents, uses, likeness = corpus
    random, truth = np.random.default_rng(0), np.repeat([before, after], 5)
    document = np.repeat(np.arange(10 * documents), uses)
    histories = []
    for phrase, (literal, figurative) in pools.items():
        shares = np.repeat(truth, documents)
        if likeness:
            shares = random.beta(*(np.array([shares, 1 - shares]) * (1 / likeness - 1)))
        drawn = [random.choice(pool, len(document)) for pool in (figurative, literal)]
        table = {"year": 1800 + 10 * (document // documents), "document": document.astype(str)}
        table |= {"log_odds": np.where(random.random(len(document)) < shares[document], *drawn)}
        table |= dict.fromkeys(("sentence_id", "start", "end"), document) | {"text": table["document"]}
        histories.append(through_time(phrase, pa.table(table), DECADES))
    low, high = (np.array([each.periods[end] for each in histories]) for end in ("low", "high"))
    changes = ranked_changes(pa.concat_tables(each.change for each in histories)).to_pylist()
    measures = [(low <= truth) & (truth <= high), high - low, [row["changed"] for row in changes]]
    measures.append([row["changed"] and row["turn"] == 1850 for row in changes])
    return [float(np.mean(values)) for values in measures]


def report(phrases: np.ndarray, literal: np.ndarray, log_odds: np.ndarray) -> None:
    pools = {p: [log_odds[(phrases == p) & side] for side in (literal, ~literal)] for p in np.unique(phrases)}
    pools = {phrase: pool for phrase, pool in pools.items() if min(map(len, pool)) >= FEWEST}
    header = ["Before", "After", "Documents a decade", "Uses a document", "Correlation"]
    print_table(
        f"{len(pools)} phrases with {FEWEST} sentences of each kind",
        [*header, "Intervals that hold", "Mean width", "Called changed", "With the right decade"],
        [(*corpus, *simulate(pools, corpus)) for corpus in CORPORA],
    )


if __name__ == "__main__":
    labelled, scores = cross_validated(Encoder(prepare_encoder()), quick=False)
    report(labelled.phrases, labelled.literal, scores)
