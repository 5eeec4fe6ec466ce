import gzip

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linkwise.errors import TrainingError
from linkwise_worker.fitting.interface import FitContext
from linkwise_worker.fitting.word_vectors.pretrained import pretrained_vectors
from tests.models.networks import fit, network_of, unseen

ENTRIES = {"cat": [1, 0.5, 0], "Paris": [0, -2, 1e-3], "paris": [0, 3, 0], "café": [4, 0, 1]}
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in ENTRIES.items())
WORD2VEC = f"4 3\n{GLOVE}"
BINARY = b"4 3\n" + b"".join(
    word.encode() + b" " + np.float32(row).tobytes() + b"\n" for word, row in ENTRIES.items()
)
FILES = {
    "word2vec.txt": WORD2VEC.encode(),
    "word2vec.bin": BINARY,
    "word2vec.bin.gz": gzip.compress(BINARY, mtime=0),
    "glove.txt": GLOVE.encode(),
    "glove.840B.txt": GLOVE.replace(
        "Paris", ". . . 7 7 7\ncat name@domain.com 7 7 7\nParis"
    ).encode(),
    "fasttext.vec": WORD2VEC.replace("\n", " \n").encode(),
    "fasttext.vec.gz": gzip.compress(WORD2VEC.encode(), mtime=0),
    "notepad.txt": (WORD2VEC + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "notepad-glove.txt": (GLOVE + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs.txt": GLOVE.replace(" ", "\t").encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_vectors(saved, name):
    vectors = pretrained_vectors(
        saved(name, FILES[name]), ["paris", "dog", "CAT", "cafe", "PARIS"], 4
    )
    expected = [[0, 3, 0, 0], [0, 0, 0, 0], [1, 0.5, 0, 0], [4, 0, 1, 0], [0, -2, 1e-3, 0]]
    assert_allclose(vectors, expected)


def test_fewer_dimensions_keep_the_geometry(saved):
    vectors = pretrained_vectors(saved("a.txt", GLOVE.encode()), ["cat", "paris"], 2)
    assert_allclose(vectors @ vectors.T, [[1.25, 1.5], [1.5, 9]], rtol=1e-5)


def test_a_word_that_the_file_lacks_is_ignored(saved):
    network = network_of(
        [[1, 0, 0], [1, 5, 0], [0, 1, 0], [0, 0, 1]], words=["cat", "dog", "paris"]
    )
    context = FitContext(word_vectors_file=saved("a.txt", GLOVE.encode()))
    model = fit("geld", network, context, word_vectors="pretrained", dimensions=3).model
    for embedding in (
        model.fitted,
        model.embed(unseen(network.counts.toarray(), np.zeros((4, 4)))),
    ):
        assert_allclose(embedding.vectors[:3], [model.word_vectors[0]] * 2 + [[0, 0, 0]])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "cannot read a.txt"),
        ("a.txt", b"Dear reader, this is a letter.\n", "cannot read a.txt"),
        ("a.txt", b"dog 1 2\ncat 1\n", "line 2"),
        ("a.txt", b"dog 1 2\ncat 1 2 3\n", "line 2"),
        ("a.txt", b"3 2\ncat 1 2\n", "unexpected end"),
        ("a.bin", BINARY[:-9], "unexpected end"),
        ("a.txt.gz", FILES["fasttext.vec.gz"][:-12], "cannot read a.txt.gz"),
        ("fasttext.bin", b"\xba\x16O/\x0c\0\0\0" + bytes(100), r"fastText \.vec"),
        ("a.txt", b"cat nan 2\n", "NaN value for 'cat'"),
        ("a.txt", b"dog 1 2\n", "none of the collection's 1 words"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_cause(saved, name, content, cause):
    with pytest.raises(TrainingError, match=cause):
        pretrained_vectors(saved(name, content), ["cat"], 2)


def test_a_missing_file_is_refused_with_its_cause(tmp_path):
    with pytest.raises(TrainingError, match="no LINKWISE_WORD_VECTORS"):
        pretrained_vectors(None, ["cat"], 2)
    with pytest.raises(TrainingError, match=r"gone\.vec.*No such file"):
        pretrained_vectors(tmp_path / "gone.vec", ["cat"], 2)
