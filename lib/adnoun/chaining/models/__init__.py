"""The chaining models, each of which scores nouns against adjectives. `Model` is their base class.

past, block    what a model is given: the members before the period predicted, and the nouns to score
paper          the paper's five models; `similarity` and `neighbours` have their compiled loops
published      the k-nn and the progenitor as the paper's own code has them
attribution    each member's share of an exemplar score, for `adnoun explain`
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # these load numba and SciPy, which the reading commands must not wait for
    from adnoun.chaining.models.block import Block
    from adnoun.chaining.models.past import Past

Scores = NDArray[np.floating]


class Model:
    """A chaining model. Subclass it, and list an instance or "module:Name" in `chaining.models`.

    >>> class Nearest(Model):
    ...     name = "nearest"
    ...     bandwidth = 0.1
    ...
    ...     def score(self, fitted, block, bandwidth):
    ...         members = block.past.members
    ...         distances = block.distances[:, members.indices]
    ...         nearest = np.minimum.reduceat(distances, members.indptr[:-1], axis=1)
    ...         return np.log(block.past.sizes) - nearest / bandwidth
    """

    name: str
    #: Where the search for a bandwidth starts. None if the model has none.
    bandwidth: float | None = None
    #: Whether the bandwidth is a whole number, like k.
    whole = False
    #: Whether its scores, once it has a setting, are log probabilities to be stored as they are.
    calibrated = False

    @classmethod
    def can_score(cls) -> bool:
        """Whether this class has written `score`, as a model in the settings must."""
        return cls.score is not Model.score

    def fit(self, past: "Past") -> Any:
        """Whatever `score` needs that is worked out once a period: arrays, or containers of them."""
        return None

    def score(self, fitted: Any, block: "Block", bandwidth: Any) -> Scores:
        """log(likelihood × prior), as the block's nouns × `block.past.adjectives`; -inf for a score of 0.

        Any constant may be added to a noun's row. Pairs that are not eligible are dropped afterwards.
        """
        raise NotImplementedError
