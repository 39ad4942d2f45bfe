"""The uses of a phrase that the encoder reads, and on which its history rests.

The sample is random within each period, and takes from the periods in turn, so that early uses are in it
however few they are. Any beginning of it is such a sample too.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from adnoun.core import ragged
from adnoun.idioms.occurrences import PLACE, periods_of
from adnoun.idioms.use_reader import UseReader

# `corpus_log_odds` is the corpus's own score of the use.
SAMPLE = pa.schema([*PLACE, ("corpus_log_odds", pa.float64())])
# A discovered phrase gets a few uses in the first round, and more in the second if it is among the likeliest.
FIRST_ROUND, SECOND_ROUND = 3, 40
LIKELY_SHARE, FEWEST_LIKELY = 0.05, 50


class UseSampleSize(NamedTuple):
    """How many uses a phrase's sample has, and the most that it takes from one period."""

    total: int
    from_a_period: int


def sample_size(periods: dict[int, int], wanted: int, each_period: int = 0) -> UseSampleSize:
    """At least `wanted` uses and `each_period` from every period, as far as the corpus has them."""
    sizes = np.array(list(periods.values()), np.int64)
    total = max(min(wanted, int(sizes.sum())), int(np.minimum(sizes, each_period).sum()))
    ascending = np.sort(sizes)
    # The least number from each period that gives the total, where the smaller periods give all they have.
    needed = -(-(total - (np.cumsum(ascending) - ascending)) // np.arange(len(sizes), 0, -1))
    return UseSampleSize(total, int(needed.max(initial=0)))


def in_turn(candidates: pa.Table, draws: np.ndarray, period_length: int, total: int) -> pa.Table:
    """The first `total` of one phrase's occurrences, in order. Repeats in a sentence come last."""
    periods = periods_of(candidates, period_length)
    places = candidates["offset"].to_numpy() + candidates["start"].to_numpy()
    draws = draws + ~candidates["is_first"].to_numpy()
    order = np.lexsort((places, draws, periods))
    turns = np.arange(len(order)) - np.searchsorted(periods[order], periods[order])
    return candidates.take(order[np.lexsort((draws[order], turns))][:total])


def read_more(fits: pa.Table, reader: UseReader, wanted: dict[str, int]) -> pa.Table:
    """The same phrases' rows, where `log_odds` now covers as many uses of each `sample` as are `wanted`."""
    (uses, bounds), (known, known_bounds) = (ragged.flatten(fits[name]) for name in ("sample", "log_odds"))
    read = np.diff(known_bounds)
    goals = np.clip([wanted.get(phrase, 0) for phrase in fits["phrase"].to_pylist()], read, np.diff(bounds))
    new_bounds = ragged.bounds_of(goals)
    owners = ragged.rows_of(new_bounds)
    turns = np.arange(len(owners)) - new_bounds[owners]
    is_new, log_odds = turns >= read[owners], np.empty(len(owners), np.float32)
    log_odds[~is_new] = known.to_numpy()
    log_odds[is_new] = reader.log_odds(
        pa.Table.from_struct_array(uses.take((bounds[owners] + turns)[is_new]))
    )
    return fits.set_column(fits.column_names.index("log_odds"), "log_odds", ragged.nest(log_odds, new_bounds))


def mean_log_odds(log_odds: np.ndarray, periods: np.ndarray, sizes: dict[int, int]) -> tuple[float, float]:
    """The mean over all of a phrase's uses, as a sample shows it, and how many uses that is worth."""
    seen, places, counts = np.unique(periods, return_inverse=True, return_counts=True)
    # Until every period has had its turn, the larger ones have simply been likelier to come first.
    stands_for = np.array([sizes[period] for period in seen.tolist()]) if len(seen) == len(sizes) else counts
    weights = (stands_for / counts)[places] / stands_for.sum()
    return float(weights @ log_odds), float(1 / (weights @ weights))
