"""Which encoder a study uses, and how it enters the fingerprint."""

import shutil

import pytest

from adnoun.core.errors import UserError
from adnoun.encoder.models import DEFAULT_ENCODER, DEFAULT_REVISION, prepare_encoder
from adnoun.idioms.method import chosen_encoder, encoder_version, prepare_for
from adnoun.settings import load_settings
from adnoun.settings.idioms import IdiomsSettings
from support.tiny_encoder import write_model


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ADNOUN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize(
    ("encoder", "language", "chosen"),
    [(None, "en", DEFAULT_ENCODER), (None, "fr", None), ("None", "en", None), ("a/b", "fr", "a/b")],
)
def test_only_english_gets_an_encoder_unasked(encoder, language, chosen):
    assert chosen_encoder(IdiomsSettings(encoder=encoder), language) == chosen


def test_the_version_needs_no_download(cache):
    assert DEFAULT_REVISION in encoder_version(IdiomsSettings())
    assert encoder_version(IdiomsSettings()) != encoder_version(IdiomsSettings(encoder="none"))
    assert not list(cache.iterdir())


def test_a_folders_version_is_that_of_its_files_wherever_they_are(tmp_path):
    write_model(tmp_path / "model")
    write_model(tmp_path / "other", seed=1)
    shutil.copytree(tmp_path / "model", tmp_path / "moved")
    (tmp_path / "study.toml").write_text('corpus.sources = "."\nidioms.encoder = "model"')
    settings = load_settings(tmp_path / "study.toml").idioms
    version = encoder_version(settings)

    converted = prepare_encoder(settings.encoder)

    for folder in (tmp_path / "model", tmp_path / "moved", converted):
        assert encoder_version(IdiomsSettings(encoder=str(folder))) == version
    assert encoder_version(IdiomsSettings(encoder=str(tmp_path / "other"))) != version


def test_an_encoder_that_cannot_serve_stops_the_study(tmp_path):
    write_model(tmp_path / "model")

    with pytest.raises(UserError, match=r"Give idioms\.labels"):
        prepare_for(IdiomsSettings(encoder=str(tmp_path / "model")), "en")
    with pytest.raises(UserError, match='encoder = "none"'):
        prepare_for(IdiomsSettings(encoder=str(tmp_path / "gone")), "en")
