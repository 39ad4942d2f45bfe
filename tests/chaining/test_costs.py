import pytest

from adnoun.chaining.costs import PeriodSize, require_room
from adnoun.core.errors import UserError
from adnoun.settings.chaining import ChainingSettings


def test_the_papers_vocabulary_fits_and_a_million_nouns_do_not():
    require_room([PeriodSize(67_176, 67_176, 14_003, 10_000_000, 15_000_000, 300)], ChainingSettings())
    with pytest.raises(UserError, match="1,000,000 nouns"):
        require_room([PeriodSize(1_000_000, 1_000_000, 0, 0, 0, 300)], ChainingSettings())
