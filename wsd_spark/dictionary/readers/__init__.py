"""A reader for each format of lexicon."""
