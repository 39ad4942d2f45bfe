"""Stable keys for settings, inputs and the rows of a sample."""

import hashlib
import json
from collections.abc import Iterable

import numpy as np


def fingerprint(*values: object) -> str:
    """A short key that changes when, and only when, the JSON form of the values does."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:20]


def digest_of(words: Iterable[list[str]], arrays: Iterable[np.ndarray]) -> str:
    """A short key for the contents of some lists of words and some arrays."""
    digest = hashlib.sha256(json.dumps(list(words)).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).ravel().data)
    return digest.hexdigest()[:20]


def word_hashes(words: Iterable[str], seed: int) -> np.ndarray:
    """An unsigned 64-bit number for each word, which looks random and depends only on it and the seed."""
    digests = (hashlib.blake2b(f"{seed} {word}".encode(), digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(digests), "<u8")


def scrambled(values: np.ndarray) -> np.ndarray:
    """Unsigned 64-bit numbers, each turned into one that looks random: the finaliser of SplitMix64."""
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> 31)
