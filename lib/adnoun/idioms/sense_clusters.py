"""A word's senses, as clusters of the encoder's vectors for its uses.

Each use is linked to the uses most like it, and that graph is cut where it is thin (spectral clustering).
Unlike k-means, this lets one sense be far commoner than the rest. A sense is kept as the centre of its uses.
"""

import io
from dataclasses import dataclass, fields

import numpy as np

from adnoun.encoder.encoding import Window, WindowVectors, window

# With fewer uses than this, a word has one sense.
FEWEST_USES = 30
_DIMENSIONS = 100
_CONTEXT_WEIGHT = 1.5
# A use is linked to one in this many of the others, so that a larger sample does not give more senses.
_USES_A_LINK, _FEWEST_LINKS = 30, 10
# A cut's leak is the number of links that it parts, as a share of those that a random cut would part.
_LEAK_A_SENSE = 0.02
# Any cloud of points can be cut. Senses must leak less than this share of what a cloud of their shape does.
_LEAK_OF_CLOUD = 0.65
_BLOCK = 512


@dataclass(frozen=True, eq=False)
class SenseClusters:
    """Gives any use of the word its sense. Sense 0 was the commonest where the senses were found."""

    means: np.ndarray
    scales: np.ndarray
    centres: np.ndarray
    sharpness: float = 1.0  # the log odds that a unit of closeness is worth

    def __len__(self) -> int:
        return len(self.centres)

    def closeness(self, vectors: WindowVectors) -> np.ndarray:
        """A row for each use and a column for each sense. The highest in a column are its typical uses."""
        points = _points(vectors, self.means, self.scales)
        # Not a matrix product, whose rounding would depend on the other rows.
        return np.stack([(points * centre).sum(axis=1) for centre in self.centres], axis=1)

    def assign(self, vectors: WindowVectors) -> np.ndarray:
        """The sense of each use."""
        return self.closeness(vectors).argmax(axis=1)

    def probabilities(self, vectors: WindowVectors) -> np.ndarray:
        """A row for each use and a column for each sense: how clearly the use is of that sense."""
        closeness = self.closeness(vectors).astype(float)
        odds = np.exp(self.sharpness * (closeness - closeness.max(axis=1, keepdims=True)))
        return odds / odds.sum(axis=1, keepdims=True)

    def to_bytes(self) -> bytes:
        np.savez(buffer := io.BytesIO(), **{field.name: getattr(self, field.name) for field in fields(self)})
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "SenseClusters":
        return cls(**np.load(io.BytesIO(stored), allow_pickle=False))


def sense_window(text: str, start: int, end: int, lemma: str) -> Window:
    """The window round a word, with its lemma in its place, so that its inflections do not become senses."""
    return window(text, start, end)._replace(words=lemma)


def find_senses(vectors: WindowVectors, most: int = 8, seed: int = 0) -> SenseClusters:
    """From one to `most` senses, from the vectors of a word's `sense_window`s. Their order does not matter.

    Time grows with the square of the number of uses, so give a sample of a few thousand at most.
    """
    from sklearn.utils.extmath import randomized_svd

    if not len(vectors.words):
        raise ValueError("senses cannot be found without a use of the word")
    # A repeated sentence would be its own neighbours, and so a sense.
    given, distinct = vectors, {row.tobytes(): row for row in np.hstack(vectors)}
    vectors = WindowVectors(*np.hsplit(np.stack([distinct[key] for key in sorted(distinct)]), 2))
    means, scales = np.mean(vectors, axis=1), np.maximum(np.std(vectors, axis=1), 1e-6)
    points = _points(vectors, means, scales)
    whole = SenseClusters(means, scales, np.zeros((1, points.shape[1]), np.float32))
    if len(points) < FEWEST_USES or most < 2:
        return whole

    most, dimensions = min(most, len(points) // _FEWEST_LINKS), min(_DIMENSIONS, len(points) // 3)
    _, _, axes = randomized_svd(points - points.mean(axis=0), dimensions, n_iter=4, random_state=seed)
    reduced = _unit(points @ axes.T)
    cuts, leaks = _cuts(reduced, most, seed)
    cloud = np.random.default_rng(seed).standard_normal(reduced.shape, np.float32) * reduced.std(axis=0)
    if not (leaks < _LEAK_OF_CLOUD * _cuts(_unit(cloud), most, seed)[1]).any():
        return whole
    cut = cuts[np.argmin(leaks - _LEAK_A_SENSE * np.arange(len(cuts)))]
    centres = _unit(np.stack([reduced[cut == sense].mean(axis=0) for sense in np.unique(cut)])) @ axes
    clusters = SenseClusters(means, scales, centres)
    closeness = clusters.closeness(given)
    sizes = np.bincount(closeness.argmax(axis=1), minlength=len(centres))
    # As if a use's lead over its next sense were normal, and the same for every sense.
    leads = np.diff(np.sort(closeness, axis=1)[:, -2:]).astype(float)
    sharpness = 2 * leads.mean() / max(leads.var(), 1e-6)
    kept = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return SenseClusters(means, scales, centres[kept], sharpness)


def _points(vectors: WindowVectors, means: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """The word's vector and its context's, as what sets a use apart from the others."""
    words, context = [
        _unit((part - mean) / scale) for part, mean, scale in zip(vectors, means, scales, strict=True)
    ]
    return _unit(np.hstack([words, _CONTEXT_WEIGHT * context]))


def _cuts(points: np.ndarray, most: int, seed: int) -> tuple[list[np.ndarray], np.ndarray]:
    """The points' clusters when there are 2, 3 and so on up to `most`, and the leak of each cut."""
    from scipy.sparse import csr_array, eye_array
    from sklearn.cluster import KMeans
    from sklearn.utils.extmath import randomized_svd

    count = max(_FEWEST_LINKS, len(points) // _USES_A_LINK)
    nearest = [
        np.argpartition(-points[first : first + _BLOCK] @ points.T, count)[:, : count + 1].copy()
        for first in range(0, len(points), _BLOCK)
    ]
    one, other = np.repeat(np.arange(len(points)), count + 1), np.concatenate(nearest).ravel()
    one, other = one[one != other], other[one != other]
    one, other = np.append(one, other), np.append(other, one)
    degrees = np.bincount(one)
    links = csr_array(((degrees[one] * degrees[other]) ** -0.5, (one, other)))
    links += eye_array(len(points))  # with no negative eigenvalue, the singular vectors are those wanted
    axes, _, _ = randomized_svd(links, most, n_iter=25, random_state=seed)
    cuts = [
        KMeans(k, n_init=3, random_state=seed).fit_predict(_unit(axes[:, :k])) for k in range(2, most + 1)
    ]
    inside = np.array([np.mean(cut[one] == cut[other]) for cut in cuts])
    by_chance = np.array([((np.bincount(cut, degrees) / len(one)) ** 2).sum() for cut in cuts])
    return cuts, (1 - inside) / (1 - by_chance)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
