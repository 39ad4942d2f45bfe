import pytest

from adnoun.counts import vocabulary


@pytest.fixture(scope="session")
def installed_wordnet():
    """No test downloads the real WordNet."""
    if not vocabulary.installed_copies():
        pytest.skip("needs an installed WordNet 3.0, such as Debian's wordnet-base")
    return vocabulary.wordnet(vocabulary.installed_copies()[0])
