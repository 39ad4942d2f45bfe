import json

import pytest

from adnoun.workspace import Output
from adnoun.workspace.facts import ChainFacts, EmbedFacts

SOURCE = {"method": "ppmi", "looks_back": False, "kind": "counts"}
SIZE = {"description": "Vectors.", "dimensions": 32, "periods": [1900, 1910]}
TEXT = {"method": "word2vec", "looks_back": False, "kind": "text", "tokens": 5000}
EMBED = {"sources": {"main": SOURCE | SIZE, "text": TEXT | SIZE}}
CHAIN = {
    "models": ["baseline"],
    "novelty": ["strict"],
    "periods": [1910],
    "forecast": None,
    "period_length": 10,
    "years": [1900, 1919],
    "threshold": 2,
    "truth": "next",
    "sets": {"all": {"kind": "all", "adjectives": 7, "unknown": 0, "looks_back": False}},
    "ranker_untrained": [],
    "mechanisms": [{"set": "all", "novelty": "strict", "mechanism": None}],
}


@pytest.mark.parametrize(("kind", "stored"), [(EmbedFacts, EMBED), (ChainFacts, CHAIN)])
def test_facts_are_stored_as_they_were_loaded(kind, stored):
    again = Output("b", kind.step)
    kind.load({kind.step: Output("a", kind.step, facts=stored)}).store(again)
    assert json.dumps(again.facts) == json.dumps(stored)


def test_nested_facts_become_records_and_timings_are_passed_over():
    facts = ChainFacts.load({"chain": Output("a", "chain", facts=CHAIN | {"seconds": {"scoring": 1.5}})})
    assert (facts.sets["all"].adjectives, facts.forecast) == (7, None)
