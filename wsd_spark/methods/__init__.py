"""The ways to induce senses. Each has a folder, and a row in `table.py`."""
