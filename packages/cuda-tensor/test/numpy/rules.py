"""The types of cuda-tensor in NumPy's terms, and the places where its promotion differs from NumPy's."""

from typing import NamedTuple

import numpy as np

DTYPES = {
    name: np.dtype(code)
    for name, code in {
        "bool": "?",
        "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8",
        "u8": "u1", "u16": "u2", "u32": "u4", "u64": "u8",
        "f16": "f2", "bf16": "f4", "f32": "f4", "f64": "f8",
        "c64": "c8", "c128": "c16",
    }.items()
}
NAMES = {dtype: name for name, dtype in DTYPES.items() if name != "bf16"}


class Typed(NamedTuple):
    values: np.ndarray
    type: str
    slack: np.ndarray | None


def is_inexact(type):
    return DTYPES[type].kind in "fc"


def float_type(type):
    """The type of a quotient, a mean or a float function."""
    return type if is_inexact(type) else "f32"


def real_type(type):
    return {"c64": "f32", "c128": "f64"}.get(type, type)


def computed_type(type):
    return "f32" if type in ("f16", "bf16") else type


def promote(a, b):
    if a == b:
        return a
    if is_inexact(a) != is_inexact(b):
        return a if is_inexact(a) else b
    return NAMES[np.promote_types(DTYPES[a], DTYPES[b])]


def round_to_bf16(values):
    wide = np.real(values).astype(np.longdouble)
    # Eight significant bits, and fewer below the least normal number.
    step = np.ldexp(np.longdouble(1), np.maximum(np.frexp(wide)[1], -125) - 8)
    return np.asarray(np.rint(wide / step) * step).astype(np.float32)


def cast(values, type):
    """`astype`. A bf16 array is a float32 array of rounded values."""
    values = np.asarray(values)
    return round_to_bf16(values) if type == "bf16" else values.astype(DTYPES[type])


def wide(values):
    """Floats in double precision, so that the answer is better than what it judges. Other types stay."""
    values = np.asarray(values)
    return values.astype({"f": np.float64, "c": np.complex128}.get(values.dtype.kind, values.dtype))


def epsilon(type):
    """The relative error of one step of arithmetic."""
    return float(np.finfo(DTYPES[computed_type(type)]).eps) if is_inexact(type) else 0.0


def typed(values, type, slack=None):
    """An answer rounded to `type`. `slack` is the absolute error to allow in each element."""
    return Typed(cast(values, type), type, slack)
