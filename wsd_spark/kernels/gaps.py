"""The bytes that mark where something was dropped from wikitext. XML cannot hold them. This module imports no Numba."""

GAP = 0x01
GAP_DIGITS = bytes(range(0x10, 0x1A))
