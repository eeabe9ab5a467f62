"""Read and tokenise the corpus, and count its words."""

import sys

from wsd_spark.cli.app import main

main(["build", "--until=vocabulary", *sys.argv[1:]])
