"""The supervised BLSTM tagger. Only this package uses PyTorch."""
