"""Wikitext to prose, as a few passes that each take time linear in the page."""
