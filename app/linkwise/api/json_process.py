"""Parse a large JSON body, from standard input to a pickle on standard output.

orjson holds the interpreter for the whole parse, so a thread would stall every request as the event
loop does. Reading a pickle from a pipe lets go of it every 64 KB.
"""

import pickle
import sys
from codecs import BOM_UTF8

import orjson

if __name__ == "__main__":
    body = sys.stdin.buffer.read().removeprefix(BOM_UTF8)
    outcome: tuple[object, str | None]
    try:
        outcome = orjson.loads(body) if body.strip() else None, None
    except orjson.JSONDecodeError as error:
        outcome = None, str(error)
    sys.setrecursionlimit(5000)  # orjson nests up to 1,024 levels
    pickler = pickle.Pickler(sys.stdout.buffer)
    pickler.fast = True  # JSON has no cycles, so the reader need keep no memo
    pickler.dump(outcome)
