"""Word-sense induction and disambiguation at Wikipedia scale."""
