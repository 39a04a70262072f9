"""Coverage-guided fuzzing of all that the judge does with a reply. Needs atheris.

python tests/sandbox/fuzz_decoder.py -max_total_time=300 -timeout=10
"""

import contextlib
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["autograder"]):
    from autograder.judge.execution import replies
    from autograder.judge.objects.compare import Mismatch, assert_close
    from autograder.judge.objects.show import show
    from autograder.sandbox.protocol.decode import decode
    from autograder.sandbox.protocol.message import Malformed, Message

from test_encoding import FRAME, pack

SAMPLES = [
    *(FRAME[name] for name in FRAME),
    *(FRAME[name].iloc[0] for name in FRAME),
    FRAME.iloc[:, :3].set_index(["int", "str"]),
    FRAME.iloc[:, :2].to_numpy(),
    FRAME["str"].to_numpy().repeat(334),
    {"a": [1, 2.5, b"x", {3j}], (1, None): range(3)},
    ("raised", {"types": [("a", "b")], "message": "", "frames": [(1, 1, "")]}, "", []),
]


def one_input(data):
    tree, _, blob = data.partition(b"\0")
    with contextlib.suppress(Malformed):
        replies.parse(Message(tree, bytearray(blob)))
    with contextlib.suppress(Malformed):
        show(value := decode(Message(tree, bytearray(blob))))
        for expected in 1.5, "a", [1, 2, 3], {"a": 1}:
            with contextlib.suppress(Mismatch):
                assert_close(value, expected)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(SAMPLES):
            Path(corpus, str(number)).write_bytes(b"\0".join(pack(sample)))
        atheris.Setup([*sys.argv, corpus], one_input)
        atheris.Fuzz()
