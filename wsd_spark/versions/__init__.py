"""A model over time: publishing and rolling back, keeping keys, and differences."""
