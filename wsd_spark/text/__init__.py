"""From files to documents, tokens and a vocabulary."""
