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
