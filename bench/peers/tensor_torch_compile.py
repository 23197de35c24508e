from collections.abc import Callable

import tensor_torch
import torch
import torch._inductor.compile_fx  # Or importing it would count towards the first run of a formula.


def compiled(function: Callable) -> Callable:
    return torch.compile(function, dynamic=False, fullgraph=True)


class Library(tensor_torch.Library):
    def function(self, name: str) -> Callable:
        return compiled(super().function(name))

    def normal(self, shape: tuple[int, ...]) -> tuple[Callable, tuple]:
        function, inputs = super().normal(shape)
        return compiled(function), inputs
