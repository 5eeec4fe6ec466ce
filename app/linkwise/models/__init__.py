"""Inference for each model: arrays in, arrays out."""
