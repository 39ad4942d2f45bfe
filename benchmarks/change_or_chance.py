"""How often the control for time says "historical", on corpora whose history is known.

    python -m benchmarks.change_or_chance [--quick] [--studies N] [--first-seed N] [--real PATH] [WORD ...]

It generates the cases whose names hold one of the words, or all. `--real` takes the workspace of a run on
texts instead, and shuffles its documents' dates. A study counts as historical if it is so under any rule.
"""

import argparse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adnoun.chaining.verdict import SIGNIFICANCE, verdict
from adnoun.core.pair_batches import add_up
from adnoun.workspace import Workspace
from adnoun.workspace.authors import run_authors
from benchmarks.common import print_table
from tests.support.controlled import controlled
from tests.support.generated_corpus import generate

RULES = ["paper", "strict", "established"]
SMALL = {"matches": 100_000, "documents": 50}
CASES = {
    "unchanging": {},
    "unchanging, small": SMALL,
    "unchanging, words' own trends": SMALL | {"trends": 1.5},
    "unchanging, 16 documents": SMALL | {"documents": 16, "periods": 4},
    "unchanging, yearly counts that grow": SMALL | {"documents": 200, "longer_documents": 10, "yearly": True},
    "blind, nouns drawn evenly": {"change": "random", "gains": 60},
    "blind, nouns drawn by frequency": SMALL | {"change": "frequent", "gains": 60, "rate": 2e-4},
    "fashions": {"change": "fashions"},
    "fashions, 16 periods": {"change": "fashions", "periods": 16, "documents": 200},
    "weak chaining that drops as many nouns": {"change": "exemplar", "gains": 60, "losses": 60},
    "strong chaining that drops as many nouns": {
        "change": "exemplar",
        "gains": 60,
        "losses": 60,
        "rate": 2e-4,
    },
    "drift": {"change": "drift"},
    "weak chaining, yearly counts": {"change": "exemplar", "gains": 60, "yearly": True},
    "weak chaining, prototypes": {"change": "prototype", "gains": 60},
} | {
    f"{strength} chaining, {matches:,} matches": {"change": "exemplar", "gains": 60, "rate": rate}
    | {"matches": matches, "documents": documents}
    for strength, rate in (("weak", 5e-5), ("strong", 2e-4))
    for matches, documents in ((25_000, 25), (100_000, 50), (200_000, 50), (400_000, 100))
}


def generated(seed, yearly=False, **design):
    """The control's rows. Even seeds are given the true vectors, and odd ones learn theirs."""
    corpus = generate(seed, **design)
    counts = add_up(corpus.counts, ["adjective", "noun", "year"]) if yearly else corpus.counts
    return controlled(counts, None if seed % 2 else corpus.vectors, novelty=RULES)


def shuffled(workspace, seeds):
    """The control's rows for a real corpus, each time with its documents' years dealt out at random."""
    run = Workspace(workspace).run()
    counts = run.arrow("document_pairs", ["document", "year", "adjective", "noun", "count"])
    counts = counts.append_column("author", run_authors(run, run.settings.chaining.author_field).of(counts))
    document = pc.index_in(counts["document"], pc.unique(counts["document"])).to_numpy()
    years = counts["year"].to_numpy()[np.unique(document, return_index=True)[1]]
    for seed in seeds:
        dealt = pa.array(np.random.default_rng(seed).permutation(years)[document])
        yield controlled(counts.set_column(1, "year", dealt), novelty=RULES)


def tally(name, studies):
    claims = [any(row["historical"] for row in rows) for rows in studies]
    changed = sum(any((row["p_change"] or 1) <= SIGNIFICANCE for row in rows) for rows in studies)
    small = sum(verdict([], [], rows[1]).change.outcome == "too small" for rows in studies)
    common = round(np.mean([rows[0]["common_pairs"] for rows in studies]))
    return name, len(claims), sum(claims), sum(claims[::2]), changed, small, common


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--studies", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--real")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + (1 if options.quick else options.studies))
    if options.real:
        rows = [tally(options.real, list(shuffled(options.real, seeds)))]
    else:
        chosen = (name for name in CASES if any(word in name for word in options.words))
        rows = [tally(name, [generated(seed, **CASES[name]) for seed in seeds]) for name in chosen]
    header = ["corpus", "studies", "historical", "of even seeds", "some change", "too small", "common pairs"]
    print_table("The control for time", header, rows)


if __name__ == "__main__":
    main()
