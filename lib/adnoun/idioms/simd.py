"""A numba type that holds one float32 for each of eight Markov chains.

A Gibbs update is a short run of dependent steps, so one chain leaves most of a core idle. Independent chains
visit the same token at the same time and differ only in their counts. With each count stored as eight
adjacent floats, one SIMD instruction advances all the chains, without a branch or a gather.

Kernels use ``+ - * /`` and ``< ==`` (which give 1.0 or 0.0) on lanes, and read and write the rows of
C-contiguous ``(rows, CHAINS)`` arrays with `load` and `store`. The vectors are LLVM's portable ones.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, overload, register_model

from adnoun.core.compiled import aligned_zeros

CHAINS = 8

# An intrinsic is called without its first parameter, which a type checker cannot know.
intrinsic: Callable[[Any], Any] = extending.intrinsic

_FLOATS = ir.VectorType(ir.FloatType(), CHAINS)
_INTEGERS = ir.VectorType(ir.IntType(32), CHAINS)
_BYTES = ir.VectorType(ir.IntType(8), CHAINS)
_MANTISSA_BITS = 23
_BITS_OF_ONE = 0x3F800000


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def zeros(rows: int) -> np.ndarray:
    """A float32 ``(rows, CHAINS)`` array."""
    return aligned_zeros(rows, CHAINS)


def random_state(rng: np.random.Generator) -> np.ndarray:
    """The state of one generator for each chain, for `uniform`."""
    return rng.integers(1, 2**32, (4, CHAINS), dtype=np.uint32)


def _all(value: float) -> ir.Constant:
    return ir.Constant(_FLOATS if isinstance(value, float) else _INTEGERS, [value] * CHAINS)


def _row(context: Any, builder: Any, array_type: Any, array: Any, row: Any, vector: ir.VectorType) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [row], source_etype=vector)


def _holds_lanes(array: Any) -> bool:
    return array.layout == "C" and array.ndim == 2 and array.dtype in (types.float32, types.int8)


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_all(0.0), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _all(0))


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _LANES(number), lambda context, builder, _, args: _as_lanes(context, builder, args[0], number)


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """``array[row]``, of a float32 or int8 array. Bounds are not checked."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        vector = _FLOATS if array.dtype == types.float32 else _BYTES
        value = builder.load(_row(context, builder, array, args[0], args[1], vector), align=1, typ=vector)
        return value if vector is _FLOATS else builder.sitofp(value, _FLOATS)

    return (_LANES(array, types.intp), generate) if _holds_lanes(array) else None


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    """``array[row] = value``, for a float32 or int8 array. Bounds are not checked."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        stored = _as_lanes(context, builder, args[2], value)
        if array.dtype == types.int8:
            stored = builder.fptosi(stored, _BYTES)
        builder.store(stored, _row(context, builder, array, args[0], args[1], stored.type), align=1)

    return (types.void(array, types.intp, value), generate) if _holds_lanes(array) else None


@intrinsic
def where(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes where `condition` is not zero, `otherwise` in the rest."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("!=", args[0], _all(0.0)), args[1], args[2])

    return _LANES(_LANES, _LANES, _LANES), generate


@intrinsic
def split(_: Any, value: Any) -> Any:
    """A positive value as ``(mantissa, exponent)``, so that a long product cannot overflow."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], _INTEGERS)
        mantissa = builder.or_(builder.and_(bits, _all((1 << _MANTISSA_BITS) - 1)), _all(_BITS_OF_ONE))
        exponent = builder.ashr(builder.sub(bits, _all(_BITS_OF_ONE)), _all(_MANTISSA_BITS))
        parts = [builder.bitcast(mantissa, _FLOATS), builder.sitofp(exponent, _FLOATS)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(_LANES, 2)(_LANES), generate


@intrinsic
def uniform(_: Any, state: Any) -> Any:
    """A draw from (0, 1] in each lane, by Blackman and Vigna's xoshiro128+. Advances `state`."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        rows = [_row(context, builder, state, args[0], ir.IntType(64)(i), _INTEGERS) for i in range(4)]
        a, b, c, d = (builder.load(row, align=4, typ=_INTEGERS) for row in rows)
        top_bits = builder.lshr(builder.add(a, d), _all(8))
        c, d = builder.xor(c, a), builder.xor(d, b)
        following = (
            builder.xor(a, d),
            builder.xor(b, c),
            builder.xor(c, builder.shl(b, _all(9))),
            builder.or_(builder.shl(d, _all(11)), builder.lshr(d, _all(21))),
        )
        for value, row in zip(following, rows, strict=True):
            builder.store(value, row, align=4)
        return builder.fmul(builder.sitofp(builder.add(top_bits, _all(1)), _FLOATS), _all(2.0**-24))

    return _LANES(state), generate


def _define(operations: list[Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
            operands = zip(args, (left, right), strict=True)
            return emit(builder, *(_as_lanes(context, builder, *each) for each in operands))

        return _LANES(left, right), generate

    def resolve(left, right):  # type: ignore[no-untyped-def]  # numba wants the lambda's exact signature
        return (lambda left, right: apply(left, right)) if _LANES in (left, right) else None

    for operation in operations:
        overload(operation)(resolve)


def _comparison(symbol: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, left, right: builder.select(
        builder.fcmp_ordered(symbol, left, right), _all(1.0), _all(0.0)
    )


_define([operator.add, operator.iadd], ir.IRBuilder.fadd)
_define([operator.sub], ir.IRBuilder.fsub)
_define([operator.mul], ir.IRBuilder.fmul)
_define([operator.truediv], ir.IRBuilder.fdiv)
_define([operator.lt], _comparison("<"))
_define([operator.eq], _comparison("=="))
