"""A pretrained Transformer: fetching it, keeping it in a model, and running it on occurrences."""
