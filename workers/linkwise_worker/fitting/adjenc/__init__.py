"""Training Adjacent-Encoder and Adjacent-Encoder-X."""
