"""Wikitext to prose, as a few passes that each take time linear in the page.

The patterns that scan a whole page start with a literal. `re` finds that some twenty times faster than it tries an
alternation or a character class at every position.
"""
