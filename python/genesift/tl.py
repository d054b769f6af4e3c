"""Tools in the manner of `scanpy.tl`, for an AnnData in memory."""

from __future__ import annotations

import io
import json
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from _genesift import engine
from genesift._calls import Params, to_json, warn
from genesift._memory import lend

if TYPE_CHECKING:
    from anndata import AnnData

__all__ = ["rank_genes"]

_FORMAT_VERSION = 1
_VAR_COLUMNS = ["gene", "rank", "score", "direction", "log2_fold_change", "cell_type"]
_LABEL_COLUMNS = ["direction", "cell_type", "gene_sets", "driving_donor", "changed_in", "flags"]


def rank_genes(
    adata: AnnData,
    params: Params | None = None,
    *,
    key_added: str = "genesift",
    inplace: bool = True,
    **more_params: Any,
) -> pd.DataFrame:
    """Rank the genes of `adata`, as `genesift.predict` would rank its file.

    The matrix is read where it lies, so other threads must not change it meanwhile. No file is
    written unless `output_dir` is given.

    Parameters
    ----------
    adata
        Cells by genes, or a view. As in scanpy, storing results turns a view into a copy.
    params
        As for `genesift.predict`.
    key_added
        The key in `adata.uns`, and the prefix of the columns in `adata.var`.
    inplace
        Whether to store the results in `adata`.
    **more_params
        Params as keywords, such as `disease_key="disease"`. They override `params`.

    Returns
    -------
    The evidence table: a row per gene, best first. With `inplace`, also sets

    `adata.var["genesift_gene"]`, `_rank`, `_score`, `_direction`, `_log2_fold_change`, `_cell_type`
        Missing for a feature that was not ranked.
    `adata.uns["genesift"]`
        `ranking` (the evidence table), `workflow`, `verdict`, `p_value` (NaN without replicates),
        `warnings`, and `run` (the run record as JSON text).

    Examples
    --------
    >>> genesift.tl.rank_genes(adata, disease_key="disease", control_key="normal")
    >>> adata.var.nsmallest(10, "genesift_rank")
    """
    if params is not None and not hasattr(params, "keys"):
        raise ValueError(
            "The params must be a dict; or give keywords, as in disease_key='disease'."
        )
    settings = {**(params or {}), **more_params}
    results = engine.rank_in_memory(
        lend(adata, settings.get("layer")),
        to_json(settings),
        settings.get("output_dir") is not None,
    )
    table, record = _evidence(results), json.loads(results["record_json"])
    if inplace:
        rows = table.set_index("gene", drop=False).reindex(pd.Index(results["symbols"]))
        rows = rows.astype({"gene": "category", "rank": np.float64})
        columns = {f"{key_added}_{name}": rows[name].array for name in _VAR_COLUMNS}
        adata.var = adata.var.assign(**columns)
        p_value = record["signal"]["p_value"]
        adata.uns[key_added] = {
            "format_version": _FORMAT_VERSION,
            "ranking": table.copy(),
            "workflow": record["workflow"],
            "verdict": record["signal"]["verdict"],
            "p_value": np.nan if p_value is None else p_value,
            "warnings": np.array(record["warnings"], dtype=object),
            "run": results["record_json"],
        }
    warn(record["warnings"])
    return table


def _evidence(results: engine.Results) -> pd.DataFrame:
    table = pd.read_csv(
        io.StringIO(results["evidence_csv"]),
        dtype=dict.fromkeys(["gene", *_LABEL_COLUMNS], object),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
    )
    table["cell_type"] = results["cell_types"]
    # AnnData can save text with gaps only as a categorical.
    return table.astype({"score": np.float64, **dict.fromkeys(_LABEL_COLUMNS, "category")})
