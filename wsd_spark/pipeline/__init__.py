"""Building and tagging on Spark. Only this package uses PySpark."""
