"""Games, positions and moves as people write them: KIF, KI2, CSA, position lists and Japanese notation."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.records.files import Record, read_records, scan_records

__all__ = ["Record", "read_records", "scan_records"]


def __getattr__(name: str) -> object:
    # The Engine imports this package before `usiok`, and needs none of the readers.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from engine.records import files

    return getattr(files, name)
