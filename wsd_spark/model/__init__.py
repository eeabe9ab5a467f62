"""A model: what it stores, and the parts that answer its queries."""
