"""Answers each line of standard input, a JSON list of questions, with a line that lists their answers."""

import ast
import base64
import json
import sys
import warnings

import numpy as np

import indexing
import reductions
import rules
from programs.generator import generate

NAMES = {**vars(rules), **vars(indexing), **vars(reductions), "random_program": generate, "json": json}


def transferred_dtype(type):
    return rules.DTYPES[rules.computed_type(type)]


def decode(array):
    values = np.frombuffer(base64.b64decode(array["bytes"]), transferred_dtype(array["type"]))
    return rules.cast(values, array["type"]).reshape(array["shape"])


def encode(result):
    if not isinstance(result, rules.Typed):
        result = np.asarray(result)
        result = rules.typed(result, rules.NAMES[result.dtype])
    values, type, slack = result

    def text(array, dtype):
        return base64.b64encode(np.broadcast_to(array, values.shape).astype(dtype).tobytes()).decode()

    encoded = {"type": type, "shape": values.shape, "bytes": text(values, transferred_dtype(type))}
    return encoded if slack is None else {**encoded, "slack": text(slack, np.float64)}


def answer(question):
    inputs = question["inputs"]
    scope = {**NAMES, "types": {name: array["type"] for name, array in inputs.items()}}
    scope.update({name: decode(array) for name, array in inputs.items()})
    try:
        *statements, last = ast.parse(question["code"]).body
        exec(compile(ast.Module(statements, []), "question", "exec"), scope)
        result = eval(compile(ast.Expression(last.value), "question", "eval"), scope)
        results = result if isinstance(result, list) else [result]
        texts = [each for each in results if isinstance(each, str)]
        return {"arrays": [encode(each) for each in results if not isinstance(each, str)], "texts": texts}
    except Exception as error:
        return {"error": repr(error)}


warnings.simplefilter("ignore")
for line in sys.stdin:
    print(json.dumps([answer(question) for question in json.loads(line)]), flush=True)
