"""How evidence is weighed. `python -m tools.fit_weights` fits these to the MAGPIE corpus, and says how."""

import json
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

import numpy as np

SHIPPED_FILE = "magpie_weights.json"
FIGURATIVE_BELOW, LITERAL_ABOVE = 0.4, 0.6


class Mix(NamedTuple):
    """Makes one log odds of the encoder's and the corpus's."""

    intercept: float
    encoder: float
    corpus: float

    def __call__(self, encoder: np.ndarray, corpus: np.ndarray) -> np.ndarray:
        return self.intercept + self.encoder * encoder + self.corpus * corpus


@dataclass(frozen=True)
class Weights:
    """The corpus's log odds for a use are `intercept` plus the weighted cues of its phrase and its sentence.

    `use_spread` is the usual standard deviation of the encoder's log odds among the uses of one phrase.
    """

    intercept: float
    phrase_cues: dict[str, float]
    sentence_cues: dict[str, float]
    use: Mix
    phrase: Mix
    use_spread: float
    credit: str = ""


def _shipped() -> Weights:
    stored = json.loads((files(__package__) / SHIPPED_FILE).read_text("utf-8"))
    return Weights(**stored | {name: Mix(**stored[name]) for name in ("use", "phrase")})


WEIGHTS = _shipped()


def logistic(log_odds: np.ndarray | float) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


def labels(literal: np.ndarray) -> np.ndarray:
    return np.select(
        [literal > LITERAL_ABOVE, literal < FIGURATIVE_BELOW], ["literal", "figurative"], "unsure"
    )
