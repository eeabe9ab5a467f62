"""Write the sampled occurrences' centroids as Parquet, to the folder in `ice.write_centroids`."""

import sys

from wsd_spark.cli.app import main

main(["build", "--until=centroids", *sys.argv[1:]])
