"""One file a schema revision, named `NNNN_subject.py` after its revision id."""
