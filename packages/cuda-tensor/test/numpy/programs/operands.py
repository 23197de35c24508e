"""Draws the shapes, types, inputs and indices that the steps of a random program work on."""

import math

import numpy as np

from indexing import at
from programs.program import MAX_SIZE, require, show
from rules import cast, DTYPES

LENGTHS = [1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 8, 12, 16, 31, 32, 33, 64, 100, 129]
LONG_LENGTHS = [256, 1000, 1025, 4096, 4099, 8200, 16385, 20000]
INDEX_TYPES = ["i32", "i32", "i64", "i16", "u8", "u32", "u64"]


def kind(type):
    return DTYPES[type].kind


def any_type(p):
    return p.random.choice(["f32", "f32", "i32", "f16"] if p.chance(0.5) else list(DTYPES))


def any_shape(p):
    rank = p.random.choice([0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 7])
    while True:
        shape = [p.random.choice(LENGTHS[: 9 if rank > 3 else None]) for _ in range(rank)]
        if shape and p.chance(0.3):
            # Only where lengths are equal can a kernel mistake one axis for another.
            shape = [shape[0]] * rank
        elif shape and p.chance(0.25):
            shape[p.random.randrange(rank)] = 0 if p.chance(0.3) else p.random.choice(LONG_LENGTHS)
        if math.prod(length or 1 for length in shape) <= MAX_SIZE:
            return shape


def any_axis(p, rank):
    require(rank > 0)
    return p.random.randrange(-rank, rank)


def any_axes(p, rank):
    return [axis - rank * p.chance(0.3) for axis in p.random.sample(range(rank), p.random.randint(0, rank))]


def range_of(p, length, count):
    """An argument of `at` that takes `count` of `length` elements."""
    if count == 0:
        return [length // 2, length // 2]
    step = p.random.choice([step for step in (1, 1, 1, 2, 3) if (count - 1) * step < length])
    first = p.random.randrange(length - (count - 1) * step)
    last = first + (count - 1) * step
    if p.chance(0.25):
        return [last, first - 1 if first else None, -step]
    return [first - length * p.chance(0.2), last + 1] + [step] * (step > 1)


def new_input(p, shape=None, type=None, low=-9, high=9):
    shape, type = any_shape(p) if shape is None else list(shape), type or any_type(p)
    low, high = (0, 1) if type == "bool" else (max(low, 0) if kind(type) == "u" else low, high)
    count = math.prod(shape) * (2 if kind(type) == "c" else 1)
    require(count <= 2 * MAX_SIZE)
    formula = f"(i + {p.random.randrange(999)}) ** 2 * {p.random.randrange(10000, 90000)} % 100003 % {high - low + 1}"
    formula += f" - {-low}" if low else ""
    numbers = eval(formula, {"i": np.arange(count)})
    array = cast(numbers[::2] + 1j * numbers[1::2] if kind(type) == "c" else numbers, type).reshape(shape)
    return p.tensor(f"await input({show(type)}, {show(shape)}, (i) => {formula})", array, type)


def strided_input(p, shape, type=None, **limits):
    """An input that may be transposed, or a slice of a larger one."""
    if p.chance(0.6) or not shape:
        return new_input(p, shape, type, **limits)
    if p.chance(0.4):
        base = new_input(p, shape[::-1], type, **limits)
        return p.view(f"{base.name}.T", base.array.T, base)
    base = new_input(p, [length + p.random.choice([0, 1, 4]) for length in shape], type, **limits)
    ranges = [range_of(p, *lengths) for lengths in zip(base.shape, shape)]
    return p.view(base.call("at", *ranges), at(base.array, *ranges), base)


def broadcasts_to(shape, target):
    return len(shape) <= len(target) and all(a in (1, b) for a, b in zip(shape[::-1], target[::-1]))


def fitting(p, shape, type=None, condition=lambda value: True):
    """An old value that meets the condition, or a new one of `type`. It broadcasts to `shape`."""

    def fits(value):
        return broadcasts_to(value.shape, shape) and condition(value)

    if p.chance(0.65) and any(map(fits, p.values)):
        return p.pick(fits)
    if p.chance(0.5):
        shape = [1 if p.chance(0.4) else length for length in shape[p.random.randint(0, len(shape)) // 2 :]]
    return strided_input(p, shape, type)


def indices_into(p, length, shape=None):
    """Valid indices, with repeats: new ones, or the remainders of an old value."""
    require(length > 0)

    def is_usable(value):
        fits = shape is None or value.shape == tuple(shape)
        return fits and kind(value.type) in "iu" and length <= np.iinfo(value.array.dtype).max

    if p.chance(0.4) and any(map(is_usable, p.values)):
        x = p.pick(is_usable)
        return p.formula(x.call("mod", length), x.array % length, x.type, [x])
    type = p.random.choice(INDEX_TYPES)
    reach = min(length, np.iinfo(DTYPES[type]).max)
    if shape is None:
        shape = p.random.choice([[], [0], [1], [3], [4], [8], [41], [2, 3]])
    return strided_input(p, shape, type, low=-reach, high=reach - 1)


def scalar_for(p, type):
    """A number that fits `type`, other than zero."""
    return True if type == "bool" else p.random.choice([1, 2, 3, 7] + [-1, -4] * (kind(type) != "u"))
