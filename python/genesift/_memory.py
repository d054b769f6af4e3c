"""Takes an AnnData apart for the engine. Tables are copied; matrices are lent as they are."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from _genesift import engine
from genesift._calls import PathLike

if TYPE_CHECKING:
    from anndata import AnnData

_NO_COUNT = np.float32(-1)


def lend(adata: AnnData | PathLike, layer: object = None, params: str = "") -> engine.Data:
    """`adata` as the engine reads it: with the matrix `layer` if there is one, else with all.

    For a run, which has `params`, the antibodies in obsm come too.
    """
    if isinstance(adata, str | bytes | os.PathLike):
        return os.fsdecode(adata)
    if not hasattr(adata, "obs"):
        kind = type(adata).__name__
        raise TypeError(f"Expected an AnnData, or a path as genesift.predict takes, not a {kind}.")
    # A view computes a matrix when it is asked for one, so ask for no more than is needed.
    sources: dict[str, Callable[[], Any]] = {"X": lambda: adata.X}
    if (raw := adata.raw) is not None:
        sources["raw"] = lambda: raw.X
    for name in adata.layers:
        # From anndata 0.13, X is also the layer None.
        if name is not None:
            listed = f"layers/{name}" if name in sources else name
            sources[listed] = partial(adata.layers.__getitem__, name)

    matrices: list[engine.Matrix] = []
    for name in [layer] if isinstance(layer, str) and layer in sources else sources:
        if (matrix := sources[name]()) is not None:
            var = _frame(raw.var) if name == "raw" and raw is not None else None
            matrices.append((name, *_matrix(name, matrix), var))
    if layer == "raw" and raw is not None:
        # Antibodies may have been joined to X after raw was set aside.
        with suppress(ValueError):
            matrices.append(("X", *_matrix("X", adata.X), None))
    if params and (key := engine.antibody_key([k for k in adata.obsm if isinstance(k, str)])):
        matrices.append(_antibodies(adata, key))
    return _frame(_without_results(adata, params)), _frame(adata.var), matrices, _log_base(adata)


def _antibodies(adata: AnnData, key: str) -> engine.Matrix:
    """An entry of obsm. What holds no numbers is lent as no counts, which the run then warns of."""
    entry = adata.obsm[key]
    listed = [adata.uns.get(name) for name in [f"{key}_names", "protein_names", "adt_names"]]
    if isinstance(entry, pd.DataFrame):
        listed = [entry.columns]
        if not all(isinstance(one, np.dtype) and one.kind in "biuf" for one in entry.dtypes):
            entry = np.column_stack([_counts(column) for _, column in entry.items()])
    try:
        entry = entry if hasattr(entry, "tocsr") else np.asarray(entry)
        (_, width), parts = entry.shape, _matrix(key, entry)
    except (TypeError, ValueError):
        width, parts = 1, _matrix(key, np.broadcast_to(_NO_COUNT, (adata.n_obs, 1)))
    lists = [one for one in listed if isinstance(one, list | tuple) or getattr(one, "ndim", 0) == 1]
    names = next((one for one in lists if len(one) == width), range(width))
    return f"obsm/{key}", *parts, ([str(name) for name in names], [])


def _counts(column: pd.Series[Any]) -> NDArray[np.float32]:
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float32, na_value=np.nan)
    return np.full(len(column), _NO_COUNT)


def _without_results(adata: AnnData, params: str) -> pd.DataFrame:
    """obs without the columns of earlier runs, unless `params`, as JSON, name them.

    They follow the labels, so a later run would take them for confounders or cell types.
    """
    runs = [key for key, own in adata.uns.items() if isinstance(own, Mapping) and "run" in own]
    stored = [f"{key}_{name}" for key in runs for name in ["association", "cluster"]]
    unnamed = [name for name in stored if json.dumps(name) not in params]
    return pd.DataFrame(adata.obs).drop(columns=unnamed, errors="ignore")


def _log_base(adata: AnnData) -> float | None:
    if "log1p" not in adata.uns:
        return None
    entry = adata.uns["log1p"]
    base = entry.get("base") if hasattr(entry, "get") else None
    return math.e if base is None else float(base)


def _matrix(name: str, matrix: Any) -> tuple[str, list[NDArray[Any]]]:
    if isinstance(matrix, np.ndarray | pd.DataFrame):
        return "dense", [_numbers(name, matrix)]
    if hasattr(matrix, "tocsr"):
        if matrix.format not in ("csr", "csc"):
            matrix = matrix.tocsr()
        if isinstance(matrix.data, np.ndarray):
            arrays = [matrix.indptr, matrix.indices[: matrix.nnz], matrix.data[: matrix.nnz]]
            return matrix.format, [_numbers(name, array) for array in arrays]
    raise ValueError(
        f"The matrix '{name}' is a {type(matrix).__name__}, which is not in main memory; call "
        "adata.to_memory() first, or give its path to genesift.predict or genesift.inspect."
    )


def _numbers(name: str, values: Any) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"The matrix '{name}' holds {array.dtype}; convert it to real numbers.")
    if array.dtype.kind == "f" and array.itemsize not in (4, 8):
        return array.astype(np.float32)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _frame(table: pd.DataFrame) -> engine.Frame:
    columns = [(str(name), _column(values)) for name, values in table.items()]
    return [str(name) for name in table.index.tolist()], columns


def _column(values: pd.Series[Any]) -> engine.Column:
    """The column as it would read from a file."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes = np.asarray(values.cat.codes)
        return "categorical", codes, _column(pd.Series(values.cat.categories))

    missing = values.isna().to_numpy(dtype=np.uint8)
    kind = types.infer_dtype(values, skipna=True)
    if kind == "boolean":
        return "numbers", values.to_numpy(dtype=np.bool_, na_value=False), missing
    if kind == "integer" and not (values.dropna() > np.iinfo(np.int64).max).any():
        return "numbers", values.to_numpy(dtype=np.int64, na_value=0), missing
    if kind in ("floating", "mixed-integer-float"):
        precision = "float32" if str(values.dtype).lower() == "float32" else "float64"
        return "numbers", values.to_numpy(dtype=precision, na_value=np.nan), missing
    return "text", [str(value) for value in values.tolist()], missing
