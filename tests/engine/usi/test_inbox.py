import threading

from engine.core.clock import NEVER, now
from engine.usi.inbox import Inbox


def test_a_timeout_that_is_all_but_over_still_ends():
    results = []

    def read():
        inbox = Inbox()
        for nanoseconds in range(0, 5000, 5):
            inbox.put("line")
            results.extend(inbox.get(now() + nanoseconds / 1e9) for _ in range(3))

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    thread.join(30)
    assert results == ["line", None, None] * 1000


def test_no_item_is_lost_between_threads():
    inbox = Inbox()
    threading.Thread(target=lambda: [(inbox.wake(), inbox.put(n)) for n in range(1, 5001)]).start()
    received = []
    while len(received) < 5000:
        received += filter(None, [inbox.get(NEVER)])
    assert received == list(range(1, 5001))
