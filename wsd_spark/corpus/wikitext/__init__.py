"""Wikitext to prose, as a few passes over its UTF-8 that each take time linear in the page.

What a page has hundreds of is done by kernels, and the rest by regular expressions. Those that scan a whole page start
with a literal, which `re` finds some twenty times faster than it tries a character class at every position.
"""
