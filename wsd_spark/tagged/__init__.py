"""A tagged corpus: which tags are kept, the files that hold them, and concordances. No Spark."""
