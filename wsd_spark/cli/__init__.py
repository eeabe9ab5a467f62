"""The wsd-spark command. Commands import what they need when they run, so that a query starts quickly."""
