"""Work in a forked process, as a merge writes the search index."""

import subprocess
import sys

SCRIPT = """
import os, random, sys
from pathlib import Path
from linkwise.arrays.aside import aside
from linkwise.arrays.bundle import read_manifest
from linkwise.index.base import save_base, searchable_base, write_base
from linkwise.index.corpus import Corpus
from linkwise.index.search import Indexing
from tests.support.fuzz import odd_documents
from tests.support.views import ENGLISH, record_of

scratch = Path(sys.argv[1])
with aside(lambda: (scratch / "pid").write_text(str(os.getpid()))):
    pass
assert (int((scratch / "pid").read_text()) != os.getpid()) == (sys.platform == "linux")

documents = odd_documents(random.Random(0), 30)
corpus = Corpus.read(((record_of(d), d["text"]) for d in documents), ENGLISH)
write_base(corpus, Indexing("english"), 1, scratch / "forked", lambda base: base)
save_base(searchable_base(corpus), 1, scratch / "own")
assert read_manifest(scratch / "forked") == read_manifest(scratch / "own")

def fail():
    raise OSError("the disk is full")

try:
    with aside(fail):
        pass
except OSError as error:
    print(error)
"""


def test_a_fork_gives_the_same_arrays_and_the_same_errors(tmp_path, pytestconfig):
    # In a process of its own, as this one has other threads.
    command = [sys.executable, "-c", SCRIPT, tmp_path]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.stdout == "the disk is full\n", done.stderr
