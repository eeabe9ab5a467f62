"""Cluster each word's centroids into senses, after any earlier stage that is not done yet."""

import sys

from wsd_spark.cli.app import main

main(["build", "--until=senses", *sys.argv[1:]])
