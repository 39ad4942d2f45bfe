"""The one spelling under which a word or a phrase is counted."""

import unicodedata

import pyarrow as pa


def normalise(word: str) -> str:
    """NFC and lower case. Not `casefold`, which would merge Maße with Masse."""
    return unicodedata.normalize("NFC", word.lower())


def normalise_array(words: pa.Array | pa.ChunkedArray) -> pa.Array:
    """`normalise` for a column, once per distinct word. Arrow's own lower case differs on Σ and İ."""
    if isinstance(words, pa.ChunkedArray):
        words = words.combine_chunks()
    encoded = words.dictionary_encode()
    spellings = pa.array([normalise(word) for word in encoded.dictionary.to_pylist()], pa.string())
    return spellings.take(encoded.indices)


def tidy_phrase(phrase: str) -> str:
    """A phrase's stored spelling: "Black_Box", "black-box" and "black,box" are "black box"."""
    words = normalise(phrase).replace("’", "'").translate(str.maketrans("_,;", "   ")).split()
    return " ".join(words[0].split("-") if len(words) == 1 and words[0].count("-") == 1 else words).strip()
