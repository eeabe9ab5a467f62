"""Finding terms among tokens and punctuation marks.

A single query runs this as plain Python, which spares it the second that Numba takes to load. So the module imports no
Numba, and its function calls no other: `text.indexer` compiles it.
"""

from typing import NamedTuple

from wsd_spark.arrays import Array

TOUCHES_LEFT, TOUCHES_RIGHT = 1, 2  # what a mark's piece gets for a token right beside it
NODE_STRIDE, PIECE_STRIDE = 0x9E3779B1, 0x85EBCA6B
SLOT_SHIFT = 11
LEAF = -1  # in place of a node that no edge leaves


class Trie(NamedTuple):
    edges: Array
    """A hash table of a power of two of rows: a node, a piece, the node that they lead to, and its term or -1.

    The node of a first piece is 1 more than the piece, and needs no row. An empty row leads to 0.
    """
    mark_pieces: Array  # by code point


class Text(NamedTuple):
    characters: Array
    pieces: Array  # of the tokens
    starts: Array
    stops: Array
    punctuation: Array
    line_ends: Array


class Found(NamedTuple):
    """Each match as a range of the tokens and a range of the punctuation."""

    terms: Array
    first_tokens: Array
    end_tokens: Array
    first_marks: Array
    end_marks: Array


def find_terms(text: Text, candidates: Array, trie: Trie, found: Found) -> int:
    """The longest term from each of some ascending tokens, unless it is in an earlier one. Returns their number."""
    characters, pieces, starts, stops, punctuation, line_ends = text
    n_found = free_token = free_mark = next_mark = line = 0
    for candidate in candidates:
        if candidate < free_token:
            continue
        while line_ends[line] < starts[candidate]:
            line += 1
        while next_mark < len(punctuation) and punctuation[next_mark] < starts[candidate]:
            next_mark += 1
        earliest = next_mark  # a term may start with marks that lead up to its first token
        while earliest > free_mark and punctuation[earliest - 1] == starts[candidate] - (next_mark - earliest) - 1:
            earliest -= 1
        most_pieces = 0
        for first_mark in range(earliest, next_mark + 1):
            node, token, mark = 0, candidate, first_mark
            while node != LEAF:
                limit = min(starts[token], line_ends[line]) if token < len(starts) else line_ends[line]
                if mark < len(punctuation) and punctuation[mark] < limit:
                    place = punctuation[mark]
                    piece = int(trie.mark_pieces[characters[place]])
                    piece += TOUCHES_LEFT if token > 0 and stops[token - 1] == place else 0
                    piece += TOUCHES_RIGHT if place + 1 == limit < line_ends[line] else 0
                    mark += 1
                elif limit < line_ends[line]:
                    piece = int(pieces[token])
                    token += 1
                else:
                    break
                if not node:
                    node = piece + 1
                    continue
                slot = (node * NODE_STRIDE + piece * PIECE_STRIDE >> SLOT_SHIFT) & (len(trie.edges) - 1)
                while trie.edges[slot, 2] and (trie.edges[slot, 0] != node or trie.edges[slot, 1] != piece):
                    slot = (slot + 1) & (len(trie.edges) - 1)
                node = int(trie.edges[slot, 2])
                if not node:
                    break
                if trie.edges[slot, 3] >= 0 and token - candidate + mark - first_mark > most_pieces:
                    most_pieces = token - candidate + mark - first_mark
                    found.terms[n_found] = trie.edges[slot, 3]
                    found.first_tokens[n_found], found.end_tokens[n_found] = candidate, token
                    found.first_marks[n_found], found.end_marks[n_found] = first_mark, mark
        if most_pieces:
            free_token, free_mark = found.end_tokens[n_found], found.end_marks[n_found]
            n_found += 1
    return n_found
