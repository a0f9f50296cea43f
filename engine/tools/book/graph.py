"""A book that can be changed: positions, the moves that join them, and scores backed up by minimax."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b

from cython_ext import Position
from engine.records import Record
from searchers import Line

_COST_OF_A_PLY = 15
"""In score. A line that gives this much away is grown one ply less deep than the best line."""


def key_of(sfen: str) -> str:
    """Without the move number, so that transpositions meet."""
    return sfen.rpartition(" ")[0]


def _a_ply_earlier(score: int) -> int:
    """For the other side, and with a mate one ply further off."""
    if Line((), score).mate is None:
        return -score
    return 1 - score if score > 0 else -1 - score


@dataclass(slots=True)
class Entry:
    """A move. `child` is the SFEN after it, and empty if it is not legal. `count` is 0 for one that a search added."""

    child: str
    ponder: str = "none"
    score: int | None = None
    depth: int = 0
    count: int = 0
    comments: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Node:
    sfen: str
    entries: dict[str, Entry] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)

    def entry(self, move: str) -> Entry:
        """It is added if it is new."""
        if move not in self.entries:
            position = Position(self.sfen)
            if is_legal := not move.isalpha() and position.is_legal(move):
                position.push(move)
            self.entries[move] = Entry(position.sfen() if is_legal else "")
        return self.entries[move]


class BookGraph:
    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.comments: list[str] = []
        self.games: set[str] = set()
        """A digest of each record that has been counted."""

    def node(self, sfen: str) -> Node:
        """It is added if it is new."""
        return self.nodes.setdefault(key_of(sfen), Node(sfen))

    def child(self, entry: Entry) -> Node | None:
        return self.nodes.get(key_of(entry.child))

    def leaves(self, node: Node) -> dict[str, Entry]:
        """The moves that leave the book."""
        return {move: entry for move, entry in node.entries.items() if entry.child and not self.child(entry)}

    def add_records(self, records: Iterable[Record], plies: int, least_games: int) -> int:
        """Counts the moves of their first plies, variations too. Returns how many records were new to the book."""
        copies, counts, sfens, known = Counter[str](), Counter[tuple[str, str]](), dict[str, str](), len(self.games)
        seen = Counter[tuple[str, str]]()
        for record in records:
            identity = repr((record.sfen, record.names, [*map(str, record.moves)]))
            copies[identity] += 1
            digest = blake2b(f"{identity} {copies[identity]}".encode(), digest_size=6).hexdigest()
            played = {}
            for moves in record.lines():
                position = record.start
                for move in map(str, moves[:plies]):
                    sfen = sfens.setdefault(key_of(position.sfen()), position.sfen())
                    played[sfen, move] = 1
                    position.push(move)
            seen.update(played)
            if digest not in self.games:
                self.games.add(digest)
                counts.update(played)
        for (sfen, move), games in seen.items():
            node = self.nodes.get(key_of(sfen))
            if entry := node and node.entries.get(move):
                entry.count += counts[sfen, move]
            elif games >= least_games:
                self.node(sfen).entry(move).count = games
        return len(self.games) - known

    def back_up(self) -> None:
        """Gives each move that stays in the book the score of the best reply.

        Every such score starts as a draw and changes only if a side can force better, so a repetition is worth 0.
        """
        deepest_first = sorted(self.nodes.values(), key=lambda node: -int(node.sfen.split()[-1]))
        links = [
            (entry, child)
            for node in deepest_first
            for entry in node.entries.values()
            if (child := self.child(entry)) and any(reply.score is not None for reply in child.entries.values())
        ]
        for entry, _ in links:
            entry.score = 0
        is_changing = True
        while is_changing:
            is_changing = False
            for entry, child in links:
                score, entry.ponder = max(
                    (reply.score, move) for move, reply in child.entries.items() if reply.score is not None
                )
                score = _a_ply_earlier(score)
                is_changing |= entry.score != score
                entry.score, entry.depth = score, child.entries[entry.ponder].depth

    def most_urgent(self, count: int, roots: list[str], plies: int) -> list[str]:
        """The positions to add next, by drop-out expansion (Lincke, 2000).

        A line costs what its moves give away against the best ones, and a little for each ply. The cheapest go first.
        """
        queue, reached, found = [(0, 0, sfen) for sfen in sorted(roots)], set[str](), list[str]()
        while queue and len(found) < count:
            cost, ply, sfen = heapq.heappop(queue)
            if ply >= plies or key_of(sfen) in reached:
                continue
            reached.add(key_of(sfen))
            if not (node := self.nodes.get(key_of(sfen))):
                found += [] if Position(sfen).outcome() else [sfen]
                continue
            scored = [(entry.score, entry.child) for entry in node.entries.values() if entry.score is not None]
            for score, child in (each for each in scored if each[1]):
                heapq.heappush(queue, (cost + max(scored)[0] - score + _COST_OF_A_PLY, ply + 1, child))
        return found

    def roots(self) -> list[str]:
        """Where games start: at move 1, or in a position that no move leads to."""
        children = {key_of(entry.child) for node in self.nodes.values() for entry in node.entries.values()}
        return [node.sfen for key, node in self.nodes.items() if key not in children or node.sfen.endswith(" 1")]
