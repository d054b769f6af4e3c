"""Tables in memory, saved for the parts of the engine that read files."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import TypeAlias

import pandas as pd

from genesift._calls import PathLike, has_names

Table: TypeAlias = pd.DataFrame | PathLike
Names: TypeAlias = Table | Iterable[str]


@contextmanager
def scratch() -> Iterator[str]:
    """A place for what is in memory. Errors name the argument, since its file will be gone."""
    with TemporaryDirectory() as folder:
        try:
            yield folder
        except ValueError as error:
            saved = re.escape(folder + os.sep) + r"(\w+)\.\w+"
            error.args = (re.sub(saved, r"`\1`", str(error)),)
            raise


def as_file(folder: str, name: str, given: Names, column: str = "gene") -> str:
    """The path of `given`. What is in memory is saved first, so that one reader serves both."""
    if isinstance(given, str | bytes | os.PathLike):
        return os.fsdecode(given)
    table = given if isinstance(given, pd.DataFrame) else pd.DataFrame({column: list(given)})
    path = os.path.join(folder, f"{name}.csv")
    table.to_csv(path, index=has_names(table))
    return path
