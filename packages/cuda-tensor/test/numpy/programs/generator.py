"""Writes a random program in TypeScript while it runs the same in NumPy.

Floats hold whole numbers, and a step that would round one is drawn again. So results are exact whatever is fused or
contracted. The steps that must round end a formula: nothing reads their results.
"""

import random

from programs.operands import new_input
from programs.program import Program, Unsuitable
from programs.steps import FORMULA_STEPS, WRITING_STEPS


def generate(seed):
    """The program's text fused and unfused, then the answers that its checks refer to by number."""
    program = Program(random.Random(seed))
    new_input(program)
    steps = FORMULA_STEPS | (WRITING_STEPS if program.chance(0.5) else {})
    remaining = program.random.randint(4, 40 if program.chance(0.1) else 14)
    while remaining > 0:
        [step] = program.random.choices(list(steps), list(steps.values()))
        attempt = program.fork()
        try:
            step(attempt)
        except Unsuitable:
            continue
        program, remaining = attempt, remaining - 1
    program.check_unread(program.values)
    return ["\n".join(program.fused), "\n".join(program.unfused), *program.answers]
