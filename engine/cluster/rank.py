"""What `mpiexec` starts on every rank."""

import gc
import sys

from engine.cluster.follower import Follower
from engine.cluster.leader import Leader
from engine.cluster.link import Link
from engine.core.threads import SWITCH_SECONDS

if __name__ == "__main__":
    sys.setswitchinterval(SWITCH_SECONDS)
    link = Link()
    member = Follower(link) if link.rank else Leader(link, sys.stdin.buffer, sys.stdout.buffer)
    gc.freeze()
    member.serve()
