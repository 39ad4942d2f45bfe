"""An encoder's weights as plain arrays, and the change that lets them run accurately in 8 bits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, softmax


@dataclass
class Affine:
    """A linear map, or the factors and offsets of a normalisation."""

    weight: np.ndarray
    bias: np.ndarray

    def map(self, states: np.ndarray) -> np.ndarray:
        return states @ self.weight.T + self.bias

    def normalise(self, states: np.ndarray) -> np.ndarray:
        centred = states - states.mean(axis=1, keepdims=True)
        return centred / (centred.std(axis=1, keepdims=True) + 1e-6) * self.weight + self.bias


@dataclass
class HalfLayer:
    """Half a layer, attention or feed-forward: `norm(states + outer(mix(inner(states))))`."""

    inner: Affine
    outer: Affine
    norm: Affine


@dataclass
class Layers:
    """`blocks` are each layer's attention and then its feed-forward part."""

    pieces: np.ndarray
    positions: np.ndarray
    norm: Affine
    blocks: list[HalfLayer]
    heads: int

    def centre(self, sample: list[int]) -> None:
        """Move large constant offsets out of the states between blocks. The model's output stays the same.

        One or two of a state's dimensions are always about fifty times the rest, which then round to a few
        steps of an 8-bit scale. The offsets are measured on the `sample` pieces, and go into the biases.
        """
        norm = self.norm
        states = norm.normalise(self.pieces[sample] + self.positions[: len(sample)])
        for number, block in enumerate(self.blocks):
            offsets = np.rint(np.median(states, axis=0))  # whole numbers come out alike on any machine
            inner = block.inner.map(states)
            mixed = inner * ndtr(inner) if number % 2 else self._attend(inner)
            states = block.norm.normalise(states + block.outer.map(mixed))
            norm.bias -= offsets
            block.inner.bias += (block.inner.weight * offsets).sum(axis=1)
            block.outer.bias += offsets
            norm = block.norm

    def _attend(self, inner: np.ndarray) -> np.ndarray:
        queries, keys, values = inner.reshape(len(inner), 3, self.heads, -1).transpose(1, 2, 0, 3)
        attention = softmax(queries @ keys.mT / keys.shape[-1] ** 0.5, axis=-1)
        return np.hstack(attention @ values)
