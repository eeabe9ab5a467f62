"""Looking at what commands leave on the disk."""

from pathlib import Path


def content(folder="."):
    """The bytes of every file under a folder."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
