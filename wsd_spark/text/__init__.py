"""From documents to tokens: the tokeniser, the vocabulary and sentences."""
