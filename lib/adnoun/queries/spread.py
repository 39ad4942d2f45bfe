"""Where an adjective's nouns lie in meaning, and when each came."""

from dataclasses import dataclass

import numpy as np

from adnoun.core.errors import NotEnoughData
from adnoun.queries.history import first_partners
from adnoun.queries.run_contents import load_facts, noun_vectors
from adnoun.queries.spelling import counted_word
from adnoun.queries.sql import Row
from adnoun.workspace import Run
from adnoun.workspace.facts import EmbedFacts

NOUNS = 32
# How much longer a path is between words that are not neighbours.
_DETOUR = 4
# What a label needs, as a share of the map's width and height.
_ROOM = np.array([0.2, 0.085])


@dataclass(frozen=True)
class Spread:
    """A map of an adjective's nouns. Each row of `nouns` has a first period, a count and a place x, y."""

    adjective: str
    period_length: int
    vectors_of: int
    total: int
    nouns: list[Row]


def spread(run: Run, adjective: str) -> Spread:
    latest = max(load_facts(run, EmbedFacts).sources["main"].periods)
    adjective = counted_word(run, adjective, "adjective")
    partners = first_partners(run, adjective, "adjective")
    # Each period takes a turn, so that the late ones show although their nouns have had less time.
    periods = partners["period"].to_numpy()
    turns = np.zeros(len(periods), int)
    for period in np.unique(periods):
        turns[periods == period] = np.arange(np.count_nonzero(periods == period))
    wanted = partners.take(np.argsort(turns, kind="stable")[: 4 * NOUNS]).to_pylist()
    vectors = noun_vectors(run, latest, [row["partner"] for row in wanted])
    shown = sorted(
        [row for row in wanted if row["partner"] in vectors][:NOUNS], key=lambda row: row["period"]
    )
    if len(shown) < 3:
        raise NotEnoughData(f"A map needs three nouns with vectors, and “{adjective}” has {len(shown)}.")
    matrix = vectors.matrix[vectors.rows(row["partner"] for row in shown)].astype(float)
    distances = np.linalg.norm(matrix[:, None] - matrix, axis=2)
    earlier = [sum(other["period"] < row["period"] for other in shown) for row in shown]
    links = {at: int(distances[at, :before].argmin()) for at, before in enumerate(earlier) if before}
    points = _in_two_dimensions(distances, links).round(4).tolist()
    nouns = [
        {"noun": row["partner"], "period": row["period"], "count": row["count"], "x": x, "y": y}
        | {"nearest_earlier": shown[links[at]]["partner"] if at in links else None}
        for at, (row, (x, y)) in enumerate(zip(shown, points, strict=True))
    ]
    return Spread(adjective, run.settings.chaining.period_length, latest, len(partners), nouns)


def _in_two_dimensions(distances: np.ndarray, links: dict[int, int]) -> np.ndarray:
    """Points in a unit square that keep near neighbours near.

    In many dimensions all words are about equally far apart, so principal components would scatter
    neighbours. We lay out the lengths of paths from neighbour to neighbour instead, by stress majorisation.
    """
    size = len(distances)
    joined = np.eye(size, dtype=bool)
    joined[list(links), list(links.values())] = True
    joined[np.arange(size)[:, None], distances.argsort(axis=1)[:, :2]] = True
    paths = np.where(joined | joined.T, 1, _DETOUR) * (distances + 0.05 * (1 - np.eye(size)))
    for via in range(size):
        paths = np.minimum(paths, paths[:, via, None] + paths[via])
    centring = np.eye(size) - 1 / size
    points = np.linalg.eigh(centring @ paths**2 @ centring)[1][:, :2] * paths.max()
    points *= np.sign(points[np.abs(points).argmax(axis=0), [0, 1]])
    points += 1e-3 * np.random.default_rng(0).random(points.shape)
    weights = (np.where(paths > 0, paths, np.inf) ** -2)[..., None]
    for _ in range(100):
        apart = points[:, None] - points
        wanted = points + apart * (paths / (np.linalg.norm(apart, axis=2) + 1e-9))[..., None]
        points = (weights * wanted).sum(axis=1) / weights.sum(axis=1)
    return _with_room((points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9))


def _with_room(points: np.ndarray) -> np.ndarray:
    """The points, nudged apart where their labels would not fit."""
    for _ in range(50):
        apart = (points[:, None] - points) / _ROOM
        lengths = np.linalg.norm(apart, axis=2, keepdims=True) + 1e-9
        points = np.clip(
            points + 0.3 * _ROOM * (apart / lengths * np.maximum(1 - lengths, 0)).sum(axis=1), 0, 1
        )
    return points
