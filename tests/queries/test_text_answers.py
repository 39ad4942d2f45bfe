import json
import re
import subprocess
import sys
from collections import Counter

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adnoun.core.errors import UserError
from adnoun.corpus.phrases import PhraseFinder
from adnoun.queries.detect import detect
from adnoun.queries.examples import examples
from adnoun.queries.history import history
from adnoun.queries.senses import senses
from adnoun.queries.sql import rows, select
from adnoun.workspace.store import TableStore
from adnoun.workspace.tables import Tables
from support.answered import SCRIPT, folder_of


def test_a_concordance_counts_what_the_files_hold(addresses):
    texts = {path.name: path.read_text() for path in (folder_of(addresses) / "texts").iterdir()}
    expected = Counter(
        int(name[:4]) for name, text in texts.items() for _ in re.findall(r"(?i)\bpublic\s+debts?\b", text)
    )
    found = examples(addresses, "Public  Debt", limit=None)
    assert Counter(each.year for each in found.examples) == expected
    assert all(str(each.year) in each.document for each in found.examples)
    first = examples(addresses, "public debt", limit=3)
    assert (first.total, first.examples) == (expected.total(), found.examples[:3])
    assert {each.label for each in found.examples} <= {"literal", "figurative", "unsure"}


def test_examples_are_found_in_any_case_and_inflection(addresses):
    def found(phrase):
        return [each.text[each.start : each.end] for each in examples(addresses, phrase).examples]

    assert found("purple tariffs") == ["purple tariff", "purple tariff", "Purple Tariffs"]
    assert found("purple mouse") == ["purple mice", "purple mouse"]


@pytest.mark.parametrize(
    "phrase", ["good faith", "be", "of the people", "city", "nation's", "$", "duties", "u.s."]
)
def test_the_quick_filter_loses_nothing(addresses, phrase):
    expected = len(PhraseFinder([phrase, phrase.replace(" ", "-")]).find(addresses.arrow("sentences")))
    if expected:
        assert examples(addresses, phrase, 1).total == expected
    else:
        with pytest.raises(UserError, match="does not have"):
            examples(addresses, phrase)


def test_a_concordance_lines_up_and_sends_no_escape_code(addresses, command):
    _, out, _ = command(addresses, "examples", "purple", "tariff")
    lines = out.splitlines()[1:]
    assert len(lines) == 3
    assert len({line.lower().index("purple tariff") for line in lines}) == 1
    assert "\x1b" not in out


def test_an_absent_phrase_gets_near_spellings(addresses, command):
    assert "Did you mean public" in command(addresses, "examples", "pubilc debt")[2]
    assert "Did you mean" not in command(addresses, "examples", "debt public nation")[2]
    assert "Did you mean debt" in command(addresses, "senses", "debtt")[2]
    assert "Did you mean public debt" in command(addresses, "detect", "public dept", "The public dept.")[2]


def test_each_sentence_has_a_sense_and_the_shares_add_up(addresses, command):
    answer = senses(addresses, "Debts", sentences=True)
    assert answer.word == "debt"
    assert Counter(each.sense for each in answer.sentences) == {
        each.sense: each.sentences for each in answer.senses
    }
    assert all("debt" in each.text.lower() for each in answer.sentences)
    shares = history(addresses, "debt").senses
    assert {each.period for each in shares} == {1820, 1830, 1840, 1850}
    for each in shares:
        senses_then = [one.sense for one in answer.sentences if one.year // 10 * 10 == each.period]
        assert each.share == pytest.approx(senses_then.count(each.sense) / len(senses_then))
    assert answer.senses[0].top_words[0] in command(addresses, "senses", "debt")[1]


def test_detect_agrees_with_the_stored_usages(addresses, command):
    usage = next(each for each in examples(addresses, "public debt").examples if each.text.count("debt") == 1)
    answer = json.loads(command(addresses, "detect", "public debt", usage.text, "--json")[1])
    assert (answer["start"], answer["label"]) == (usage.start, usage.label)
    assert answer["literal"] == pytest.approx(usage.literal, abs=1e-5)
    assert "too little evidence" in detect(addresses, "purple tariff", SCRIPT).listings()[-1].title


def test_reading_commands_load_nothing_heavy(addresses):
    script = """
import sys
from adnoun.cli import main
for arguments in (
    ["predict", "nation"], ["explain", "great", "nation", "--period", "1850"], ["history", "debt"],
    ["examples", "public debt"], ["senses", "debt"], ["detect", "public debt", "The public debt grew."],
):
    try:
        main([*arguments, "-w", sys.argv[1], "--run", sys.argv[2]])
    except SystemExit as end:
        assert not end.code, arguments
assert not {"pyspark", "mlflow", "numba", "pandas", "matplotlib", "sklearn"} & set(sys.modules)
import pyarrow
assert pyarrow.table({"a": [1]}).to_pandas().shape == (1, 1)
"""
    arguments = [sys.executable, "-c", script, addresses.store.uri, addresses.id]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def two_outputs(tmp_path_factory):
    store = TableStore(str(tmp_path_factory.mktemp("sql")))
    store.append("words", pa.table({"word": ["ours", "theirs"], "output": ["0a", "0b"]}))
    return Tables(store, [{"words": ["0a"]}])


def test_a_query_sees_only_its_own_run(two_outputs):
    assert select(two_outputs, "words", "select word from words")["word"].to_pylist() == ["ours"]


@settings(max_examples=40)
@given(st.text(st.sampled_from("'\"\\{}%;-\x00\n é🙂")))
def test_a_value_stays_a_value(two_outputs, text):
    query = "select {text} as said from words where word in {words}"
    assert rows(two_outputs, "words", query, text=text, words=[text, "ours"]) == [{"said": text}]
