"""Senses from the states of a pretrained Transformer."""
