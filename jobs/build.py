"""A whole build. It takes the arguments of `wsd-spark build`, as do the jobs for single stages."""

import sys

from wsd_spark.cli.app import main

main(["build", *sys.argv[1:]])
