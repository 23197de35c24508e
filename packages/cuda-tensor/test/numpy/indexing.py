"""cuda-tensor's `at`, `put` and `putAdd` in NumPy's terms."""

import numpy as np


def at(x, *indices):
    """Always a view, even of one element."""

    def convert(index):
        return slice(None) if index is None else slice(*index) if isinstance(index, list) else index

    return x[(*map(convert, indices), ...)]


def scatter(x, indices, values, axis=0, add=False):
    """A copy of `x` after `put` or `putAdd`. It loops, since NumPy does not promise that the last index wins."""
    axis %= x.ndim
    indices = np.asarray(indices)
    before, after = x.shape[:axis], x.shape[axis + 1 :]
    values = np.broadcast_to(values, before + indices.shape + after).reshape(before + (indices.size,) + after)
    result = x.copy()
    target = np.moveaxis(result, axis, 0)
    for index, value in zip(indices.flat, np.moveaxis(values.astype(x.dtype), axis, 0)):
        target[index] = target[index] + value if add else value
    return result
