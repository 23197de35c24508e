from collections.abc import Callable

import jax
import numpy
from tensor_formulas import formulas


class Library:
    """Every input is an argument of the compiled function, so XLA cannot fold the work into a constant."""

    version = jax.__version__

    def __init__(self) -> None:
        # Raises where JAX would otherwise fall back to the CPU.
        self.gpu = jax.devices("gpu")[0]
        # What a compiled function returns is always in row-major order.
        self.formulas = {**formulas(jax.numpy, lambda x: x), "copy": jax.numpy.copy}

    def function(self, name: str) -> Callable:
        return jax.jit(self.formulas[name])

    def normal(self, shape: tuple[int, ...]) -> tuple[Callable, tuple]:
        return jax.jit(lambda key: jax.random.normal(key, shape)), (jax.random.key(1),)

    def upload(self, values: numpy.ndarray) -> jax.Array:
        return jax.device_put(values, self.gpu)

    def wait(self, result: jax.Array) -> None:
        """Calls run in order on one stream, so the last result is the last to be ready."""
        result.block_until_ready()

    def download(self, result: jax.Array) -> numpy.ndarray:
        return numpy.asarray(result)
