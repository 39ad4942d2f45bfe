"""Words in their sentences, to vectors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from adnoun.encoder.models import read_record
from adnoun.encoder.pieces import CONTEXT_PIECES, PHRASE_PIECES, open_tokenizer

_PIECE_CHARACTERS = 12
# Larger batches are slower: their buffers are mapped afresh for each layer.
_BATCH_PIECES = 256
# A curly quotation mark costs two pieces, and text should not score by its typography.
_PLAIN = str.maketrans("‘’“”ſ", "''\"\"s", "\u00ad")


class Window(NamedTuple):
    """Some words of a sentence, and as much of the text on each side as the encoder reads."""

    before: str
    words: str
    after: str


class WindowVectors(NamedTuple):
    """A row for each window: the mean vector of its words, and that of the text around them."""

    words: np.ndarray
    context: np.ndarray


def window(text: str, start: int, end: int) -> Window:
    """The window round `text[start:end]`. Its size and its cost do not depend on the text's."""
    if not 0 <= start < end <= len(text):
        raise ValueError(f"{start}:{end} is no span of a text of {len(text)} characters")
    reach = CONTEXT_PIECES * _PIECE_CHARACTERS
    words = text[start : min(end, start + PHRASE_PIECES * _PIECE_CHARACTERS)]
    return Window(text[max(0, start - reach) : start], words, text[end : end + reach])


@lru_cache(maxsize=2)
def open_encoder(folder: Path, callers: int = 1) -> "Encoder":
    """The encoder in a folder from `prepare_encoder`, loaded once. So many threads may call it."""
    return Encoder(folder, callers=callers)


class Encoder:
    """A window's vectors are the same, to the bit, whatever is encoded with it."""

    def __init__(self, folder: Path, threads: int = 1, callers: int = 1) -> None:
        import ctranslate2  # slow to import, and a study of the corpus alone never needs it

        self.record = read_record(folder)
        self._model = ctranslate2.Encoder(
            str(folder), compute_type="int8", intra_threads=threads, inter_threads=callers
        )
        self._tokenizer = open_tokenizer(folder / "tokenizer.json")
        self._opening, self._closing = self._tokenizer.encode("").ids
        self.dimensions = self._forward([[self._opening, self._closing]]).shape[-1]

    def encode(self, windows: Sequence[Window]) -> WindowVectors:
        """The vectors in the last layer. Where there is no text around the words, `context` is theirs."""
        distinct = {window: place for place, window in enumerate(dict.fromkeys(windows))}
        pieces = [self.pieces(window) for window in distinct]
        words, context = np.zeros((2, len(pieces), self.dimensions), np.float32)
        for batch in _batches([len(ids) for ids, _ in pieces]):
            for row, states in zip(batch, self._forward([pieces[row][0] for row in batch]), strict=True):
                span = pieces[row][1]
                around = np.concatenate([states[1 : span.start], states[span.stop : -1]])
                words[row] = states[span].mean(axis=0)
                context[row] = around.mean(axis=0) if len(around) else words[row]
        rows = [distinct[window] for window in windows]
        return WindowVectors(words[rows], context[rows])

    def encode_alone(self, texts: Sequence[str]) -> np.ndarray:
        """The vector of each word or phrase, out of any context."""
        return self.encode([Window("", text, "") for text in texts]).words

    def pieces(self, window: Window) -> tuple[list[int], slice]:
        """The numbers of the pieces that the model reads, and which of them are the window's words."""
        before, words, after = (" ".join(part.translate(_PLAIN).split()) for part in window)
        if "".join(window).isupper():  # a heading would fall apart into letters
            before, words, after = before.lower(), words.lower(), after.lower()
        # A piece begins with the space before it. The words always get one, even after a quotation mark.
        left = [self._opening, *self._cut(before, spaced=True)[-CONTEXT_PIECES:]]
        middle = self._cut(words, spaced=True)[:PHRASE_PIECES]
        right = [*self._cut(after, spaced=window.after[:1].isspace())[:CONTEXT_PIECES], self._closing]
        return left + middle + right, slice(len(left), len(left) + max(1, len(middle)))

    def _cut(self, text: str, spaced: bool) -> list[int]:
        return self._tokenizer.encode(" " * spaced + text, add_special_tokens=False).ids if text else []

    def _forward(self, batch: list[list[int]]) -> np.ndarray:
        return np.array(self._model.forward_batch(batch).last_hidden_state)


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Rows of exactly one length. Padding would cost time, and change how the 8-bit arithmetic rounds."""
    by_length = defaultdict(list)
    for row, length in enumerate(lengths):
        by_length[length].append(row)
    for length, rows in by_length.items():
        size = _BATCH_PIECES // length
        yield from (rows[first : first + size] for first in range(0, len(rows), size))
