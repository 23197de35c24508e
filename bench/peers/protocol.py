"""A peer's side of the requests and replies that src/peer.ts describes."""

import json
import sys
import traceback
from collections.abc import Callable


def answer_requests(version: str, answer: Callable[[str, int, int, bool], dict]) -> None:
    """`answer` takes the work, its bytes, its count and whether to verify."""
    print(json.dumps({"version": f"{version}, Python {sys.version.split()[0]}"}), flush=True)
    for line in sys.stdin:
        name, size, count, mode = line.split()
        try:
            reply = answer(name, int(size), int(count), mode == "verify")
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            reply = {"error": f"{type(error).__name__} in {place.name}: {error}"}
        print(json.dumps(reply), flush=True)
