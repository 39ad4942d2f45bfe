"""The encoder and its classifier, in a form that can be sent to a task and stored in a run."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from adnoun.encoder.encoding import Encoder, Window, open_encoder, window
from adnoun.encoder.literalness import Classifier, encode_uses
from adnoun.encoder.models import EncoderRecord

METHOD = pa.schema(
    {"language": pa.string(), "encoder": pa.string(), "revision": pa.string(), "layers": pa.int32()}
    | {"digest": pa.string(), "classifier": pa.string()}
)
# Enough uses for most batches of one length to be full, and their vectors take about 100 MB.
_AT_A_TIME = 2000


@dataclass(frozen=True)
class UseReader:
    """`folder` gives the encoder's files. It is called only when there is something to read."""

    record: EncoderRecord
    classifier: Classifier
    folder: Callable[[], Path]
    # How many threads may read at once.
    callers: int = 1

    @property
    def encoder(self) -> Encoder:
        return open_encoder(self.folder(), self.callers)

    def log_odds(self, uses: pa.Table) -> np.ndarray:
        """That each use is literal. A use is a `phrase`, found at `text[start:end]`."""
        scores = [np.empty(0, np.float32)]
        for first in range(0, len(uses), _AT_A_TIME):
            some = uses.slice(first, _AT_A_TIME)
            vectors = encode_uses(self.encoder, some["phrase"].to_pylist(), windows(some))
            scores.append(self.classifier.log_odds(vectors))
        return np.concatenate(scores).astype(np.float32)


def windows(uses: pa.Table) -> list[Window]:
    return list(map(window, *(uses[name].to_pylist() for name in ("text", "start", "end"))))


def method_table(language: str, reader: UseReader | None) -> pa.Table:
    """The table `idiom_method`. Without an encoder, only its language is not null."""
    row: dict[str, object] = {"language": language}
    if reader:
        row |= asdict(reader.record) | {"encoder": reader.record.name}
        row |= {"classifier": reader.classifier.to_json()}
    return pa.Table.from_pylist([row], METHOD)
