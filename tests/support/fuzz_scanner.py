"""Feed the scanner mangled shards. Run with NUMBA_BOUNDSCHECK=1; prints how many were read and refused."""

import io
import random

import numpy as np
import pytest
from shards import as_2020, as_counts, plain_counts, shard_text

from adnoun.core.errors import UserError
from adnoun.ngrams import kernels
from adnoun.ngrams.scanner import Scanner

PIECES = [
    b"_ADJ ",
    b"_NOUN\t",
    b"J ",
    b"\n",
    b"\r",
    b"\t",
    b",",
    b" ",
    b"9" * 30,
    b"\xff",
    b"\0",
    b"\t1,1,1",
    b"",
]

with pytest.raises(IndexError):  # the checks are on, and they cover the vector loads
    kernels.find_in_block(np.zeros(63, np.uint8), 0, 0)

rng = random.Random(0)
dense = b"a_ADJ b_NOUN\t1,1,1\nb_ADJ b_NOUN" + b"\t1,1,1" * 30 + b"\n"
seeds = [shard_text("a", 1), as_2020(shard_text("b", 2)), dense * 5, b""]
read = refused = 0
for _ in range(4000):
    text = bytearray(rng.choice(seeds))
    for _ in range(rng.randrange(8)):
        at = rng.randint(0, len(text))
        text[at : at + rng.choice([0, 1, 5, 400])] = rng.choice([*PIECES, rng.randbytes(3)])
    scanner = Scanner("fuzz", None, rng.randint(4, 700), rng.choice([1, 7, 1000]))
    try:
        found = as_counts(scanner.pairs(io.BytesIO(text)))
    except UserError:
        refused += 1
    else:
        assert found == plain_counts(text.decode(errors="replace").encode()), text
        read += 1
print(read, refused)
