"""The word vectors that GELD starts from."""
