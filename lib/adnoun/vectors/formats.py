"""Reading one file of vectors: HistWords, word2vec text or binary, or gensim."""

import io
import re
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from typing import IO

import numpy as np
from numpy.typing import NDArray

from adnoun.core.errors import UserError
from adnoun.core.words import normalise
from adnoun.io.listing.archives import Member
from adnoun.vectors import pickles
from adnoun.vectors.space import Vectors

MAX_DIMENSIONS = 10_000
_MAX_LINE_BYTES = 1 << 20
_HEADER = re.compile(rb"\s*(\d+)\s+(\d+)\s*")
_TEXT_ROW = re.compile(rb"\s*\S+(\s+[-+.,\deE]+|\s+[-+]?(nan|inf)){2,}\s*", re.IGNORECASE)
_GENSIM_WORDS, _GENSIM_MATRIX = ("index_to_key", "index2word"), ("vectors", "syn0")

Rows = tuple[list[str], NDArray[np.floating]]


def read_vectors(
    file: Member, vocabulary: Member | None = None, only: Collection[str] | None = None
) -> Vectors:
    """Unit-length vectors of normalised words: all, or `only` these. A .npy file needs its `vocabulary`."""

    def wanted(word: str) -> bool:
        return only is None or normalise(word) in only

    if vocabulary is not None:
        with file.open() as stream:
            words, matrix = _read_vocabulary(vocabulary), _read_array(stream, file)
    else:
        with file.open() as stream:
            first = stream.readline(_MAX_LINE_BYTES)
            if first.startswith(b"\x80"):  # every pickle from protocol 2 on
                stream.seek(0)
                words, matrix = _read_gensim(stream, file)
            else:
                words, matrix = _read_word2vec(first.removeprefix(b"\xef\xbb\xbf"), stream, file, wanted)
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiu" or matrix.shape[1] > MAX_DIMENSIONS:
        raise UserError(f"{file} should hold a matrix with up to {MAX_DIMENSIONS} numbers a word.")
    if len(words) != len(matrix):
        raise UserError(
            f"{file} has {len(matrix):,} rows, but {vocabulary or 'it'} lists {len(words):,} words. "
            "Row i must belong to word i."
        )
    rows = _row_of_each_word(words, np.flatnonzero(matrix.any(axis=1)), wanted)
    vectors = Vectors(list(rows), matrix[list(rows.values())])
    if not (finite := np.isfinite(vectors.matrix).all(axis=1)).all():
        word = vectors.words[finite.argmin()]
        raise UserError(f"{file}: the vector of {word!r} holds NaN or infinity. A missing word is all zeros.")
    return vectors.unit()


def _row_of_each_word(words: list[str], present: NDArray, wanted: Callable[[str], bool]) -> dict[str, int]:
    """Of `Air` and `air`, the second is the word that we count; failing that, the first spelling listed."""
    rows: dict[str, int] = {}
    for row in present.tolist():
        word = normalise(words[row])
        if word and wanted(word) and (word not in rows or words[row] == word != words[rows[word]]):
            rows[word] = row
    return rows


def _read_array(stream: IO[bytes], file: Member) -> NDArray:
    try:
        return np.lib.format.read_array(stream, allow_pickle=False)
    except (ValueError, MemoryError) as error:
        raise UserError(f"{file} is not a whole NumPy array of numbers: {error}") from None


def _read_vocabulary(file: Member) -> list[str]:
    with file.open() as stream:
        if ".pkl" in file.name.lower():
            return pickles.read_word_list(stream, str(file))
        # Line i names row i, so no line may be skipped or merged as in a word list.
        lines = stream.read().removeprefix(b"\xef\xbb\xbf").rstrip().splitlines()
    return [_decoded(line.strip(), f"{file}, line {number}") for number, line in enumerate(lines, 1)]


def _decoded(word: bytes, place: str) -> str:
    try:
        return word.decode()
    except UnicodeDecodeError:
        raise UserError(f"{place}: the word {word[:40]!r} is not UTF-8. Save the file as UTF-8.") from None


def _read_gensim(stream: IO[bytes], file: Member) -> Rows:
    saved, named = pickles.describe(stream, str(file), "latin-1")
    is_gensim = isinstance(saved, pickles.Described) and saved.name.startswith("gensim.")
    state, prefix = saved.state if is_gensim and isinstance(saved.state, dict) else {}, file.name
    if isinstance(inner := state.get("wv"), pickles.Described) and isinstance(inner.state, dict):
        state, prefix = inner.state, f"{prefix}.wv"
    words = next((state[name] for name in _GENSIM_WORDS if isinstance(state.get(name), list)), None)
    matrix: NDArray | None
    for name in _GENSIM_MATRIX if words is not None else ():
        if name in (state.get("__numpys") or ()):  # gensim puts large arrays in files of their own
            matrix = _read_sidecar(file, f"{prefix}.{name}")
        else:
            matrix = pickles.as_matrix(state.get(name))
        if matrix is not None and words is not None:
            return list(map(str, words)), matrix
    held = f"objects ({named[0][:80]}) that are" if named else "data that is"
    raise UserError(
        f"{file} is a pickle of {held} not gensim's word vectors, and it was not loaded. "
        "Save the vectors with gensim's save_word2vec_format."
    )


def _read_sidecar(file: Member, name: str) -> NDArray:
    if not file.name.endswith((".gz", ".bz2")):
        with file.sibling(f"{name}.npy").open() as stream:
            return _read_array(stream, file.sibling(f"{name}.npy"))
    with Member(file.sibling(f"{name}.npz").uri, "val.npy").open() as stream:
        return _read_array(stream, file.sibling(f"{name}.npz"))


def _read_word2vec(first: bytes, stream: IO[bytes], file: Member, wanted: Callable[[str], bool]) -> Rows:
    """A line `WORDS DIMENSIONS`, which GloVe's files lack, then each word and its numbers."""
    header = _HEADER.fullmatch(first)
    start = stream.readline(_MAX_LINE_BYTES) if header else first
    dimensions = int(header[2]) if header else len(first.split()) - 1
    is_text = _TEXT_ROW.fullmatch(start) is not None
    if not (header or is_text) or not 0 < dimensions <= MAX_DIMENSIONS:
        raise UserError(
            f"{file}, line 1: this is not a word2vec, GloVe or gensim file with up to "
            f"{MAX_DIMENSIONS} dimensions. Expected a header such as '50000 300', or a word and its numbers."
        )
    if is_text:
        lines = chain([start], iter(lambda: stream.readline(_MAX_LINE_BYTES), b""))
        records = _text_records(enumerate(lines, 2 if header else 1), file, dimensions, wanted)
    else:
        records = _binary_records(start, stream, file, dimensions)
    words, values, total = [], io.BytesIO(), 0
    for word, vector in records:
        total += 1
        if wanted(word):
            words.append(word)
            values.write(vector)
    if header and total != int(header[1]):
        raise UserError(f"{file} promises {int(header[1]):,} words but holds {total:,}. Get a new copy.")
    return words, np.frombuffer(values.getbuffer(), "<f4").reshape(-1, dimensions)


def _text_records(
    lines: Iterator[tuple[int, bytes]], file: Member, dimensions: int, wanted: Callable[[str], bool]
) -> Iterator[tuple[str, bytes]]:
    label = str(file)
    for number, line in lines:
        if not (fields := line.split(maxsplit=1)):
            continue
        word = _decoded(fields[0], f"{label}, line {number}")
        if not wanted(word):
            yield word, b""
            continue
        try:
            vector = np.array(line.split()[1:], "<f4").reshape(dimensions)
        except ValueError:
            raise UserError(
                f"{label}, line {number}: expected {word[:40]!r} and {dimensions} numbers such as 0.25."
            ) from None
        yield word, vector.tobytes()


def _binary_records(
    data: bytes, stream: IO[bytes], file: Member, dimensions: int
) -> Iterator[tuple[str, bytes]]:
    while True:
        position = 0
        while 0 <= (space := data.find(b" ", position)) < len(data) - 4 * dimensions:
            # The original tool cuts long words in mid-character; such a word matches nothing.
            word = data[position:space].lstrip(b"\n").decode(errors="replace")
            position = space + 1 + 4 * dimensions
            yield word, data[space + 1 : position]
        data, block = data[position:], stream.read(_MAX_LINE_BYTES)
        if not block and not data.strip():
            return
        if not block or len(data) > _MAX_LINE_BYTES:
            raise UserError(f"{file} is cut short, or is not in word2vec's format. Get a new copy.")
        data += block
