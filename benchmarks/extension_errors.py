"""How often the step `extensions` finds what was planted, and how often it finds what was not.

    python -m benchmarks.extension_errors [--quick] [--studies N] [--only WORD] [--ppmi]

It runs without Spark, on the tests' generated corpora. The study is given the nouns' true vectors, or with
`--ppmi` makes them from the counts so far, as it does by default.
"""

import argparse
from collections import Counter
from itertools import accumulate

import numpy as np

from adnoun.chaining.extensions.domains import Domains
from adnoun.core.periods import study_periods
from adnoun.counts.by_period import CountsByPeriod
from adnoun.settings.vectors import VectorsSettings
from adnoun.vectors.ppmi import ppmi_vectors, suitable_dimensions
from adnoun.vectors.space import Vectors
from benchmarks.common import print_table
from tests.support.generated_corpus import generate
from tests.support.planted_extensions import MODELS, SENSES, extensions_of, plant

CHAINING, DIRECTION = ("exemplar", "prototype"), ("touch", "sound")
PLANTED = {
    "no change": {},
    "change that ignores similarity": {"mechanisms": ("random",)},
    "chaining": {"mechanisms": CHAINING},
    "chaining in half of the adjectives": {"mechanisms": (*CHAINING, "random", None), "gains": 12},
    "chaining and leaps": {"mechanisms": CHAINING, "leaps": 12},
    "chaining and a direction": {"mechanisms": CHAINING, "direction": DIRECTION},
    "random change and a direction": {"mechanisms": ("random",), "direction": DIRECTION},
    "random change, and four adjectives that move": {
        "mechanisms": ("random",),
        "direction": DIRECTION,
        "suppliers": 4,
    },
}
COLUMNS = ["adjectives that chain", "mechanisms", "leaps", "directions"]


def findings(found):
    scores = found["adjective_scores"]
    return [
        {row["adjective"] for row in scores if row["chains"]},
        {(row["adjective"], row["mechanism"]) for row in scores if row["mechanism"]},
        {(row["adjective"], row["noun"]) for row in found["leaps"]},
        {(row["source"], row["target"]) for row in found["transfer"] if row["beyond_size"]},
    ]


def vectors_of(corpus, is_ppmi):
    if not is_ppmi:
        return corpus.vectors
    periods = study_periods(corpus.counts["year"].unique().to_pylist(), None, 10)
    counts, by_period = CountsByPeriod.from_batches(corpus.counts.to_batches(), periods, 1), {}
    for period, table in zip(periods.starts, accumulate(counts.matrices.values()), strict=True):
        rows, matrix = ppmi_vectors(table, suitable_dimensions(table.nnz), VectorsSettings().min_contexts)
        by_period[period] = Vectors([counts.nouns[row] for row in rows], matrix)
    return by_period


def planted_study(seed, design, is_ppmi):
    """What was found and what was planted. None stands where the planting leaves the truth open."""
    corpus = plant(seed, **design)
    mechanisms = {each for each in corpus.mechanisms.items() if each[1] in CHAINING}
    moves, is_random = "direction" in design, "random" in design.get("mechanisms", ())
    truth = [
        None if moves else {adjective for adjective, _ in mechanisms},
        None if moves else mechanisms,
        # A planted pair may have no use in its first period, and is then dated later.
        None if moves or is_random else {(adjective, noun) for adjective, noun, _ in corpus.leaps},
        None if "leaps" in design else {DIRECTION} if moves and "suppliers" not in design else set(),
    ]
    return findings(extensions_of(corpus.counts, vectors_of(corpus, is_ppmi), corpus.domains, MODELS)), truth


def unchanging_books(seed, has_authors, is_ppmi):
    """Books with bursts, topics, authors' habits and words that rise and fall, but no new pair."""
    corpus = generate(seed, trends=1.0, matches=200_000, nouns=1000, adjectives=200)
    counts = corpus.counts if has_authors else corpus.counts.drop_columns(["author", "document"])
    adjectives, random = counts["adjective"].unique().to_pylist(), np.random.default_rng(seed)
    words = {
        "adjective": dict(zip(adjectives, random.integers(5, size=len(adjectives)).tolist(), strict=True)),
        "noun": dict(
            zip(corpus.vectors.words, corpus.vectors.matrix[:, :5].argmax(axis=1).tolist(), strict=True)
        ),
    }
    found = extensions_of(counts, vectors_of(corpus, is_ppmi), Domains(SENSES, words), MODELS)
    return findings(found), [set()] * 4


def summary(studies):
    for results in zip(*(zip(*study, strict=True) for study in studies), strict=True):
        tally = Counter()
        for found, truth in results:
            if truth is not None:
                tally.update(studies=1, planted=len(truth), right=len(found & truth))
                tally.update(false=len(found - truth), misled=bool(found - truth))
        right = f"{tally['right']} of {tally['planted']}; " * bool(tally["planted"])
        yield f"{right}{tally['false']} false in {tally['misled']} studies" if tally else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--studies", type=int, default=20)
    parser.add_argument("--only", default="")
    parser.add_argument("--ppmi", action="store_true")
    options = parser.parse_args()
    kinds = {name: (planted_study, design) for name, design in PLANTED.items()}
    kinds |= {
        "unchanging books": (unchanging_books, True),
        "unchanging books, as counts": (unchanging_books, False),
    }
    seeds = range(100, 101 if options.quick else 100 + options.studies)
    rows = [
        (name, *summary([study(seed, argument, options.ppmi) for seed in seeds]))
        for name, (study, argument) in kinds.items()
        if options.only in name
    ]
    print_table(
        f"Found of those planted, and false findings, in {len(seeds)} studies each",
        ["corpus", *COLUMNS],
        rows,
    )


if __name__ == "__main__":
    main()
