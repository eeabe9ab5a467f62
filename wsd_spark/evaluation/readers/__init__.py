"""A reader for each format of data set."""
