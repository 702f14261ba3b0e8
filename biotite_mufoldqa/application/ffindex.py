"""HH-suite's container: NUL-terminated entries in one file, and an index of them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

__all__ = ["read_ffindex", "write_ffindex"]


def write_ffindex(prefix: Path, entries: Iterable[str]) -> None:
    """Write the entries under their running numbers."""
    with (
        Path(f"{prefix}.ffdata").open("wb") as data,
        Path(f"{prefix}.ffindex").open("wb") as index,
    ):
        offset = 0
        for number, entry in enumerate(entries):
            size = data.write(entry.encode() + b"\0")
            # Padded, since hhsearch needs the keys sorted as text
            index.write(b"%09d\t%d\t%d\n" % (number, offset, size))
            offset += size


def read_ffindex(prefix: Path) -> Iterator[str]:
    """The entries that `write_ffindex` wrote."""
    with (
        Path(f"{prefix}.ffdata").open("rb") as data,
        Path(f"{prefix}.ffindex").open("rb") as index,
    ):
        for line in index:
            yield data.read(int(line.split()[2]))[:-1].decode()
