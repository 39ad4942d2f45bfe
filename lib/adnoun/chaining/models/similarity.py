"""The compiled loops that turn distances into scores.

Distances are cut into tiles of members × TILE_WIDTH nouns. One member's row of a tile is then a few vector
registers, and summing an adjective's members for all those nouns at once is a run of vector loads and adds
from cache. One set of tiles serves every bandwidth and the nearest neighbours.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy.sparse import csr_array

from adnoun.core.compiled import aligned_zeros, kernel

TILE_WIDTH = 32
# Unit vectors lie at most this far apart, squared, with room for rounding.
FARTHEST = 4.02
# Below this bandwidth a noun's nearest neighbour so outweighs the rest that float32 sums would tie.
_FINE_BANDWIDTH = 0.03
# Similarities are scaled to lie within e^±reach, where sums of a million neither overflow nor underflow.
_REACH = {np.float32: 68.0, np.float64: 680.0}
_NEGLIGIBLE = 50.0
_BITS_OF_ROOT_HALF = 0x3F3504F3
# The nearest nouns are sought in this many interleaved groups, most of which their minimum rules out.
_GROUPS = 512


def log_similarity_sums(
    tiles: NDArray[np.float32],
    members: csr_array,
    bandwidth: float,
    weights: NDArray[np.float32] | None = None,
) -> NDArray[Any]:
    """log Σ weight · exp(-distance / bandwidth) over each adjective's members, as nouns × adjectives.

    A sum too small for the floating-point range is taken again at a larger scale, as often as needed.
    """
    real = np.float32 if bandwidth >= _FINE_BANDWIDTH else np.float64
    reach = _REACH[real]
    scores: NDArray[Any] = np.empty((len(tiles) * TILE_WIDTH, members.shape[0]), real)
    similarities = aligned_zeros(tiles.shape[1], TILE_WIDTH, real)

    def log_sums(tile: NDArray[np.float32], scale: float, out: NDArray[Any]) -> None:
        if real is np.float32:
            _similarities(tile, real(1 / bandwidth), real(scale), real(reach), similarities)
        else:
            _exponents(tile, real(1 / bandwidth), real(scale), real(reach), similarities)
            np.exp(similarities, out=similarities)
        _sum_members(similarities, members.indptr, members.indices, weights, out)
        if real is np.float32:
            take_logs(out, real(scale))
        else:
            np.subtract(np.log(out, out=out), scale, out=out)

    for tile, out in zip(tiles, scores.reshape(len(tiles), TILE_WIDTH, -1), strict=True):
        # No larger than needed, since the logarithm of a larger sum has fewer digits to spare.
        scale = min(reach, max(0.0, FARTHEST / bandwidth - reach))
        log_sums(tile, scale, out)
        while scale + reach < FARTHEST / bandwidth and (faint := out < _NEGLIGIBLE - reach - scale).any():
            scale += 2 * reach - _NEGLIGIBLE
            again = np.empty_like(out)
            log_sums(tile, scale, again)
            np.copyto(out, again, where=faint)
    return scores


@kernel(fastmath=True)
def _exponents(tile: Any, sharpness: Any, scale: Any, reach: Any, out: Any) -> None:
    distances, exponents = tile.ravel(), out.ravel()
    for i in range(len(distances)):
        exponents[i] = min(max(scale - distances[i] * sharpness, -reach), reach)


@kernel(fastmath={"contract", "nnan", "ninf", "nsz"})
def _similarities(tile: Any, sharpness: Any, scale: Any, reach: Any, out: Any) -> None:
    """The exponentials of the `_exponents` in float32, in one pass."""
    distances, similarities = tile.ravel(), out.ravel()
    for i in range(len(distances)):
        similarities[i] = exp32(min(max(scale - distances[i] * sharpness, -reach), reach))


@kernel(fastmath={"contract", "nnan", "ninf", "nsz"}, forceinline=True)
def exp32(x: Any) -> Any:
    """e^x for a float32 within ±87, as 2^n × a series, which vectorises where `math.exp` does not."""
    f = np.float32
    n = np.floor(x * f(1.44269504) + f(0.5))
    r = x - n * f(0.693359375) + n * f(2.12194440e-4)  # log 2 in two parts, the first exact
    series = f(1 / 24) + r * (f(1 / 120) + r * (f(1 / 720) + r * f(1 / 5040)))
    series = f(1) + r * (f(1) + r * (f(1 / 2) + r * (f(1 / 6) + r * series)))
    return series * np.int32((np.int32(n) + 127) << 23).view(np.float32)


@kernel(fastmath={"contract"}, error_model="numpy")
def take_logs(matrix: Any, less: Any) -> None:
    """Replace each float32 by its logarithm, `less` this, and 0 by -inf. NumPy's is far slower."""
    values, f = matrix.ravel(), np.float32
    for i in range(len(values)):
        bits = f(values[i]).view(np.int32)
        power = np.int32(np.int32(bits - _BITS_OF_ROOT_HALF) >> 23)
        rest = np.int32(bits - (power << 23)).view(np.float32)  # between √½ and √2
        ratio = (rest - f(1)) / (rest + f(1))
        square = ratio * ratio
        series = f(2) + square * (f(2 / 3) + square * (f(2 / 5) + square * (f(2 / 7) + square * f(2 / 9))))
        log = f(power) * f(0.693359375) - less + (ratio * series - f(power) * f(2.12194440e-4))
        values[i] = log if values[i] > 0 else f(-np.inf)


def _sum_rows_in_llvm(_: Any, table: Any, rows: Any, start: Any, stop: Any, out: Any, weights: Any) -> Any:
    """out[:] = table[rows[start:stop]].sum(axis=0), in registers, where numba would sum in memory.

    Unless `weights` is None, each row is first multiplied by its own.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table_data, row_data, out_data = (
            context.make_array(signature.args[i])(context, builder, values[i]).data for i in (0, 1, 4)
        )
        lanes = ir.VectorType(context.get_value_type(table.dtype), TILE_WIDTH)
        total = cgutils.alloca_once_value(builder, lanes(None))
        table_rows = builder.bitcast(table_data, lanes.as_pointer())
        with cgutils.for_range(builder, values[3], start=values[2]) as loop:
            row = builder.load(builder.gep(row_data, [loop.index]))
            addend = builder.load(builder.gep(table_rows, [row]), align=4)
            if isinstance(weights, types.Array):
                weight_data = context.make_array(weights)(context, builder, values[5]).data
                weight = builder.load(builder.gep(weight_data, [loop.index]))
                weight = context.cast(builder, weight, weights.dtype, table.dtype)
                in_first_lane = builder.insert_element(lanes(None), weight, ir.IntType(32)(0))
                to_all_lanes = ir.VectorType(ir.IntType(32), TILE_WIDTH)(None)
                addend = builder.fmul(
                    addend, builder.shuffle_vector(in_first_lane, lanes(None), to_all_lanes)
                )
            builder.store(builder.fadd(builder.load(total), addend), total)
        builder.store(builder.load(total), builder.bitcast(out_data, lanes.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.void(table, rows, types.intp, types.intp, out, weights), generate


_sum_rows: Any = intrinsic(_sum_rows_in_llvm)


@kernel
def _sum_members(similarities: Any, starts: Any, members: Any, weights: Any, out: Any) -> None:
    """out[lane, adjective] = the sum of similarities[member, lane] over the adjective's members."""
    sums = np.empty(TILE_WIDTH, similarities.dtype)
    for adjective in range(len(starts) - 1):
        _sum_rows(similarities, members, starts[adjective], starts[adjective + 1], sums, weights)
        for lane in range(TILE_WIDTH):
            out[lane, adjective] = sums[lane]


@kernel
def nearest_others(tiles: Any, selves: Any, k: int) -> Any:
    """Each noun's k nearest, nearest first and ties by row, without itself; -1 where there are too few."""
    found, keys = np.full((len(selves), k), -1, np.int32), np.empty(k + 1, np.int64)
    minima = np.empty(max(_GROUPS, 2 * k) * TILE_WIDTH, np.float32)
    groups = len(minima) // TILE_WIDTH
    for first in range(0, len(selves), TILE_WIDTH):
        tile = tiles[first // TILE_WIDTH]
        _least_by_group(tile.ravel(), minima)
        for lane in range(min(TILE_WIDTH, len(selves) - first)):
            own, size = minima[lane::TILE_WIDTH].copy(), 0
            radius = _radius(own, k + 1)
            for group in range(groups):
                for other in range(group, len(tile) if own[group] < radius else 0, groups):
                    if tile[other, lane] < radius and other != selves[first + lane]:
                        # The bits of a distance sort as it does, since none is negative.
                        key, place = (
                            np.int64(np.float32(tile[other, lane]).view(np.int32)) << 32 | other,
                            size,
                        )
                        while place and keys[np.uint32(place - 1)] > key:
                            keys[np.uint32(place)], place = keys[np.uint32(place - 1)], place - 1
                        keys[np.uint32(place)], size = key, min(size + 1, k)
            for rank in range(size):
                found[first + lane, rank] = keys[rank] & 0xFFFFFFFF
    return found


@kernel
def _least_by_group(values: Any, minima: Any) -> None:
    for group in range(len(minima)):
        minima[group] = np.inf
    for first in range(0, len(values), len(minima)):
        some = values[first : first + len(minima)]
        for group in range(len(some)):
            minima[group] = some[group] if some[group] < minima[group] else minima[group]


@kernel
def _radius(distances: Any, k: int) -> Any:
    """A short distance that k of these lie within, by bisection; or infinity."""
    radius, trial = np.float32(np.inf), np.float32(FARTHEST / 2)
    for turn in range(12):
        within, step = np.int32(0), np.float32(FARTHEST / (4 << turn))
        for place in range(len(distances)):
            within = np.int32(within + (distances[place] < trial))
        radius, trial = (trial, trial - step) if within >= k else (radius, trial + step)
    return radius


@kernel
def count_memberships(neighbours: Any, starts: Any, adjectives: Any, width: int, weights: Any = None) -> Any:
    """How many of each noun's neighbours are members of each adjective, or the sum of their `weights`."""
    votes = np.zeros((len(neighbours), width), np.float32)
    for noun in range(len(neighbours)):
        for other in neighbours[noun]:
            if other >= 0:
                for at in range(starts[other], starts[other + 1]):
                    votes[noun, adjectives[at]] += np.float32(1) if weights is None else weights[at]
    return votes


@kernel(fastmath={"contract"})
def distance_tiles(products: Any, member_norms: Any, noun_norms: Any, out: Any, first: int) -> None:
    """Fill the tiles from member `first` on, from members × nouns dot products. No distance is negative."""
    for tile in range(len(out)):
        norms = noun_norms[tile * TILE_WIDTH : (tile + 1) * TILE_WIDTH]
        for member in range(len(products)):
            dots, distances = products[member, tile * TILE_WIDTH :], out[tile, first + member]
            for lane in range(len(norms)):
                distance = member_norms[member] + norms[lane] - np.float32(2) * dots[lane]
                distances[lane] = distance if distance > 0 else np.float32(0)


@kernel
def products_to_distances(products: Any, row_norms: Any, column_norms: Any) -> None:
    for row in range(len(products)):
        dots = products[row]
        for column in range(len(dots)):
            distance = column_norms[column] - np.float32(2) * dots[column] + row_norms[row]
            dots[column] = distance if distance > 0 else 0


@kernel
def prototype_scores(distances: Any, sharpness: Any, log_priors: Any) -> Any:
    scores = np.empty_like(distances)
    for noun in range(len(scores)):
        given, own = distances[noun], scores[noun]
        for adjective in range(len(own)):
            own[adjective] = log_priors[adjective] - given[adjective] * sharpness
    return scores
