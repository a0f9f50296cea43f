from pathlib import Path

SHIPPED: Path
FAULT: str | None

def policy_bytes(weights: bytes) -> bytes: ...
def load_policy(path: Path) -> None: ...
