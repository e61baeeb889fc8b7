"""A SIMD value for numba: one gene's values in `WIDTH` samples, held in registers.

numba's own loops keep such an accumulator in memory, since they cannot rule out aliasing.
LLVM splits these vectors to suit whichever processor it compiles for.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 32

# Callers leave out the first argument, which a type checker cannot know.
_intrinsic: Any = intrinsic


class _Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    block_type, index_type = signature.args[:2]
    data = context.make_array(block_type)(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], index_type, types.intp)
    first = builder.gep(data, [builder.mul(index, index.type(WIDTH))])
    return builder.bitcast(first, context.get_value_type(_Lanes(block_type.dtype)).as_pointer())


@_intrinsic
def row(_typing: Any, block: Any, index: Any) -> Any:
    """Load a row of a C-contiguous array that is `WIDTH` wide."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, arguments), align=4)

    return _Lanes(block.dtype)(block, index), emit


@_intrinsic
def put(_typing: Any, block: Any, index: Any, value: Any) -> Any:
    """Store a row."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_pointer(context, builder, signature, arguments), align=4)

    return types.void(block, index, value), emit


@_intrinsic
def convert(_typing: Any, value: Any, like: Any) -> Any:
    """Lanes in the precision of the array `like`, from a scalar or from other lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        if isinstance(value, _Lanes):
            resize = builder.fpext if value.dtype.bitwidth < like.dtype.bitwidth else builder.fptrunc
            return resize(arguments[0], vector)
        scalar = context.cast(builder, arguments[0], value, like.dtype)
        first = builder.insert_element(vector(ir.Undefined), scalar, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _Lanes(like.dtype)(value, like), emit


def _define(operation: Any, instruction: str) -> None:
    @_intrinsic
    def apply(_typing: Any, left: Any, right: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=("contract",))

        return left(left, right), emit

    @overload(operation)
    def _(left, right):  # type: ignore[no-untyped-def]  # numba compares this signature with the lambda's
        if isinstance(left, _Lanes) and left == right:
            return lambda left, right: apply(left, right)
        return None


for _operation, _instruction in [(operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")]:
    _define(_operation, _instruction)
