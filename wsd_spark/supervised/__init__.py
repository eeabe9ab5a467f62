"""The BLSTM that learns senses from labelled sentences. Only this package uses PyTorch."""
