"""What a command may write over, and how a folder of results is replaced whole."""
