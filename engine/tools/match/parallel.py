"""Games played at the same time."""

from __future__ import annotations

import contextlib
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from engine.tools.match.schedule import ScheduledGame
from engine.tools.match.usi_game import PlayedGame, UsiGame
from engine.tools.terminal import warn


def play_in_parallel(
    schedule: Iterable[ScheduledGame], new_game: Callable[[ScheduledGame], UsiGame], concurrency: int
) -> Generator[PlayedGame, None, None]:
    """Yields games as they end. It does not wait for those left in play: closing their EnginePool ends them."""
    waiting = deque(schedule)
    playing: set[Future[PlayedGame]] = set()
    suspended: set[Future[PlayedGame]] = set()
    threads = ThreadPoolExecutor(concurrency)
    try:
        with _on_resume(lambda: suspended.update(playing)):
            while waiting or playing:
                while waiting and len(playing) < concurrency:
                    playing.add(threads.submit(new_game(waiting.popleft()).play))
                # With a timeout, because Windows does not interrupt an endless wait.
                for game in wait(playing, 0.2, FIRST_COMPLETED).done:
                    playing.remove(game)
                    if game in suspended:
                        warn("the match was suspended in mid-game, so that game is played again")
                        waiting.appendleft(game.result().scheduled)
                    else:
                        yield game.result()
    finally:
        threads.shutdown(wait=False)


@contextlib.contextmanager
def _on_resume(call: Callable[[], object]) -> Iterator[None]:
    """After Ctrl-Z and `fg`. The clock has run on meanwhile, and a player would be charged for it."""
    resumed = getattr(signal, "SIGCONT", None)
    old = resumed and signal.signal(resumed, lambda *_: call())
    try:
        yield
    finally:
        if resumed:
            signal.signal(resumed, old or signal.SIG_DFL)
