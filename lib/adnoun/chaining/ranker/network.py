"""A small neural network that gives a pair's log odds of becoming novel.

It was as accurate as boosted trees on Google's counts, and is quick to apply, being three matrix products.
It is written out because its loss has an offset for each example, which scikit-learn's network does not take.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from adnoun.chaining.ranker.factors import Floats
from adnoun.core.compiled import kernel

Layers = list[tuple[Floats, Floats]]

_HIDDEN = (64, 32)
_LARGEST_BATCH, _EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 512, 5, 200, 10_000
_LEARNING_RATE, _WARM_UP, _WEIGHT_DECAY = 6e-3, 30, 0.1
# The precision of a Gaussian prior on the weights, which keeps a network with few examples nearly linear.
_PRIOR = 60.0
_ROWS_AT_ONCE = 1024


class Examples(NamedTuple):
    """Pairs to train on. `log_rate` is the log of the share of non-novel pairs that was kept."""

    features: NDArray[np.float16]
    novel: NDArray[np.bool_]
    log_rate: Floats


@dataclass(frozen=True, eq=False)
class Network:
    layers: Layers

    def log_odds(self, features: Floats) -> Floats:
        # BLAS rounds differently for other shapes, and a pair's score must not depend on the others.
        padded = np.pad(features, ((0, _ROWS_AT_ONCE - len(features) % _ROWS_AT_ONCE), (0, 0)))
        parts = padded.reshape(-1, _ROWS_AT_ONCE, features.shape[1])
        return np.concatenate([_activations(self.layers, part)[-1][:, 0] for part in parts])[: len(features)]


def train(transitions: list[Examples], seed: int) -> Network:
    """A network fitted by Adam to the examples of some transitions, given with the latest last.

    Each has intercepts of its own, since a corpus grows unevenly. The network keeps the latest one's.
    """
    features, novel, log_rate = map(np.concatenate, zip(*transitions, strict=True))
    origin = np.repeat(np.arange(len(transitions)), [len(each.novel) for each in transitions])
    sample = features[:: len(features) // 100_000 + 1].astype(np.float64)
    mean, spread = sample.mean(axis=0).astype(np.float32), sample.std(axis=0).astype(np.float32)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-4)
    earlier = origin[:, None] == np.arange(len(transitions) - 1)

    random, sizes = np.random.default_rng(seed), (len(mean) + earlier.shape[1], *_HIDDEN, 1)
    (weights, layers), (gradient, slopes) = _parameters(sizes), _parameters(sizes)
    for matrix, _ in layers:
        matrix[:] = random.standard_normal(matrix.shape) / np.sqrt(len(matrix))
    layers[-1][1][:] = np.log(novel.mean()) + log_rate.mean()
    momentum, variance = np.zeros_like(weights), np.zeros_like(weights)
    size = min(max(_EPOCHS * len(novel) // _FEWEST_STEPS, 128), _LARGEST_BATCH)
    steps = min(max(_EPOCHS * len(novel) // size, _FEWEST_STEPS), _MOST_STEPS)
    for step in range(1, steps + 1):
        batch = random.integers(len(novel), size=size)
        values = _activations(layers, np.hstack([(features[batch] - mean) * scale, earlier[batch]]))
        error = expit(values[-1] - log_rate[batch, None]) - novel[batch, None]
        for depth in reversed(range(len(layers))):
            slopes[depth][0][:] = values[depth].T @ error + _PRIOR * size / len(novel) * layers[depth][0]
            slopes[depth][1][:] = error.sum(axis=0)
            if depth:
                error = error @ layers[depth][0].T
                error *= values[depth] > 0
        momentum += 0.1 * (gradient - momentum)
        variance += 0.01 * (gradient * gradient - variance)
        rate = _LEARNING_RATE * min(step / _WARM_UP, 1 - step / steps)
        weights -= rate * (momentum / (np.sqrt(variance / (1 - 0.99**step)) + 1e-6) + _WEIGHT_DECAY * weights)

    # Standardising is folded into the first layer, and the earlier transitions' intercepts are dropped.
    first = layers[0][0][: len(scale)] * scale[:, None]
    return Network(
        [(first.astype(np.float32), (layers[0][1] - mean @ first).astype(np.float32)), *layers[1:]]
    )


def _parameters(sizes: tuple[int, ...]) -> tuple[Floats, Layers]:
    """One flat array, so that a step updates it at once, and each layer's matrix and bias as views of it."""
    ends = np.cumsum([(inputs + 1) * outputs for inputs, outputs in pairwise(sizes)])
    flat = np.zeros(ends[-1], np.float32)
    parts = (
        part.reshape(-1, outputs) for part, outputs in zip(np.split(flat, ends[:-1]), sizes[1:], strict=True)
    )
    return flat, [(part[:-1], part[-1]) for part in parts]


def _activations(layers: Layers, inputs: Floats) -> list[Floats]:
    values = [inputs]
    for depth, (matrix, bias) in enumerate(layers, 1):
        values.append(values[-1] @ matrix)
        _add_bias(values[-1], bias, np.float32(0 if depth < len(layers) else -np.inf))
    return values


@kernel
def _add_bias(values: Any, bias: Any, least: Any) -> None:
    for row in values:
        for unit in range(len(row)):
            value = row[unit] + bias[unit]
            row[unit] = value if value > least else least
