import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import adnoun
from support.answered import SOUP_COUNTS, SOUPS, folder_of, write_soups
from support.manual import ROOT, blocks


@pytest.fixture
def results(soups):
    return adnoun.load(Path(soups.store.uri), soups.id)


def test_importing_the_package_and_its_commands_loads_nothing_heavy():
    script = "import sys, adnoun.cli; assert not {'pyarrow', 'numpy', 'rich', 'pydantic'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert all(getattr(adnoun, name).__doc__ for name in adnoun.__all__)


def test_a_table_comes_as_arrow_pandas_or_spark(results, spark):
    columns = ["adjective", "noun", "year", "count"]
    assert sorted(tuple(row.values()) for row in results.arrow("counts", columns).to_pylist()) == sorted(
        SOUP_COUNTS
    )
    assert sorted(map(tuple, results.spark("counts", spark).select(columns).collect())) == sorted(SOUP_COUNTS)
    assert results.pandas("counts", adjective="hot", year=range(1915, 1922))["count"].sum() == 2 + 1 + 3 + 4
    with pytest.raises(adnoun.UserError, match="Did you mean noun"):
        results.arrow("counts", nuon="tea")
    with pytest.raises(adnoun.UserError, match="Did you mean scores"):
        results.pandas("score")


def test_answers_are_those_of_the_commands(addresses, command):
    results = adnoun.load(addresses.store.uri, addresses.id)
    for name, *words in [
        ("predict", "nation"),
        ("explain", "foreign", "session"),
        ("history", "debt"),
        ("history", "public", "debt"),
        ("examples", "purple tariff"),
        ("senses", "debt"),
        ("detect", "public debt", "They paid the public debt."),
    ]:
        answer = getattr(results, name)(*words)
        assert answer.to_dict() == json.loads(command(addresses, name, *words, "--json")[1])
        assert command(addresses, name, *words)[0] == 0
        assert "<script>" not in answer._repr_html_()
    assert "&lt;script&gt;" in results.examples("purple tariff")._repr_html_()


def test_a_chart_can_be_restyled_before_it_is_saved(results, tmp_path):
    chart = results.chart("by-model")
    chart.figure.axes[0].set_xlabel("Treffer")
    picture, _ = chart.save(tmp_path / "figure.svg")
    assert "Treffer" in picture.read_text()
    assert isinstance(chart.data, pa.Table)


def test_the_manuals_model_is_evaluated_beside_ours_with_spark_and_without(spark, tmp_path):
    [source] = [block.code for block in blocks(ROOT / "docs/python.md") if "class Nearest" in block.code]
    assert len(source.splitlines()) <= 20
    names = {"__name__": "notebook"}
    exec(source, names)
    models = ["baseline", "exemplar", names["Nearest"]()]
    write_soups(tmp_path)
    (tmp_path / "study.toml").write_text(SOUPS)
    results = adnoun.run(
        tmp_path / "study.toml", session=spark, chaining={"models": models}, tracking={"enabled": False}
    )
    assert spark.range(3).count() == 3
    assert results.run.store.uri == str(tmp_path / "work")
    assert results.run.settings.chaining.bandwidth == {"exemplar": 0.1}

    # "big" and "hot" both have soup, at 0.08 from stew, and "big" has more nouns. The others are far.
    guesses = results.predict("stew", novelty="paper").guesses
    assert [each.adjective for each in guesses if each.model == "nearest"] == ["big", "hot", "late", "cold"]
    in_memory = adnoun.evaluate(
        results.pandas("counts"), results.vectors(), models=models, bandwidth={"exemplar": 0.1}
    )
    stored = results.arrow("pooled", set="all")
    assert in_memory.tables["pooled"]["model"].to_pylist() == stored["model"].to_pylist()
    assert np.allclose(in_memory.tables["pooled"]["precision"], stored["precision"])


def test_a_study_needs_no_settings_file(soups, spark, monkeypatch):
    monkeypatch.chdir(folder_of(soups))
    results = adnoun.run(
        stage="ingest", name="typed", counts={"sources": [Path("counts.csv")]}, tracking={"enabled": False}
    )
    assert len(results.arrow("counts")) == len(SOUP_COUNTS)
    assert adnoun.load().run.id == results.run.id
    with pytest.raises(adnoun.UserError, match="Did you mean sources"):
        adnoun.run(counts={"source": "counts.csv"})


def test_idioms_are_studied_in_memory(addresses):
    texts = addresses.arrow("sentences", ["text"])["text"].to_pylist()[:2500]
    found = adnoun.study_idioms(texts, ["public debt"])
    expected = sum(bool(re.search(r"(?i)\bpublic\s+debts?\b", text)) for text in texts)
    assert found.phrases.select(["phrase", "sentences"]).to_pylist() == [
        {"phrase": "public debt", "sentences": expected}
    ]
