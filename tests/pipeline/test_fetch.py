import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

from adnoun.cli import main
from adnoun.core.errors import UserError
from adnoun.encoder.models import converted_folder, read_record
from adnoun.io.cache import fetched_path
from adnoun.pipeline import fetch
from adnoun.settings import load_settings
from support.shards import as_counts, google_study, name_2012, publish, with_wrong_checksum
from support.tiny_encoder import write_model

KEYS = ["ha", "hu"]


def histwords_zip(words):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        for decade in range(1890, 1930, 10):
            members.writestr(f"sgns/{decade}-vocab.txt", "\n".join(words))
            with members.open(f"sgns/{decade}-w.npy", "w") as matrix:
                np.save(matrix, np.random.default_rng(decade).normal(size=(len(words), 4)))
    return archive.getvalue()


@pytest.fixture
def conf(site, tmp_path):
    site.files["vectors.zip"] = histwords_zip([f"thing{number}" for number in range(20)])
    path = tmp_path / "study.toml"
    path.write_text(google_study(site, KEYS) + f'[vectors]\npath = "{site.url}/vectors.zip"')
    return path


def test_a_run_after_fetch_needs_no_network(site, conf, study, capsys):
    expected = publish(site, KEYS)
    site.faults |= {name_2012("ha"): ["cut", 503], "vectors.zip": ["stall"]}
    for summary in ("Files fetched: 4. Already there: 0.", "Files fetched: 0. Already there: 4."):
        with pytest.raises(SystemExit, match="0"):
            main(["fetch", str(conf)])
        assert summary in capsys.readouterr().out
    site.files.clear()
    site.requests.clear()
    run = study(conf.parent, conf.read_text(), stage="embed")
    assert as_counts(run.arrow("counts")) == expected
    assert run.arrow("vectors").num_rows == 4 * 20
    assert not site.requests


def test_fetching_makes_nothing_stale(site, study, tmp_path):
    site.files["counts.csv"] = b"adjective,noun,year,count\nhumid,air,1900,5\n"
    settings = f'[counts]\nsources = "{site.url}/counts.csv"'
    first = study(tmp_path, settings, stage="ingest")
    fetch.fetch_study(load_settings(tmp_path / "study.toml"))
    site.files.clear()
    assert study(tmp_path, settings, stage="ingest").id == first.id


def test_what_cannot_be_fetched_is_named_and_the_rest_kept(site, conf):
    publish(site, ["ha"])
    with pytest.raises(
        UserError, match=r"(?s)1 of the files.*-hu\.gz: there is no such file.*other 3 are kept"
    ):
        fetch.fetch_study(load_settings(conf))
    publish(site, KEYS)
    fetched = fetch.fetch_study(load_settings(conf))
    assert [url for url in fetched if fetched[url]] == [f"{site.url}/{name_2012('hu')}"]


def test_a_damaged_copy_is_fetched_again(site, conf, study):
    expected = publish(site, KEYS)
    fetch.fetch_study(load_settings(conf))
    copy = fetched_path(f"{site.url}/{name_2012('hu')}")
    copy.write_bytes(with_wrong_checksum(copy.read_bytes()))
    with pytest.raises(UserError, match=r"is damaged.*run `adnoun fetch` again"):
        study(conf.parent, conf.read_text(), stage="ingest")
    assert sum(fetch.fetch_study(load_settings(conf)).values()) == 1
    assert as_counts(study(conf.parent, conf.read_text(), stage="ingest").arrow("counts")) == expected


def test_a_disk_too_small_is_refused_before_any_download(site, conf, monkeypatch):
    publish(site, KEYS)
    usage = fetch.shutil.disk_usage(conf)._replace(free=100)
    monkeypatch.setattr(fetch.shutil, "disk_usage", lambda _: usage)
    with pytest.raises(UserError, match=r"100 bytes free.*ADNOUN_CACHE"):
        fetch.fetch_study(load_settings(conf))
    assert not site.downloaded()


def test_the_papers_study_is_valid():
    settings = load_settings(Path(__file__).parents[2] / "conf" / "google-books.toml")
    assert (settings.window, settings.vocabulary, settings.vector_method) == (
        (1800, 1999),
        "wordnet",
        "files",
    )


def test_the_encoder_is_fetched_for_the_studies_that_use_it(site, tmp_path):
    (tmp_path / "study.toml").write_text('corpus.sources = ["."]')

    def fetched(*overrides):
        return fetch.fetch_study(load_settings(tmp_path / "study.toml", overrides))

    assert fetched('idioms.encoder="none"') == fetched('language="fr"') == fetched('skip=["idioms"]') == {}
    model = str(tmp_path / "model")
    write_model(Path(model))
    assert [fetched(f'idioms.encoder="{model}"') for _ in range(2)] == [{model: True}, {model: False}]
    assert read_record(converted_folder(model)).name == "model"
