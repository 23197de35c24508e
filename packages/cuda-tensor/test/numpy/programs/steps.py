"""The steps of a random program. Each adds its TypeScript and NumPy's result to the program `p`."""

import math

import numpy as np

from indexing import at, scatter
from programs.program import call, exactly, MAX_SIZE, MAX_WHOLE, require
from programs.operands import (
    any_axes, any_axis, any_type, broadcasts_to, fitting, indices_into, kind, new_input, range_of,
    scalar_for, strided_input,
)
from reductions import approximate, precise, reduce, summation_error
from rules import cast, DTYPES, float_type, is_inexact, promote, real_type, wide

# Each operation's NumPy function, and the kinds of type that it is drawn for.
UNARY = {
    "neg": (np.negative, "iufc"), "abs": (np.abs, "iuf"), "square": (np.square, "iufc"), "sign": (np.sign, "iuf"),
    "not": (np.invert, "biu"), "relu": (lambda x: np.maximum(x, 0), "f"), "conj": (np.conj, "c"),
    "real": (np.real, "c"), "imag": (np.imag, "c"),
}
BINARY = {
    "add": (np.add, "iufc"), "sub": (np.subtract, "iufc"), "mul": (np.multiply, "iufc"),
    "maximum": (np.maximum, "iuf"), "minimum": (np.minimum, "iuf"), "mod": (np.mod, "iuf"),
    "floorDiv": (np.floor_divide, "iuf"), "xor": (np.bitwise_xor, "biu"), "and": (np.bitwise_and, "biu"),
    "lt": (np.less, "iuf"), "ge": (np.greater_equal, "iuf"), "ne": (np.not_equal, "biufc"),
}


def has_axes(value):
    return value.rank > 0


def is_real(value):
    return kind(value.type) != "c"


def promoted(*values):
    type = values[0].type
    for value in values[1:]:
        type = promote(type, value.type)
    return type, [exactly(value.array, type) for value in values]


def from_nothing(p):
    if p.chance(0.3):
        rows, columns, k = p.random.randint(0, 9), p.random.randint(1, 33), p.random.randint(-2, 2)
        return p.formula(call("eye", rows, {"columns": columns, "k": k}), np.eye(rows, columns, k), "f32")
    count = p.random.choice(p.pick(has_axes).shape)
    start, step = p.random.randint(-5, 5), p.random.choice([1, 1, 2, -1])
    end = start + count * step
    return p.formula(call("arange", start, end, {"step": step}), np.arange(start, end, step), "i32")


def slice_(p):
    x = p.pick(has_axes)

    def index(length):
        if p.chance(0.3):
            return None
        if length > 0 and p.chance(0.2):
            return p.random.randrange(-length, length)
        return range_of(p, length, p.random.randint(0 if p.chance(0.1) else min(length, 1 + length // 3), length))

    indices = [index(length) for length in x.shape[: p.random.choice([x.rank, p.random.randint(1, x.rank)])]]
    return p.view(x.call("at", *indices), at(x.array, *indices), x)


def transpose(p):
    x = p.pick(lambda value: value.rank > 1)
    axes = p.random.sample(range(x.rank), x.rank)
    return p.view(x.call("transpose", axes), x.array.transpose(axes), x)


def flip(p):
    x = p.pick(has_axes)
    axis = any_axis(p, x.rank)
    return p.view(x.call("flip", axis), np.flip(x.array, axis), x)


def change_rank(p):
    x = p.pick()
    if 1 in x.shape and p.chance(0.5):
        return p.view(x.call("squeeze"), x.array.squeeze(), x)
    axis = any_axis(p, x.rank + 1)
    return p.view(x.call("expandDims", axis), np.expand_dims(x.array, axis), x)


def broadcast(p):
    x = p.pick()
    shape = [p.random.choice([1, 2, 3, 8]) if length == 1 else length for length in (1,) * p.chance(0.6) + x.shape]
    return p.view(x.call("broadcastTo", shape), np.broadcast_to(x.array, shape), x, is_writable=False)


def reshape(p):
    x = p.pick()
    shape, rest = [], x.array.size
    for _ in range(p.random.randint(0, 3)):
        shape.append(p.random.choice([n for n in range(1, 130) if rest % n == 0]))
        rest //= shape[-1]
    shape.insert(p.random.randint(0, len(shape)), -1 if rest > 0 and p.chance(0.3) else rest)
    array = x.array.reshape(shape)
    if x.is_tensor and np.may_share_memory(array, x.array) and p.chance(0.5):
        return p.view(x.call("view", array.shape), array, x)
    return p.formula(x.call("reshape", shape), array, x.type, [x])


def unary(p):
    x = p.pick()
    name = p.random.choice([name for name, (_, kinds) in UNARY.items() if kind(x.type) in kinds])
    type = real_type(x.type) if name in ("real", "imag") else x.type
    return p.formula(x.call(name), UNARY[name][0](wide(x.array)), type, [x])


def combine(p, x, y):
    """`y` is a value or a number."""
    is_number = isinstance(y, int)
    type, arrays = (x.type, [x.array, cast(y, x.type)]) if is_number else promoted(x, y)
    names = [name for name, (_, kinds) in BINARY.items() if kind(type) in kinds]
    name = p.random.choice(names[:3] if p.chance(0.5) else names)
    result = BINARY[name][0](*map(wide, arrays))
    return p.formula(x.call(name, y), result, "bool" if result.dtype == bool else type, [x] if is_number else [x, y])


def binary(p):
    x = p.pick()
    if p.chance(0.2):
        return combine(p, x, scalar_for(p, x.type))
    return combine(p, *p.random.sample([x, fitting(p, x.shape, x.type if p.chance(0.7) else None)], 2))


def outer(p):
    x, y = p.pick(), p.pick()
    require(x.array.size * y.array.size <= MAX_SIZE)
    shape = x.shape + (1,) * y.rank
    return combine(p, p.formula(x.call("reshape", shape), x.array.reshape(shape), x.type, [x]), y)


def convert(p, x, type):
    require(is_real(x) or kind(type) == "c")
    # Between integers it wraps, but a float must fit.
    array = cast(x.array, type) if type == "bool" or not is_inexact(x.type) else x.array
    return p.formula(x.call("astype", type), array, type, [x])


def astype(p):
    return convert(p, p.pick(), any_type(p))


def where(p):
    x = p.pick()
    test = fitting(p, x.shape, "bool", lambda value: value.type == "bool")
    y = fitting(p, x.shape, x.type)
    type, arrays = promoted(x, y)
    return p.formula(call("where", test, x, y), np.where(test.array, *arrays), type, [test, x, y])


def reduction_axes(p, x, may_be_list=True):
    if x.rank == 0 or p.chance(0.15):
        return None
    return -1 if p.chance(0.4) else any_axes(p, x.rank) if may_be_list and p.chance(0.4) else any_axis(p, x.rank)


def reduced(p, x, keepDims):
    name = p.random.choice(["sum"] * 5 + ["max", "max", "min", "argmax", "argmin", "prod", "any", "all", "countNonzero"])
    if name.endswith(("min", "max")):
        require(is_real(x) and x.array.size > 0)
    options = {"axis": reduction_axes(p, x, not name.startswith("arg")), "keepDims": keepDims}
    if is_inexact(x.type) and name in ("sum", "prod"):
        worst = reduce(name, np.maximum(np.abs(wide(x.array)), 1), "f64", **options)
        require(np.all(worst.values <= MAX_WHOLE))
        result = reduce(name, x.array, promote(x.type, "f64"), **options)._replace(type=x.type)
    else:
        result = reduce(name, x.array, x.type, **options)
    return p.formula(x.call(name, options), result.values, result.type, [x])


def reduction(p):
    return reduced(p, p.pick(), p.chance(0.4))


def reduce_and_combine(p):
    x = p.pick(has_axes)
    return combine(p, x, reduced(p, x, True))


def rounded_reduction(p):
    x = p.pick(lambda value: is_real(value) and value.type != "bool" and has_axes(value))
    exactly(x.array, float_type(x.type))
    name = p.random.choice(["mean", "var", "std", "logSumExp", "softmax", "logSoftmax"])
    options = {"axis": any_axis(p, x.rank) if "oftmax" in name else reduction_axes(p, x)}
    p.rounded(x.call(name, options), reduce(name, x.array, x.type, **options), [x])


def layer_norm(p):
    x = p.pick(lambda value: kind(value.type) == "f" and has_axes(value))
    axis = -1 if p.chance(0.7) else any_axis(p, x.rank)
    options = {"axis": axis, "keepDims": True}
    values = precise(x.array, x.type)
    scale = np.sqrt(values.var(axis, keepdims=True) + 1)
    result = (values - values.mean(axis, keepdims=True)) / scale
    spread = np.abs(values).max(axis, keepdims=True, initial=0) / scale
    error = 4 * summation_error(x.type, x.shape[axis]) * (1 + spread) * (1 + np.abs(result))
    code = f"{x.name}.sub({x.call('mean', options)}).div({x.call('var', options)}.add(1).sqrt())"
    p.rounded(code, approximate(result, x.type, error), [x])


def join(p):
    x = p.pick()
    name = "concat" if x.rank > 0 and p.chance(0.7) else "stack"
    axis = any_axis(p, x.rank + (name == "stack"))

    def another():
        if p.chance(0.5):
            return p.pick(lambda value: value.shape == x.shape)
        shape = list(x.shape)
        if name == "concat":
            shape[axis] = p.random.choice([0, 1, 3, 4, 8])
        return strided_input(p, shape, x.type)

    parts = [x, another()] + [x] * p.chance(0.2)
    type, arrays = promoted(*parts)
    return p.formula(call(name, parts, {"axis": axis}), getattr(np, name)(arrays, axis=axis), type, parts)


def rearrange(p):
    x = p.pick(has_axes)
    axis, count = any_axis(p, x.rank), p.random.randint(0, 3)
    name = p.random.choice(["tile", "repeat", "roll", "pad", "tril", "triu"])
    require(x.array.size * 4 <= MAX_SIZE)
    if name == "tile":
        repeats = [p.random.choice([1, 1, 2, 3]) for _ in range(p.random.randint(1, 3))]
        arguments, array = [repeats], np.tile(x.array, repeats)
    elif name == "repeat":
        arguments, array = [count, {"axis": axis}], np.repeat(x.array, count, axis)
    elif name == "roll":
        shift = p.random.randint(-40, 40)
        arguments, array = [shift, {"axis": axis}], np.roll(x.array, shift, axis)
    elif name == "pad":
        mode = p.random.choice(["constant", "edge", "reflect", "wrap"]) if x.array.size > 0 else "constant"
        widths = [[p.random.choice([0, 0, 1, 3]) for _ in range(2)] for _ in x.shape]
        arguments, array = [widths, {"mode": mode}], np.pad(x.array, widths, mode)
    else:
        require(x.rank > 1)
        arguments, array = [{"k": count - 1}], getattr(np, name)(x.array, count - 1)
    return p.formula(x.call(name, *arguments), array, x.type, [x])


def take(p):
    x = p.pick(has_axes)
    axis = any_axis(p, x.rank)
    indices = indices_into(p, x.shape[axis])
    require(x.array.size // x.shape[axis] * indices.array.size <= MAX_SIZE)
    array = x.array.take(indices.array.astype(np.int64), axis)
    return p.formula(x.call("take", indices, {"axis": axis}), array, x.type, [x, indices])


def take_along(p):
    x = p.pick(has_axes)
    axis = any_axis(p, x.rank)
    shape = [1 if p.chance(0.15) else length for length in x.shape]
    shape[axis] = p.random.choice([1, 3, 4, shape[axis]])
    indices = indices_into(p, x.shape[axis], shape)
    array = np.take_along_axis(x.array, indices.array.astype(np.int64), axis)
    return p.formula(x.call("takeAlong", indices, {"axis": axis}), array, x.type, [x, indices])


def store(p):
    x = p.pick(lambda value: not value.is_tensor)
    p.read.add(x)
    stored = p.tensor(f"await evaluate({x.name})", x.array, x.type)
    p.emit(p.check([stored]))


def writable(p):
    return p.pick(lambda value: value.is_writable)


def storable(p, x, type):
    """`x`, converted unless a write would do so itself."""
    widens = np.can_cast(DTYPES[x.type], DTYPES[type], "same_kind") and p.chance(0.5)
    return x if x.type == type or widens else convert(p, x, type)


def write_into(p, target, source):
    source = storable(p, source, target.type)
    p.write(target.call("assign", source), target, np.broadcast_to(source.array, target.shape), [source])


def assign(p):
    target = writable(p)
    if p.chance(0.1):
        number = scalar_for(p, target.type)
        return p.write(target.call("assign", number), target, np.full(target.shape, number), [])
    overlaps = p.chance(0.7)
    source = fitting(p, target.shape, target.type, lambda value: not overlaps or value.reads & target.reads)
    return write_into(p, target, source)


def assign_overlapping(p):
    base = writable(p)
    counts = [p.random.choice([length, max(length - 1, 0), (length + 1) // 2]) for length in base.shape]

    def window():
        ranges = [range_of(p, *lengths) for lengths in zip(base.shape, counts)]
        return p.view(base.call("at", *ranges), at(base.array, *ranges), base)

    target = window()
    source = target if p.chance(0.3) else window()
    for _ in range(p.random.randint(0, 2)):
        source = p.random.choice([binary, unary, flip, transpose, rearrange, reshape, reduce_and_combine])(p)
    require(broadcasts_to(source.shape, target.shape))
    write_into(p, target, source)


def put(p):
    target = writable(p)
    axis = any_axis(p, target.rank) % target.rank
    indices = indices_into(p, target.shape[axis])
    shape = target.shape[:axis] + indices.shape + target.shape[axis + 1 :]
    require(math.prod(shape) <= MAX_SIZE)
    values = storable(p, fitting(p, shape, target.type), target.type)
    added = exactly(values.array, target.type)
    add = p.chance(0.5)
    if add and is_inexact(target.type):
        # Every partial sum must be exact, even in bf16.
        require(np.all(scatter(np.abs(wide(target.array)), indices.array, np.abs(added), axis, add) <= 256))
    array = scatter(target.array, indices.array, added, axis, add)
    p.write(target.call("putAdd" if add else "put", indices, values, {"axis": axis}), target, array, [indices, values])


# Each step's weight.
FORMULA_STEPS = {
    new_input: 1, from_nothing: 1, slice_: 5, transpose: 4, flip: 2, change_rank: 2, broadcast: 2, reshape: 4,
    unary: 3, binary: 9, outer: 1, astype: 2, where: 2, reduction: 6, reduce_and_combine: 4, rounded_reduction: 2,
    layer_norm: 1, join: 2, rearrange: 4, take: 3, take_along: 2, store: 1,
}
WRITING_STEPS = {assign: 3, assign_overlapping: 6, put: 4}
