"""Word-sense LDA on one core, against tomotopy's Gibbs sampler and gensim's online variational Bayes.

The corpora are the sentences of ambiguous words in ../shared/data/text/modern. The samplers share priors.
Held-out likelihood is by document completion, computed by one function from each model's φ.
"""

import argparse
import copy
import gzip
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import numpy as np
import tomotopy
from gensim.models import LdaModel
from threadpoolctl import threadpool_limits

from adnoun.corpus.tagging import annotate
from adnoun.idioms.contexts import Contexts, word_rows
from adnoun.idioms.documents import Documents
from adnoun.idioms.senses import Priors, SenseSampler
from adnoun.idioms.simd import CHAINS
from adnoun.idioms.vocabulary import IdiomVocabulary, count_words
from benchmarks.common import print_table, shared_data

WORDS = ("bank", "field", "cell")
ALPHA, BETA = 0.1, 0.1
# Variational Bayes does best with a larger prior than Gibbs sampling, and here with one batch.
VARIATIONAL_BETA = 0.3
SWEEPS, STEP = 200, 10
PASSES = 15
# A model has reached the target when it is this close to it, in nats a token.
TOLERANCE = 0.01

# The seconds spent training so far, and each chain's φ as (words, senses).
Checkpoints = Iterator[tuple[float, list[np.ndarray]]]


def word_corpus(word: str, size: int) -> tuple[list[np.ndarray], list[np.ndarray], int]:
    """Training sentences, held-out sentences, and the number of distinct training words."""
    paths, holds = sorted((shared_data() / "text/modern").glob("wikipedia*")), re.compile(rf" {word}s? ")

    def texts() -> Iterator[str]:
        for path in paths:
            with gzip.open(path, "rt", encoding="utf-8") as lines:
                for line in lines:
                    yield from filter(holds.search, line.split(". ")) if word in line else ()

    sentences = annotate(islice(texts(), size))
    numbers = [np.arange(len(sentences), dtype=np.int32)]
    sentences = sentences.append_column("sentence_id", numbers).append_column("year", numbers)
    vocabulary = IdiomVocabulary.of_counts(count_words(sentences))
    own = vocabulary.ids([word])
    rows = word_rows(sentences, vocabulary, own, 10**9, 0)
    documents = Contexts.of(rows, list(own)).content(vocabulary)
    is_held = np.arange(len(documents)) % 5 == 0
    documents = documents.keep_tokens(np.isin(documents.tokens, documents.tokens[~is_held[documents.owners]]))
    words, documents = documents.renumbered()
    split = list(zip(np.split(documents.tokens, documents.offsets[1:-1]), is_held, strict=True))
    return (
        [d for d, held in split if len(d) and not held],
        [d for d, held in split if len(d) > 1 and held],
        len(words),
    )


def flat(sentences: list[np.ndarray]) -> Documents:
    return Documents.of_lengths(np.concatenate(sentences), np.array([len(s) for s in sentences]))


def held_out(phi: np.ndarray, seen: Documents, unseen: Documents) -> float:
    """Nats a token of each sentence's odd tokens, with θ estimated from its even ones."""
    theta, emits = np.ones((len(seen), phi.shape[1])), phi[seen.tokens]
    for _ in range(15):
        shares = np.repeat(theta, seen.lengths, axis=0) * emits
        theta = np.add.reduceat(shares / shares.sum(1, keepdims=True), seen.offsets[:-1]) + ALPHA
    theta /= theta.sum(1, keepdims=True)
    return float(np.log((theta[unseen.owners] * phi[unseen.tokens]).sum(1)).mean())


def timed(steps: int, train: Callable[[], object], phis: Callable[[], list[np.ndarray]]) -> Checkpoints:
    spent = 0.0
    for _ in range(steps):
        began = time.perf_counter()
        train()
        spent += time.perf_counter() - began
        yield spent, phis()


def by_adnoun(sentences: list[np.ndarray], size: int, senses: int) -> Checkpoints:
    priors = Priors(senses, ALPHA, np.full(size, BETA))
    SenseSampler(flat(sentences[:1]), priors, np.random.default_rng(0)).run(1)  # compiles
    sampler = SenseSampler(flat(sentences), priors, np.random.default_rng(0))
    return timed(
        SWEEPS // STEP,
        lambda: sampler.run(STEP),
        lambda: [chain.by_word().probabilities(np.arange(size), priors.beta) for chain in sampler.chains()],
    )


def by_tomotopy(sentences: list[np.ndarray], size: int, senses: int, seed: int) -> Checkpoints:
    model = tomotopy.LDAModel(k=senses, alpha=ALPHA, eta=BETA, seed=seed)
    model.optim_interval = 0
    for sentence in sentences:
        model.add_doc([str(word) for word in sentence])
    model.train(0, workers=1)
    order = np.argsort([int(word) for word in model.used_vocabs])
    return timed(
        SWEEPS // STEP,
        lambda: model.train(STEP, workers=1, parallel=tomotopy.ParallelScheme.NONE),
        lambda: [np.array([model.get_topic_word_dist(k) for k in range(senses)]).T[order]],
    )


def by_gensim(sentences: list[np.ndarray], size: int, senses: int) -> Checkpoints:
    bags = [list(zip(*np.unique(sentence, return_counts=True), strict=True)) for sentence in sentences]
    names = {word: str(word) for word in range(size)}
    model = LdaModel(
        None,
        senses,
        names,
        chunksize=len(bags),
        alpha=ALPHA,
        eta=VARIATIONAL_BETA,
        eval_every=None,
        iterations=20,
        random_state=0,
    )

    def passes() -> Checkpoints:
        # `update` would count the corpus anew at each pass, so each checkpoint trains from the start.
        for count in (1, 4, PASSES):
            fresh = copy.deepcopy(model)
            yield from timed(1, partial(fresh.update, bags, passes=count), lambda m=fresh: [m.get_topics().T])

    return passes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    rates, races = [], []
    for word in WORDS[:1] if quick else WORDS:
        train, test, size = word_corpus(word, 500 if quick else 3750)
        halves, updates = (
            (flat([s[::2] for s in test]), flat([s[1::2] for s in test])),
            SWEEPS * sum(map(len, train)),
        )

        def curve(checkpoints: Checkpoints, halves: tuple[Documents, Documents] = halves) -> np.ndarray:
            return np.array(
                [(spent, np.mean([held_out(phi, *halves) for phi in phis])) for spent, phis in checkpoints]
            )

        for senses in (2, 5, 10):
            ours = curve(by_adnoun(train, size, senses))
            theirs = np.mean([curve(by_tomotopy(train, size, senses, seed)) for seed in (1, 2, 3)], axis=0)
            variational = curve(by_gensim(train, size, senses))
            (our_time, our_fit), (their_time, their_fit) = ours[-1], theirs[-1]
            speeds = CHAINS * updates / our_time / 1e6, updates / their_time / 1e6
            ratios = speeds[0] / speeds[1], their_time / our_time
            rates.append((word, senses, *speeds, *ratios, f"{our_fit:.3f}", f"{their_fit:.3f}"))
            target = min(our_fit, their_fit) - TOLERANCE
            races.append(
                (word, senses, f"{target:.3f}", *(reach(c, target) for c in (ours, theirs, variational)))
            )
    header = "word", "K", "adnoun", "tomotopy", "ratio", "ratio, one chain", "held out", "tomotopy's"
    print_table(f"Million token updates a second, and nats a token after {SWEEPS} sweeps", header, rates)
    header = "word", "K", "target", f"adnoun, {CHAINS} chains", "tomotopy, 1 chain", "gensim, 1 model"
    print_table("Seconds to the held-out likelihood", header, races)


def reach(curve: np.ndarray, target: float) -> str:
    reached = curve[curve[:, 1] >= target]
    return f"{reached[0, 0]:.3f}" if len(reached) else f"> {curve[-1, 0]:.1f} (at {curve[:, 1].max():.3f})"


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
