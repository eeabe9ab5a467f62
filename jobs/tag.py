"""Tag a corpus. The options are those of `wsd-spark tag`."""

import sys

from wsd_spark.cli.app import main

main(["tag", *sys.argv[1:]])
