"""Sample each word's context windows, after any earlier stage that is not done yet."""

import sys

from wsd_spark.cli.app import main

main(["build", "--until=windows", *sys.argv[1:]])
