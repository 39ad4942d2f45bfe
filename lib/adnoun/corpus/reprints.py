"""Fingerprints under which a reprint equals its original, whatever its case, punctuation and typography."""

import string
from hashlib import blake2b

import numpy as np
import regex

from adnoun.core.words import normalise, without_ae_oe

# About ten words. People write shorter sentences again without copying them.
LONG_SENTENCE_BYTES = 50

_ASCII_MARKS = bytes(code for code in range(128) if chr(code) not in string.ascii_letters + string.digits)
_OTHER_MARKS = regex.compile(r"[^\p{L}\p{M}\p{N}\x00-\x7f]+")


def fingerprints(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each text's 64-bit hash, and how many bytes of letters and digits it has."""
    letters = [
        (text.lower() if text.isascii() else without_ae_oe(normalise(_OTHER_MARKS.sub("", text))))
        .encode()
        .translate(None, _ASCII_MARKS)
        for text in texts
    ]
    digests = b"".join([blake2b(text, digest_size=8).digest() for text in letters])
    return np.frombuffer(digests, "<i8"), np.array(list(map(len, letters)), np.int64)
