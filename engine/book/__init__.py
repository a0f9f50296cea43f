"""Opening books: YaneuraOu's `.db` and `.ybb`, Apery's `.bin`, and ShogiGUI's `.sbk`."""

from engine.book.choice import MOST_BOOK_MOVES
from engine.book.formations import STYLES
from engine.book.selector import BookMoveSelector, book_path

__all__ = ["MOST_BOOK_MOVES", "STYLES", "BookMoveSelector", "book_path"]
