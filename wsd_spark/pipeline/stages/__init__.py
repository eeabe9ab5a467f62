"""The stages of a build. Each moves data to an algorithm, and leaves files for the next."""
