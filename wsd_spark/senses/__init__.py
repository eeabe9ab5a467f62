"""What the senses of every method have in common: how they are scored, described and compared."""
