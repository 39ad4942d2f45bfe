"""The chaining study as one would write it with scikit-learn and SciPy, in float32 and in blocks of nouns."""

from collections import defaultdict

import numpy as np
from scipy.spatial.distance import jensenshannon
from sklearn.metrics.pairwise import euclidean_distances

CHUNK = 1024


def chunks(rows, question):
    """Nouns with about as many novel pairs come together, so that a chunk sorts no more than it needs."""
    rows = rows[np.argsort(question.novel_per_noun[rows], kind="stable")]
    return (rows[start : start + CHUNK] for start in range(0, len(rows), CHUNK))


def hits(scores, question, rows):
    """Count the novel pairs among each noun's m best. Also gives the negated scores, and the best ones."""
    width, novel = scores.shape[1], question.novel[rows]
    m, costs = np.diff(novel.indptr), -scores
    costs[question.ineligible[rows][:, :width].nonzero()] = 1
    wanted = min(max(m.max(), 10), width)
    best = np.argpartition(costs, wanted - 1, axis=1)[:, :wanted]
    order = np.take_along_axis(best, np.argsort(np.take_along_axis(costs, best, axis=1), axis=1), axis=1)
    noun, rank = np.nonzero(np.arange(wanted) < m[:, None])
    return np.count_nonzero(novel[noun, order[noun, rank]]) if len(noun) else 0, costs, order


def exemplar_hits(past, question, bandwidths):
    members, totals = past.members.sign(), np.zeros(len(bandwidths))
    for rows in chunks(np.arange(len(past.nouns)), question):
        distances = euclidean_distances(past.vectors, past.vectors[rows], squared=True)
        for i, h in enumerate(bandwidths):
            totals[i] += hits(
                np.ascontiguousarray((members @ np.exp(distances * np.float32(-1 / h))).T), question, rows
            )[0]
    return totals


def scorers(past):
    """For a chunk of nouns, each model as a function of its bandwidth. Distances are computed once."""
    members, sizes = past.members.sign(), past.sizes.astype(np.float32)
    counted = {"prototype": members, "progenitor": past.founders.sign()}
    means = {
        name: (own @ past.vectors) / np.maximum(own.sum(axis=1), 1)[:, None] for name, own in counted.items()
    }
    by_noun = members.T.tocsr()

    def of(rows):
        distances = euclidean_distances(past.vectors, past.vectors[rows], squared=True)
        distances[rows, np.arange(len(rows))] = np.inf

        def centred(name):
            apart = euclidean_distances(past.vectors[rows], means[name], squared=True)
            apart -= apart.min(axis=1, keepdims=True)
            prior = sizes * (np.diff(counted[name].indptr) > 0)
            return lambda h: np.exp(apart * np.float32(-1 / h)) * prior

        def votes(k):
            nearest = np.argpartition(distances.T, k, axis=1)[:, :k]
            return sum(by_noun[column] for column in nearest.T).toarray()

        return {
            "baseline": lambda _: np.tile(sizes, (len(rows), 1)),
            "exemplar": lambda h: np.ascontiguousarray((members @ np.exp(distances * np.float32(-1 / h))).T),
            "prototype": centred("prototype"),
            "progenitor": centred("progenitor"),
            "1-nn": lambda _: votes(1),
            "10-nn": lambda _: votes(10),
        }

    return of


def study(earlier, later, grids):
    """Search `grids` on one transition, then score the next: precision by model and rule.

    It also works out the Jensen-Shannon distances and each noun's ten best, as we do.
    """
    objectives, score = defaultdict(float), scorers(earlier.past)
    keys = list(earlier.questions)
    for rows in chunks(known_rows(earlier, earlier.rows_with_novel_pairs(keys)), earlier.questions[keys[0]]):
        models = score(rows)
        for name, grid in grids.items():
            for h in grid:
                scores = models[name](h)
                for key, question in earlier.questions.items():
                    objectives[name, key, h] += hits(scores, question, rows)[0]
    found, score = defaultdict(float), scorers(later.past)
    for rows in chunks(np.arange(len(later.past.nouns)), later.questions[keys[0]]):
        for name, model in score(rows).items():
            scored = {}
            for key, question in later.questions.items():
                h = max(grids.get(name, [None]), key=lambda h: objectives[name, key, h])
                if h not in scored:
                    scored[h] = model(h)
                total, costs, order = hits(scored[h], question, rows)
                found[name, key.novelty] += total / question.novel.nnz
                np.take_along_axis(costs, order[:, :10], axis=1)
                came = question.novel[rows][:, : costs.shape[1]].toarray()
                judged = came.any(axis=1) & (costs < 0).any(axis=1)
                jensenshannon(np.maximum(-costs[judged], 0), came[judged], axis=1)
    return found


def known_rows(transition, rows):
    return rows[rows < len(transition.past.nouns)]
