"""Games played at the same time."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from engine.tools.match.usi_game import PlayedGame, UsiGame


def play_in_parallel(games: Iterable[UsiGame], concurrency: int) -> Generator[PlayedGame, None, None]:
    """Yields games as they end. It does not wait for those left in play: closing their EnginePool ends them."""
    waiting = iter(games)
    playing: set[Future[PlayedGame]] = set()
    threads = ThreadPoolExecutor(concurrency)
    try:
        while True:
            playing |= {threads.submit(game.play) for game in islice(waiting, concurrency - len(playing))}
            if not playing:
                return
            # With a timeout, because Windows does not interrupt an endless wait.
            ended, playing = wait(playing, 0.2, FIRST_COMPLETED)
            yield from (game.result() for game in ended)
    finally:
        threads.shutdown(wait=False)
