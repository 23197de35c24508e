from collections.abc import Callable

import cupy
import numpy
from tensor_formulas import formulas

GELU = "float v = x; y = T(0.5f * v * (1.0f + tanhf(0.79788456f * (v + 0.044715f * v * v * v))));"


class Library:
    version = cupy.__version__

    def __init__(self) -> None:
        self.stream = cupy.cuda.Stream(non_blocking=True)
        self.stream.use()
        self.formulas = {**formulas(cupy, cupy.ascontiguousarray), "copy": cupy.ndarray.copy}
        self.fused = {"gelu": cupy.ElementwiseKernel("T x", "T y", GELU, "gelu")}

    def function(self, name: str) -> Callable:
        return self.formulas[name]

    def normal(self, shape: tuple[int, ...]) -> tuple[Callable, tuple]:
        return cupy.random.standard_normal, (shape, numpy.float32)

    def upload(self, values: numpy.ndarray) -> cupy.ndarray:
        return cupy.asarray(values)

    def wait(self, _result: cupy.ndarray) -> None:
        self.stream.synchronize()

    def download(self, result: cupy.ndarray) -> numpy.ndarray:
        return result.get()
