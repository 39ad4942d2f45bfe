"""The ranker as a model: it draws up each noun's shortlist, and scores it with a trained network."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import log_expit

from adnoun.chaining.block import Block
from adnoun.chaining.history import History
from adnoun.chaining.models import Model, Prototype, Scores
from adnoun.chaining.past import Frame, Past
from adnoun.chaining.ranker.factors import Floats
from adnoun.chaining.ranker.features import BlockEvidence, Evidence, gather
from adnoun.chaining.ranker.network import Network
from adnoun.compiled import kernel

# A noun's shortlist has this many adjectives, and some more for each of the set's that it already took.
SHORTLIST, SHORTLIST_A_PARTNER = 32, 3


@dataclass(frozen=True, eq=False)
class Trained:
    """The ranker's setting for one question."""

    network: Network
    novelty: str
    columns: NDArray[np.int64]


class Ranker(Model):
    """Its scores are log probabilities of becoming novel in the next period. Untrained, it is `prototype`.

    What it has fitted is the prototypes under the key None, and a `Recall`'s evidence under each rule.
    """

    name = "ranker"
    calibrated = True

    def fit(self, past: Past) -> dict[str | None, Any]:
        return {None: Prototype().fit(past)}

    def score(self, fitted: dict[str | None, Any], block: Block, trained: Trained | None) -> Scores:
        if trained is None:
            return Prototype().score(fitted[None], block, Prototype.bandwidth)
        rule = trained.novelty
        evidence = block.once((self.name, rule), lambda: BlockEvidence(fitted[rule], block))
        pairs = shortlist(evidence, trained.columns)
        log_odds = trained.network.log_odds(evidence.features(*pairs))
        return _with_tails(evidence.opening, *pairs, log_expit(log_odds))


class Recall:
    """The counts that the ranker may learn from under one rule, as the periods pass.

    Under `strict` an eligible pair was never seen, so all sightings are fair evidence: they are other pairs'.
    Under `paper` a sighting below the threshold would give away its own pair, and none is used.
    """

    def __init__(self, history: History, novelty: str) -> None:
        self._counts = history.counts.__getitem__ if novelty == "strict" else history.members
        self._ever = csr_array((len(history.nouns), len(history.adjectives)), dtype=np.float32)

    def add(self, period: int) -> None:
        self._ever = self._ever + self._counts(period).astype(np.float32)

    def evidence(self, frame: Frame) -> Evidence:
        now = frame.cut(self._counts(frame.period))
        return gather(frame.vectors[: frame.known], now, frame.cut(self._ever))


def shortlist(evidence: BlockEvidence, columns: NDArray[np.int64]) -> tuple[NDArray, NDArray]:
    """The eligible pairs worth a close look among `columns`, as places in the block and adjectives."""
    partners, places = evidence.known.partners, np.full(evidence.opening.shape[1], len(columns))
    places[columns] = np.arange(len(columns))
    pairs = np.empty((2, len(evidence.rows) * len(columns)), np.int32)
    count = _shortlist(
        evidence.opening, columns, places, evidence.rows, partners.indptr, partners.indices, *pairs
    )
    return pairs[0, :count].copy(), pairs[1, :count].copy()


@kernel
def _shortlist(
    opening: Any,
    columns: Any,
    places: Any,
    rows: Any,
    starts: Any,
    partners: Any,
    nouns: Any,
    adjectives: Any,
) -> int:
    """By a histogram of the opening scores, which is quicker than selecting and takes a few more."""
    bins, bins_a_unit = 512, np.float32(16)
    scores, depths = np.empty(len(columns) + 1, np.float32), np.empty(len(columns), np.int32)
    count = 0
    for noun, row in enumerate(rows):
        for place, column in enumerate(columns):
            scores[place] = opening[noun, np.uint32(column)]
        wanted = SHORTLIST
        for at in range(starts[row], starts[min(row + 1, len(starts) - 1)]):
            scores[places[partners[at]]] = -np.inf
            wanted += SHORTLIST_A_PARTNER * (places[partners[at]] < len(columns))
        top = np.float32(-1e30)
        for place in range(len(columns)):
            if scores[place] > top:
                top = scores[place]
        for place in range(len(columns)):
            depth = (top - scores[place]) * bins_a_unit
            depths[place] = np.int32(depth if depth < bins - 1 else bins - 1)
        tally, last = np.zeros(bins, np.int32), 0
        for depth in depths:
            tally[np.uint32(depth)] += 1
        while last < bins and (wanted := wanted - tally[last]) > 0:
            last += 1
        for place in range(len(columns)):
            if depths[place] <= last and scores[place] > -np.inf:
                nouns[count], adjectives[count] = noun, columns[place]
                count += 1
    return count


def _with_tails(opening: Floats, nouns: NDArray, adjectives: NDArray, log_chances: Floats) -> Floats:
    """Beyond the shortlist, the opening score, moved to meet the network's at the shortlist's end."""

    def means(values: Floats, among: NDArray[np.bool_] | slice) -> Floats:
        sums, sizes = (np.bincount(nouns[among], each, len(opening)) for each in (values[among], None))
        return (sums / np.maximum(sizes, 1)).astype(np.float32)

    given = opening[nouns, adjectives]
    weakest = given <= means(given, slice(None))[nouns] + 1e-3
    ceilings = means(log_chances, weakest)
    scores = opening + (ceilings - means(given, weakest))[:, None]
    np.minimum(scores, ceilings[:, None], out=scores)
    scores[nouns, adjectives] = log_chances
    return scores
