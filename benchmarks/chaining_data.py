"""Generated counts and vectors, skewed like real ones."""

import numpy as np
import pyarrow as pa

from adnoun.vectors.space import Vectors


def generate(nouns, adjectives, member_pairs, periods, dimensions):
    """Counts from 1800 on, with `member_pairs` in each period and a third as many seen once, and vectors.

    Words are drawn by Zipf's law, nouns lie in clusters, and each adjective favours one of those.
    """
    random, clusters = np.random.default_rng(0), 50
    points = random.standard_normal((clusters, dimensions), np.float32)[np.arange(nouns) % clusters]
    points += 1.5 * random.standard_normal(points.shape, np.float32)
    noun_names, adjective_names = (
        pa.array([f"{kind}{i:05}" for i in range(size)]) for kind, size in (("n", nouns), ("a", adjectives))
    )

    def zipf(words, size):
        return (20 * (1 + words / 20) ** random.random(size) - 20).astype(np.int64)

    size = member_pairs * 4 // 3
    adjective, noun = zipf(adjectives, 4 * size), zipf(nouns, 4 * size)
    favoured = np.minimum(noun - noun % clusters + adjective % clusters, nouns - 1)
    keys = np.sort(np.where(random.random(len(noun)) < 0.2, favoured, noun) * adjectives + adjective)
    pool = random.permutation(keys[np.r_[True, keys[1:] != keys[:-1]]])[: size * 3 // 2]
    parts = []
    for period in range(periods):
        # A few pairs are new in every period, however many periods there are.
        pool[random.integers(len(pool), size=size // 50)] = zipf(nouns, size // 50) * adjectives + zipf(
            adjectives, size // 50
        )
        keys = random.permutation(pool)[:size]
        counts = np.where(np.arange(len(keys)) < member_pairs, 1 + random.geometric(0.2, len(keys)), 1)
        words = {
            "adjective": adjective_names.take(keys % adjectives),
            "noun": noun_names.take(keys // adjectives),
        }
        parts.append(
            pa.table(words | {"year": np.full(len(keys), 1800 + 10 * period, np.int32), "count": counts})
        )
    return pa.concat_tables(parts), Vectors(noun_names.to_pylist(), points).unit()
