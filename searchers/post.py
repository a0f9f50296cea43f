# TEMPORARY: import from searchers.communicator.
from searchers.communicator import MAX_MESSAGE_BYTES as LONGEST_LETTER
from searchers.communicator import Distributed

__all__ = ["LONGEST_LETTER", "Distributed"]
