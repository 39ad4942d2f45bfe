"""The encoder's tokenizer, which cuts text into the pieces of words that the model knows."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

# How many pieces of words the encoder reads on each side of a phrase, and of the phrase itself.
CONTEXT_PIECES, PHRASE_PIECES = 12, 32
MOST_PIECES = 2 * CONTEXT_PIECES + PHRASE_PIECES + 2


def open_tokenizer(path: Path) -> Any:
    """A tokenizer that is ready to encode. A ValueError says why the file is not one."""
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # before 1.0, the library raises a bare Exception
        raise ValueError(f"its tokenizer cannot be read ({error})") from None
    # From 1.0 on it must be compiled. Earlier releases still serve, since transformers may require one.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
