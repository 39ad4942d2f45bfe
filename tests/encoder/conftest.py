import pytest

from adnoun.encoder.encoding import open_encoder
from adnoun.encoder.models import prepare_encoder


@pytest.fixture(scope="session")
def encoder():
    """The default model, which is downloaded once into the cache."""
    return open_encoder(prepare_encoder())


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ADNOUN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "encoders"
