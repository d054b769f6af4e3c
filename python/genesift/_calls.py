"""What every call into the engine shares: params and paths in, tables and warnings out."""

import io
import json
import linecache  # noqa: F401  (showing a warning would otherwise import it in mid-call)
import os
import warnings
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from _genesift import engine

PathLike = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Params = Mapping[str, Any]
# AnnData can save text with gaps only as a categorical. Integers with gaps become floats.
_DTYPES = {"gene": "object", "text": "category", "number": "float64"}


class GenesiftWarning(UserWarning):
    """Something about the data or the design that bears on how far a result can be trusted."""


def warn(messages: Iterable[str]) -> None:
    """Raise each message as a `GenesiftWarning`, on every call."""
    for message in map(engine.terminal_safe, messages):
        # `warnings.warn` would open the caller's source file to quote a line of it.
        warnings.warn_explicit(message, GenesiftWarning, "<genesift>", 0, module="genesift")


def frame(table: "engine.Table") -> pd.DataFrame:
    """The table of a CSV text, given each column's name and kind. Only empty fields are missing."""
    text, columns = io.StringIO(table[0]), table[1]
    dtypes = {name: _DTYPES[kind] for name, kind in columns if kind in _DTYPES}
    return pd.read_csv(
        text, dtype=dtypes, keep_default_na=False, na_values=[""], float_precision="round_trip"
    )


def has_names(table: pd.DataFrame) -> bool:
    """Whether the index says something that the columns do not."""
    repeats_a_column = set(table.index.names) <= set(table.columns)
    return not (pd.api.types.is_integer_dtype(table.index) or repeats_a_column)


def to_json(params: Params) -> str:
    """Params as the engine reads them."""
    return json.dumps(_plain(params, "params"))


def _plain(value: object, key: str) -> object:
    if isinstance(value, np.floating):
        # By way of text, so that a float32 0.1 names the label 0.1.
        value = float(str(value))
    elif isinstance(value, np.generic):
        value = value.item()

    if isinstance(value, float) and not np.isfinite(value):
        raise ValueError(f"'{key}' holds {value}, which names nothing; use None for the default.")
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {str(name): _plain(item, str(name)) for name, item in value.items()}
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return _plain(value[()], key)
    if isinstance(value, Set):
        # The order of a set changes between runs, and the run record should not.
        return sorted((_plain(item, key) for item in value), key=str)
    if isinstance(value, list | tuple | np.ndarray | pd.Index | pd.Series | ExtensionArray):
        return [_plain(item, key) for item in value]
    raise ValueError(
        f"'{key}' holds a {type(value).__name__}; use strings, numbers, booleans or lists of them."
    )
