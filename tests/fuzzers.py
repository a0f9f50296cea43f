"""Feeds mangled input to one parser, and uses whatever it accepts: `fuzzers.py PARSER SEED INPUTS`.

A parser may refuse only with its own error. It runs as a process of its own, under caps on memory and time.
"""

import contextlib
import faulthandler
import json
import os
import random
import re
import struct
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

import binary_books
import sample_records
from random_networks import Ours, Theirs
from sane_networks import sane_network
from support import MATE_IN_ONE, MATSURI, Gui, bestmoves, errors

from cython_ext import Handcrafted, IllegalMoveError, NetworkError, NotationError, Position, Rules, load_network
from cython_ext import TranspositionTable as Table
from cython_ext.nnue.network import FEATURE_COUNT
from engine.book.choice import choose
from engine.book.files import open_book
from engine.book.on_disk import OnDiskBook
from engine.book.syntax import BookError
from engine.cluster.launch import ClusterError, read_hosts
from engine.core.options import Options
from engine.core.time_manager import TimeOptions, time_budget
from engine.records import read_records
from engine.records.kif import encode_record
from engine.records.openings import read_openings
from engine.records.positions import parse_position
from engine.system.textfile import TextError
from engine.tools.learning._play import Player, play_game
from engine.tools.learning.dataset import Dataset
from engine.tools.learning.records import DataError, Game, GameWriter
from engine.tools.match.journal import open_journal
from engine.tools.match.ratings import Sprt
from engine.tools.match.report import report
from engine.tools.match.results import scores
from engine.tools.terminal import UserError
from engine.usi import parsing
from searchers import Limits, analyse
from searchers.dfpn import MateSolver
from searchers.registry import Registry

SECONDS_AN_INPUT = 60
MEGABYTES = 3000

NUMBERS = [b"0", b"-1", b"2", b"19", b"99", b"2147483648", b"9" * 30, b"9" * 5000, b"1e999", b"NaN", b"0.5", b"null"]
ODDITIES = [
    *(b"", b" ", b"\t", b"\r", b"\n", b"\0", b"+", b"*", b"/", b"#", b'"', b"[" * 3000, b"\xff\xfe", b"\xef\xbb\xbf"),
    *("\uff12".encode(), "²".encode(), "表".encode("cp932"), b"\x1a", b"\xff" * 4, b"\0" * 4, b"\xff\x7f", b"\x00\x80"),
]
START = Position().sfen()
SFENS = [START, MATSURI[5:], MATE_IN_ONE[5:], "R8/2K1S1SSk/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP3g3n17p 1"]
GAMES = ["startpos moves 7g7f 3c3d 8h2b+ 3a2b B*4e", f"{MATSURI} moves G*2h", f"{MATE_IN_ONE} moves 5i5h 5a4a"]
GOES = [
    *("btime 40 wtime 40 byoyomi 5", "ponder btime 50 wtime 9 binc 2 winc 2 movestogo 3", "depth 2 nodes 900"),
    *("movetime 2 searchmoves 7g7f G*5b", "infinite", "mate 3 nodes 100", "perft 1"),
]


def mangle(rng, samples):
    data = bytearray(rng.choice(samples))
    for _ in range(rng.choice((1, 1, 1, 2, 3, 8))):
        # Headers are short, and would seldom be hit by chance.
        at = rng.randrange(1 + (len(data) if rng.random() < 0.7 else min(len(data), 32)))
        other = rng.choice(samples)
        start = rng.randrange(len(other))
        piece = rng.choice((other[start : start + rng.choice((1, 1, 2, 5, 60))], rng.choice(ODDITIES)))
        kind = rng.randrange(7)
        if kind == 0 and (numbers := list(re.finditer(rb"\d+", bytes(data[:5000])))):
            data[slice(*rng.choice(numbers).span())] = rng.choice(NUMBERS)
        elif kind == 1 and at < len(data):
            data[at] ^= 1 << rng.randrange(8)
        elif kind == 2:
            del data[at : at + rng.choice((1, 1, 4, 40, len(data)))]
        elif kind == 3:
            data[at:at] = piece * rng.choice((1, 1, 2, 300))
        else:
            data[at : at + len(piece)] = piece
    return bytes(data)


def mangle_text(rng, samples):
    return mangle(rng, [sample.encode() for sample in samples]).decode("utf-8", "replace")


def edited_board(rng):
    """What a GUI's editor can make: any of the pieces, anywhere."""
    pieces = rng.sample("P" * 18 + "LNSG" * 4 + "BBRR", rng.randrange(39))
    held = rng.randrange(len(pieces) + 1)
    hands = "".join(rng.choice((piece, piece.lower())) for piece in pieces[:held])
    board = [f"+{piece}" if piece != "G" and rng.random() < 0.3 else piece for piece in pieces[held:]]
    board = [rng.choice((piece, piece.lower())) for piece in board] + rng.sample("Kk", rng.choice((0, 1, 2, 2, 2)))
    cells = rng.sample(board + ["1"] * (81 - len(board)), 81)
    return f"{'/'.join(''.join(cells[at : at + 9]) for at in range(0, 81, 9))} {rng.choice('bw')} {hands or '-'} 1"


class Fuzzers:
    """Each method tries one input, and returns if it was accepted."""

    def __init__(self, rng, folder):
        self.rng, self.path = rng, folder / "input"
        self.network, self.table, self.solver = load_network(), Table(2), MateSolver(1)
        self.options = Options(Registry())
        self.input = self.gui = self.networks = self.records = None

    def text(self, samples):
        self.input = mangle_text(self.rng, samples)
        return self.input

    def file(self, samples, repair=lambda data: data):
        self.input = repair(mangle(self.rng, samples))
        self.path.write_bytes(self.input)
        return self.path

    def text_file(self, text):
        return self.file([text.encode(encoding) for encoding in ("utf-8", "utf-8", "utf-8-sig", "utf-16", "cp932")])

    def sfen(self):
        self.input = edited_board(self.rng) if self.rng.random() < 0.5 else mangle_text(self.rng, SFENS)
        position = Position(self.input)
        assert Position(position.sfen()).key == position.key
        assert position.perft(1) == len(position.legal_moves())
        position.outcome(), position.can_declare(), position.mate_in_one(), str(position), position.perft(2)
        self.solver.solve(position, 200)
        if position.legal_moves():
            evaluation = self.rng.choice((self.network, Handcrafted()))
            searcher = self.rng.choice(("alphabeta", "alphabeta", "minimax", "hybrid", "uct", "bestfirst"))
            table = Table(2, 2) if searcher not in ("alphabeta", "minimax") else self.table
            analyse(position, Limits(nodes=300), searcher, table=table, evaluation=evaluation)

    def move(self):
        position = Position(self.rng.choice(SFENS))
        legal = list(map(str, position.legal_moves()))
        position.push(self.text(legal))
        assert self.input in (*legal, "pass", "0000", "null")
        assert str(position.pop()) in (self.input, "pass")

    def arguments(self):
        go = parsing.parse_go(self.text(GOES))
        if budget := time_budget(go.limits, Position().turn, TimeOptions(120)):
            assert 0 < budget.maximum <= budget.deadline
        if self.rng.random() < 0.5:
            assert parse_position(self.text(GAMES)).sfen()
            return
        lines = [f"name {option.name} value {option.default}" for option in self.options.declared]
        name, value = parsing.parse_setoption(self.text(lines))
        if option := self.options.find(name):
            assert option.parse(str(option.parse(value))) == option.parse(value)

    def usi(self):
        """Whole lines, to a running engine. No sample names an option that writes files or starts processes."""
        self.gui = self.gui or Gui(self.path.parent).start()
        settings = ["MultiPV value 3", "Searcher value hybrid", "Searcher value alphabeta", "MaxMovesToDraw value 2"]
        samples = [
            *(f"position {game}" for game in GAMES),
            *(f"go {go}" for go in GOES),
            *(f"setoption name {setting}" for setting in (*settings, "SkillLevel value 20", "ResignValue value 0")),
            *("ponderhit btime 1", "gameover win", "usinewgame", "eval", "moves"),
        ]
        self.input = mangle(self.rng, [sample.encode() for sample in samples])
        self.gui.send(self.input, "stop", "position startpos", "go depth 1", "stop", "usi")
        lines = self.gui.until("usiok")
        lines += self.gui.ask(f"position {MATE_IN_ONE}", "d")
        while not any(line.startswith("sfen 4k4/9/4P4") for line in lines):
            lines += self.gui.until("readyok")
        assert bestmoves(lines)
        assert all(line.isascii() and line.isprintable() for line in lines)
        assert not [error for error in errors(lines) if error.startswith(("internal", "searcher", "set-up"))], lines
        if errors(lines):
            raise UserError

    def book(self):
        moves = "7g7f 3c3d 40 20 12\n2g2f none -35 18 7 # 居飛車\n5g5f 8c8d  2 1\n"
        path = self.text_file(f"#YANEURAOU-DB2016 1.00\nsfen {SFENS[1]}\nG*2h none\nsfen {START}\n{moves}")
        legal = Position().legal_moves()
        settings = {**self.options.values, "MultiPV": 3}
        for book in (OnDiskBook(path, len), open_book(path, len, len)):
            assert all(line.pv[0] in legal for line in choose(book, START, legal, settings))

    def binary_book(self):
        book = open_book(self.file([write(binary_books.LINES) for write in binary_books.WRITERS]), len, len)
        for position in binary_books.positions(binary_books.LINES):
            legal = position.legal_moves()
            assert all(line.pv[0] in legal for line in choose(book, position.sfen(), legal, self.options.values))

    def network_file(self):
        def with_checksum(data):
            is_ours = data.startswith(b"KODACHIN") and self.rng.random() < 0.9
            return data[:-4] + struct.pack("<I", zlib.crc32(data[:-4])) if is_ours else data

        self.networks = self.networks or [
            *(Ours(32).file, Theirs(half_kp=False).file),
            *map(sane_network, ("ka2_32x2_8_32", "SFNN_ka2_32_7_32_k3k3")),
        ]
        evaluation = load_network(self.file(self.networks, with_checksum), self.rng.choice((1, 16, 128)))
        analyse(Position(SFENS[1]), Limits(nodes=100), table=self.table, evaluation=evaluation)

    def games(self):
        """Half of the time a game is mangled before it gets its checksum, or nothing past that would be tried."""
        if not self.records:
            player = Player(self.network, 10)
            self.records = [Game(sfen, *play_game(Position(sfen), b"", player, player)) for sfen in SFENS[:2]]
        game = self.rng.choice(self.records)
        if self.rng.random() < 0.5:
            sfen = mangle_text(self.rng, [game.sfen]) if self.rng.random() < 0.3 else game.sfen
            plies = mangle(self.rng, [game.plies])[: 4 * 65535]
            game = Game(sfen.encode("ascii", "ignore").decode()[:255], plies[: len(plies) // 4 * 4], game.result)
            self.input = b"KODACHIG\1\0\0\0" + game.encode()
            self.path.write_bytes(self.input)
        else:
            self.file([b"KODACHIG\1\0\0\0" + game.encode() * 3])
        dataset = Dataset([self.path], len)
        for held_out in (False, True):
            for batch, _ in dataset.batches(64, held_out=held_out, seed=0, td_lambda=0.5):
                assert 0 <= batch.features.min() <= batch.features.max() < FEATURE_COUNT
                assert 0 <= batch.chances.min() <= batch.chances.max() <= 1
        with GameWriter(self.path, len) as writer:
            writer.write(self.records[0])
        assert Dataset([self.path], len).games == dataset.games + 1

    def match(self):
        game = {"round": 0, "points": 1, "ending": "crash", "detail": "", "pace": [3.5, None], "moves": "7g7f"}
        lines = [{"magic": "kodachi match", "version": 1, "settings": {}}]
        lines += [{"black": black, "white": 1 - black, **game} for black in (0, 1)]
        with open_journal(self.text_file("".join(f"{json.dumps(line)}\n" for line in lines)), {}, [(0, 1)]) as journal:
            if (0, 1) in scores(journal.results):
                assert report(["one", "other"], [(0, 1)], journal.results, Sprt(0, 20)).encode()

    def openings(self):
        for opening in read_openings(self.text_file("# 序盤\n" + "\n".join(GAMES)), Rules()):
            assert parse_position(opening).legal_moves()

    def kif(self):
        self.record(
            sample_records.KIF, sample_records.KIF_PROBLEM, "手合割\uff1a香落ち\n1 ３四歩(33)\n2 ５五歩打\n3 反則勝ち\n"
        )

    def ki2(self):
        self.record(sample_records.KI2)

    def csa(self):
        board = "".join(f"P{rank}{'-OU' if rank == 1 else ' * '}{' * ' * 8}\n" for rank in range(1, 10))
        self.record(sample_records.CSA, sample_records.CSA_PROBLEM, f"{board}P+00HI\n+\n+0099HI\n/\nPI82HI\n-\n")

    def record(self, *samples):
        """What is accepted can be played, and reads the same once it is written as KIF."""
        text = self.rng.choice(samples)
        if self.rng.random() < 0.5:
            self.text_file(text)
        else:
            # Mangled bytes are seldom Japanese text, and would not get past the decoder.
            letters = list(text)
            for _ in range(self.rng.choice((1, 1, 2, 5))):
                at, start = self.rng.randrange(len(letters)), self.rng.randrange(len(text))
                letters[at : at + self.rng.choice((0, 1, 1))] = [
                    text[start : start + self.rng.choice((0, 1, 1, 9, 40))]
                ]
            self.input = "".join(letters)
            self.path.write_text(self.input, "utf-8")
        for record in read_records(self.path):
            assert len(list(record.positions())) == len(record.moves) + 1
            self.path.write_bytes(encode_record(record)[1])
            [again] = read_records(self.path)
            assert (again.start.key, again.main_line.winner) == (record.start.key, record.main_line.winner)
            assert {*map(tuple, again.lines())} <= {*map(tuple, record.lines())}
            assert again.moves == record.moves

    def hosts(self):
        hosts = read_hosts(self.text_file("# 計算機\none:2\nother.example slots=3\n"))
        assert all(re.fullmatch(r"\w[!-~]*", host) for host in hosts)


REFUSALS = {
    "sfen": NotationError,
    "move": (NotationError, IllegalMoveError),
    "arguments": ValueError,
    "usi": UserError,
    "book": BookError,
    "binary_book": (BookError, NotationError),
    "network_file": NetworkError,
    "games": DataError,
    "match": (UserError, TextError),
    "openings": TextError,
    **dict.fromkeys(["kif", "ki2", "csa"], TextError),
    "hosts": ClusterError,
}


def main(parser, seed, inputs):
    # ASan reserves terabytes of addresses, and has a cap of its own.
    if sys.platform == "linux" and not os.environ.get("KODACHI_SANITIZE"):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEGABYTES << 20,) * 2)
    tally = Counter(accepted=0, refused=0)
    with tempfile.TemporaryDirectory() as folder:
        fuzzers = Fuzzers(random.Random(f"{parser} {seed}"), Path(folder))
        for number in range(inputs):
            faulthandler.dump_traceback_later(SECONDS_AN_INPUT, exit=True)
            try:
                getattr(fuzzers, parser)()
                tally["accepted"] += 1
            except REFUSALS[parser]:
                tally["refused"] += 1
            except BaseException:
                print(f"input {number} of seed {seed}: {fuzzers.input[:3000]!a}", file=sys.stderr)
                raise
        with fuzzers.gui or contextlib.nullcontext():
            print(json.dumps(tally))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
