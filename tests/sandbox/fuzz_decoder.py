"""Coverage-guided fuzzing of all that the judge does with a reply. Needs atheris.

python tests/sandbox/fuzz_decoder.py -max_total_time=300 -timeout=10
"""

import contextlib
import datetime as dt
import importlib
import sys
import tempfile
import warnings
from collections import Counter, OrderedDict, defaultdict, deque
from pathlib import Path

import atheris
import numpy as np
import pandas as pd
from scipy import sparse

with atheris.instrument_imports(include=["autograder"]):
    from autograder.judge.execution import replies
    from autograder.judge.objects.clients import NotebookClient
    from autograder.judge.objects.compare import Mismatch, assert_close
    from autograder.judge.objects.show import show
    from autograder.sandbox.protocol.decode import decode
    from autograder.sandbox.protocol.encode import encode
    from autograder.sandbox.protocol.message import Malformed, Message
    from autograder.sandbox.runtime.objects import keep

from test_encoding import FRAME

SAMPLES = [
    *(FRAME[name] for name in FRAME),
    *(FRAME[name].iloc[0] for name in FRAME),
    FRAME.iloc[:, :3].set_index(["int", "str"]),
    FRAME.iloc[:, :2].to_numpy(),
    FRAME["str"].to_numpy().repeat(334),
    {"a": [1, 2.5, b"x", {3j}], (1, None): range(3)},
    ("raised", {"types": ["a:b"], "message": "", "frames": [(1, 1, "")]}, "", []),
]


SAMPLES += [
    *(Counter("aab"), OrderedDict(a=1), defaultdict(list, a=[1]), deque([1], 2), bytearray(b"a")),
    *(np.dtype("f4"), pd.Series(1, pd.date_range("2027", periods=2)), sparse.eye(2, format="csr")),
    *(Counter, ValueError, np.random.default_rng(0), sparse.lil_array(np.eye(2))),
]
# The optional libraries' types are fuzzed where they are installed.
for library, make in {
    "polars": lambda pl: pl.DataFrame({"a": [1, 2], "b": ["x", None], "c": [dt.datetime.min] * 2}),
    "torch": lambda torch: torch.ones(2, requires_grad=True),
    "datascience": lambda ds: ds.Table().with_columns("a", [1, 2], "b", ["x", "y"]),
    "babypandas": lambda bpd: bpd.DataFrame().assign(a=[1, 2]),
}.items():
    with contextlib.suppress(ImportError):
        SAMPLES.append(make(importlib.import_module(library)))


def one_input(data):
    tree, _, blob = data.partition(b"\0")
    with contextlib.suppress(Malformed):
        replies.parse(Message(tree, bytearray(blob)))
    with contextlib.suppress(Malformed):
        client = NotebookClient()
        client.is_open = False  # its proxies are built, but make no requests
        show(value := decode(Message(tree, bytearray(blob)), lambda ref: client._wrap(ref, "x")))
        for expected in 1.5, "a", [1, 2, 3], {"a": 1}, sparse.eye(2):
            with contextlib.suppress(Mismatch):
                assert_close(value, expected)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(SAMPLES):
            tree, buffers = encode(sample, keep)
            Path(corpus, str(number)).write_bytes(tree + b"\0" + b"".join(buffers))
        atheris.Setup([*sys.argv, corpus], one_input)
        atheris.Fuzz()
