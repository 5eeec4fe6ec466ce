"""Arrays that are built in a forked process, as a merge builds the search index."""

import subprocess
import sys

SCRIPT = """
import os, random, sys
from pathlib import Path
import numpy as np
from linkwise.arrays.aside import building_aside
from linkwise.index.base import searchable_base
from linkwise.index.corpus import Corpus
from tests.support.fuzz import odd_documents
from tests.support.views import ENGLISH, record_of

scratch, parent = Path(sys.argv[1]), os.getpid()
with building_aside(lambda: {"pid": np.array([os.getpid()])}, scratch) as result:
    assert (result()["pid"][0] != parent) == (sys.platform == "linux")

documents = odd_documents(random.Random(0), 30)
corpus = Corpus.read(((record_of(d), d["text"]) for d in documents), ENGLISH)
forked, own = (searchable_base(corpus, None, folder).search.export() for folder in (scratch, None))
assert forked.keys() == own.keys() and all(np.array_equal(forked[n], own[n]) for n in own)

def fail():
    raise OSError("the disk is full")

try:
    with building_aside(fail, scratch) as result:
        result()
except OSError as error:
    print(error, list(scratch.iterdir()))
"""


def test_a_fork_gives_the_same_arrays_and_the_same_errors(tmp_path, pytestconfig):
    # In a process of its own, as this one has other threads.
    command = [sys.executable, "-c", SCRIPT, tmp_path]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.stdout == "the disk is full []\n", done.stderr
