"""A program under construction: its text, and the NumPy value of each of its variables."""

import copy
import json
import math
from dataclasses import dataclass

import numpy as np

from rules import cast, is_inexact, typed, Typed, wide

MAX_SIZE = 70_000
MAX_WHOLE = 2**22


class Unsuitable(Exception):
    """The step does not apply to the operands that were drawn."""


def require(condition):
    if not condition:
        raise Unsuitable


def exactly(values, type):
    """`values` as `type`, which must hold them."""
    values = wide(values)
    result = cast(values, type)
    require(np.array_equal(result, values))
    require(not is_inexact(type) or np.all(np.abs(wide(result)) <= MAX_WHOLE))
    return result


def show(argument):
    """An argument in TypeScript."""
    if isinstance(argument, Value):
        return argument.name
    if isinstance(argument, dict):
        return "{ " + ", ".join(f"{key}: {show(value)}" for key, value in argument.items() if value is not None) + " }"
    if isinstance(argument, (list, tuple)):
        return "[" + ", ".join(map(show, argument)) + "]"
    return json.dumps(argument)


def call(name, *arguments):
    return f"{name}({', '.join(map(show, arguments))})"


@dataclass(eq=False)
class Value:
    name: str
    array: np.ndarray
    type: str
    # The names of the allocations that it reads, which for a tensor is only its own.
    reads: frozenset
    is_tensor: bool = False
    is_writable: bool = False

    @property
    def shape(self):
        return self.array.shape

    @property
    def rank(self):
        return self.array.ndim

    def call(self, method, *arguments):
        return call(f"{self.name}.{method}", *arguments)


class Program:
    def __init__(self, random):
        self.random = random
        self.fused, self.unfused, self.answers = [], [], []
        self.values = []
        # The values that something has used or checked.
        self.read = set()
        self.count = 0

    def fork(self):
        forked = copy.copy(self)
        for field in ("fused", "unfused", "answers", "values", "read"):
            setattr(forked, field, copy.copy(getattr(self, field)))
        return forked

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, condition=lambda value: True):
        """Recent values are likelier, which makes long formulas."""
        candidates = [value for value in self.values if condition(value)]
        require(candidates)
        return self.random.choices(candidates, [2.5**age for age in range(len(candidates))])[0]

    def next_name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def emit(self, line, unfused_line=None):
        self.fused.append(line)
        self.unfused.append(unfused_line or line)

    def check_line(self, named_answers):
        pairs = []
        for name, answer in named_answers:
            pairs.append(f"[{name}, {len(self.answers)}]")
            self.answers.append(answer)
        return f"await check({', '.join(pairs)});"

    def check(self, values):
        return self.check_line([(value.name, typed(value.array, value.type)) for value in values])

    def check_unread(self, values):
        """Runs the formulas that nothing has used, and a few that something has, together."""
        chosen = [value for value in values if value not in self.read or (not value.is_tensor and self.chance(0.1))]
        if chosen:
            self.fused.append(self.check(chosen))
        self.read.update(chosen)

    def declare(self, value, code, unfused_code=None):
        require(math.prod(length or 1 for length in value.shape) <= MAX_SIZE and value.rank <= 9)
        note = f"// {value.type} {show(value.shape)}"
        self.emit(*(f"const {value.name} = {each}; {note}" for each in (code, unfused_code or code)))
        self.values.append(value)
        return value

    def tensor(self, code, array, type):
        name = self.next_name("t")
        return self.declare(Value(name, np.array(array, order="C"), type, frozenset([name]), True, True), code)

    def formula(self, code, array, type, operands=()):
        array = exactly(array, type)
        # Equal elements would hide a wrong position from every later step.
        require(array.size < 4 or np.any(array != array.flat[0]) or self.chance(0.15))
        reads = frozenset().union(*(operand.reads for operand in operands))
        value = self.declare(Value(self.next_name("e"), array, type, reads), code, f"await evaluate({code})")
        self.unfused.append(self.check([value]))
        self.read.update(operands)
        return value

    def view(self, code, array, base, is_writable=True):
        if not base.is_tensor:
            return self.formula(code, array, base.type, [base])
        self.read.add(base)
        value = Value(self.next_name("v"), array, base.type, base.reads, True, is_writable and base.is_writable)
        return self.declare(value, code)

    def rounded(self, code, answer: Typed, operands):
        """A formula that is checked at once, within its answer's slack."""
        self.emit(self.check_line([(code, answer)]))
        self.read.update(operands)

    def write(self, code, target, array, operands):
        """Formulas that read the target's allocation cannot run afterwards, so they are checked and forgotten."""
        array = exactly(array, target.type)
        require(np.any(array != target.array) or self.chance(0.15))
        self.read.update([target, *operands])
        stale = [value for value in self.values if not value.is_tensor and value.reads & target.reads]
        self.check_unread(stale)
        self.values = [value for value in self.values if value not in stale]
        target.array[...] = array
        self.emit(f"{code};")
        self.emit(self.check([value for value in self.values if value.name in target.reads]))
