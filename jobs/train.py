"""Train skip-gram or AdaGram, after any earlier stage that is not done yet."""

import sys

from wsd_spark.cli.app import main

main(["build", "--until=training", *sys.argv[1:]])
