"""NumPy's answer for each element-wise operation of cuda-tensor."""

import math
from functools import reduce

import numpy as np

from rules import DTYPES, cast, computed_type, epsilon, is_inexact, promote, real_type, typed


def logistic(x):
    return 1 / (1 + np.exp(-x))


def erf(x):
    return np.vectorize(math.erf)(x.astype(np.float64, casting="same_kind")).astype(x.dtype)


def real_only(function):
    return lambda x: function(x.astype(np.longdouble, casting="same_kind"))


def complex_of(re, im):
    result = np.empty(re.shape, np.result_type(re, np.complex64))
    result.real, result.imag = re, im
    return result


# NumPy's complex expm1 and log1p lose their precision beside 0, and do not have the special values of exp and log.
def expm1(z):
    return np.where(abs(z) < 1, np.expm1(z), np.exp(z) - 1) if np.iscomplexobj(z) else np.expm1(z)


def log1p(z):
    if not np.iscomplexobj(z):
        return np.log1p(z)
    x, y = z.real, z.imag
    near = complex_of(np.log1p(x * (2 + x) + y * y) / 2, np.arctan2(y, 1 + x))
    return np.where(abs(z) < 0.5, near, np.log(complex_of(1 + x, y)))


# NumPy follows its C library, and C17 changed acosh(0 + NaN i) from NaN in both parts.
def acosh(z):
    if not np.iscomplexobj(z):
        return np.acosh(z)
    return np.where((z.real == 0) & np.isnan(z.imag), complex(math.nan, math.pi / 2), np.acosh(z))


def relu(x):
    if np.iscomplexobj(x):
        raise TypeError
    return np.where(x <= 0, np.zeros_like(x), x)


SAME_NAME = "add abs ceil conj floor imag maximum minimum mod positive pow real sign square trunc"
KEEP_INTEGERS = {
    **{name: getattr(np, name) for name in SAME_NAME.split()},
    "sub": np.subtract, "mul": np.multiply, "floorDiv": np.floor_divide, "neg": np.negative, "relu": relu,
    "round": lambda x: x if x.dtype == bool else np.round(x),
    "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor, "not": np.invert,
    "shiftLeft": np.left_shift, "shiftRight": np.right_shift,
    "eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal,
    "isNaN": np.isnan, "isInf": np.isinf, "isFinite": np.isfinite, "signBit": np.signbit,
    "logicalAnd": np.logical_and, "logicalOr": np.logical_or, "logicalXor": np.logical_xor, "logicalNot": np.logical_not,
}

SAME_NAME = "reciprocal sqrt exp log log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh atanh atan2 hypot"
GIVE_FLOATS = {
    **{name: getattr(np, name) for name in SAME_NAME.split()},
    "div": np.divide, "logAddExp": np.logaddexp, "copySign": np.copysign, "nextAfter": np.nextafter,
    "expm1": expm1, "log1p": log1p, "acosh": acosh, "erf": erf,
    "rsqrt": real_only(lambda x: 1 / np.sqrt(x)),
    "sigmoid": real_only(logistic),
    "silu": real_only(lambda x: x * logistic(x)),
    "gelu": real_only(lambda x: x * (1 + erf(x / np.sqrt(np.longdouble(2)))) / 2),
    "geluByTanh": real_only(lambda x: x * logistic(np.sqrt(8 / np.longdouble(np.pi)) * (x + 0.044715 * x**3))),
}

COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


def slack_of(name, type, operands, result):
    """The absolute errors that docs/tensor-operations.md allows."""
    x, eps = operands[0], epsilon(type)
    if name == "logAddExp":
        return 2 * eps
    if name in ("gelu", "geluByTanh"):
        return 2 * eps * abs(x)
    if name == "silu":
        return 4 * abs(x) * np.finfo(DTYPES[computed_type(type)]).smallest_subnormal
    if name == "pow" and np.iscomplexobj(x):
        return np.nan_to_num(8 * eps * abs(operands[1]) * (1 + abs(np.log(x))) * abs(result), posinf=0)
    return None


def next_after_16_bits(a, b, type):
    a, b = cast(a, type), cast(b, type)
    if type == "f16":
        return np.where(a == b, b, np.nextafter(a, b))
    # A bf16 is the upper half of an f32, so its neighbour is 2^16 steps of f32 away.
    first = np.nextafter(a, b)
    bits = first.view(np.uint32)
    return np.where(abs(first) > abs(a), bits + 0xFFFF & 0xFFFF0000, bits & 0xFFFF0000).view(np.float32)


def apply(name, operands, types, exact):
    """The answer, or "refused". One that need not be `exact` is computed in extended precision."""
    type = reduce(promote, types)
    integers = not any(map(is_inexact, types))
    if name in GIVE_FLOATS and integers:
        type = "f32"
    if not (name.startswith("logical") or name in COMPARISONS and integers):
        operands = [each.astype(DTYPES[computed_type(type)]) for each in operands]
    if not exact:
        operands = [each.astype(np.result_type(each, np.longdouble)) for each in operands]
    try:
        if name == "nextAfter" and type in ("f16", "bf16"):
            result = next_after_16_bits(*operands, type)
        else:
            result = {**KEEP_INTEGERS, **GIVE_FLOATS}[name](*operands)
    except TypeError:
        return "refused"
    if result.dtype.kind not in "fc":
        return result
    return typed(result, type if np.iscomplexobj(result) else real_type(type), slack_of(name, type, operands, result))


def astype(values, type):
    """NumPy's, and saturation where that is undefined."""
    if values.dtype.kind == "c" and DTYPES[type].kind not in "bc":
        return "refused"
    if values.dtype.kind == "f" and DTYPES[type].kind in "iu":
        limits = np.iinfo(DTYPES[type])
        whole = [0 if math.isnan(x) else int(min(max(x, limits.min), limits.max)) for x in values.tolist()]
        return np.array(whole, DTYPES[type])
    return typed(values, type)
