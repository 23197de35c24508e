"""What each reduction should give, and how far rounding may move it in any order of summation."""

import numpy as np

from rules import cast, computed_type, DTYPES, epsilon, float_type, is_inexact, real_type, typed, wide

EXACT = {
    "min": (np.min, None),
    "max": (np.max, None),
    "argmin": (np.argmin, "i32"),
    "argmax": (np.argmax, "i32"),
    "any": (np.any, "bool"),
    "all": (np.all, "bool"),
    "countNonzero": (np.count_nonzero, "i64"),
}


def approximate(values, type, error):
    """An answer that may be off by `error` before it is rounded to `type`."""
    ends = [cast(values + sign * np.nan_to_num(error), type) for sign in (-1, 1)]
    return typed(values, type, np.abs(wide(ends[1]) - wide(ends[0])))


def precise(x, type):
    """`x` with more digits than `type` has, since NumPy adds up a column one element at a time."""
    return x.astype({"f64": np.longdouble, "c64": np.complex128, "c128": np.clongdouble}.get(type, np.float64))


def summation_error(type, count):
    """Relative to the sum of the magnitudes."""
    return epsilon(type) * (4 + np.sqrt(count) / 2)


def softmax(name, x, type, axis):
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    total = np.exp(shifted).sum(axis, keepdims=True)
    error = summation_error(type, x.shape[axis]) + 4 * epsilon(type) * (1 + np.abs(shifted))
    if name == "logSoftmax":
        return approximate(shifted - np.log(total), type, error)
    result = np.exp(shifted) / total
    return approximate(result, type, result * error + np.finfo(DTYPES[computed_type(type)]).tiny)


def reduce(name, x, input_type, axis=None, keepDims=False, correction=0, type=None):
    """`x.name({ axis, keepDims, correction, type })`"""
    axis = tuple(axis) if isinstance(axis, list) else axis
    along = {"axis": axis, "keepdims": keepDims}
    if name in EXACT:
        function, result_type = EXACT[name]
        return typed(function(x, **along), type or result_type or input_type)
    if name in ("sum", "prod") and not is_inexact(input_type):
        return typed(getattr(np, name)(x, **along), "u64" if input_type[0] == "u" else "i64")

    type = float_type(input_type)
    x = precise(x, type)
    if name in ("softmax", "logSoftmax"):
        return softmax(name, x, type, -1 if axis is None else axis)
    count = np.sum(np.ones(x.shape), **along)
    error = summation_error(type, count)
    magnitude = np.sum(np.abs(x), **along)
    if name == "sum":
        is_exact = np.all(x == np.round(x), **along) & (magnitude < 1 / epsilon(type))
        return approximate(np.sum(x, **along), type, np.where(is_exact, 0, error * magnitude))
    if name == "prod":
        result = np.prod(x, **along)
        return approximate(result, type, 2 * epsilon(type) * count * np.abs(result))
    if name == "mean":
        return approximate(np.mean(x, **along), type, error * magnitude / count)
    if name == "logSumExp":
        result = np.logaddexp.reduce(x, **along)
        return approximate(result, type, 2 * error + 4 * epsilon(type) * np.abs(result))

    variance = np.var(x, ddof=correction, **along)
    mean_error = error * magnitude / count
    variance_error = 2 * (error * variance + mean_error * np.sqrt(variance) + mean_error**2)
    if name == "var":
        return approximate(variance, real_type(type), variance_error)
    deviation = np.sqrt(variance)
    return approximate(deviation, real_type(type), np.sqrt(variance + variance_error) - deviation)
