"""The file format that all built-in tables share."""

import gzip
from dataclasses import dataclass
from pathlib import Path

FORMAT_VERSION = 2


@dataclass
class Table:
    name: str
    release: str
    source: str
    licence: str
    rows: list[str]

    def write(self, path: Path) -> None:
        header = [
            f"# format: {FORMAT_VERSION}",
            f"# name: {self.name}",
            f"# release: {self.release}",
            f"# source: {self.source}",
            f"# licence: {self.licence}",
        ]
        text = "\n".join([*header, *self.rows, ""])
        path.write_bytes(gzip.compress(text.encode(), mtime=0))
        print(f"{path}: {len(self.rows):,} rows, {path.stat().st_size:,} bytes")
