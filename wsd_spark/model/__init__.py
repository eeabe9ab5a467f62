"""The model folder, its queries, import and export."""
