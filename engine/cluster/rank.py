"""What `mpiexec` starts on every rank."""

import gc
import sys

from engine.cluster.follower import Follower
from engine.cluster.leader import Leader
from engine.cluster.transport import MpiTransport
from engine.core.threads import SWITCH_SECONDS

if __name__ == "__main__":
    sys.setswitchinterval(SWITCH_SECONDS)
    transport = MpiTransport()
    rank = Follower(transport) if transport.rank else Leader(transport, sys.stdin.buffer, sys.stdout.buffer)
    sys.stdout = sys.stderr  # what a plug-in prints must stay out of the engine's pipe
    gc.freeze()
    rank.serve()
