"""The Spark stages, their manifests and the runner."""
