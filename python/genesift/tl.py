"""Tools in the manner of `scanpy.tl`, for an AnnData in memory.

`rank_genes` makes and stores a run. The others read the one whose `key_added` is their `key`, and
raise a `ValueError` that says why if its design could not support their analysis.
"""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from _genesift import engine
from genesift._biology import abundance, leading_genes, pathways, proteins, signalling
from genesift._calls import Params, PathLike, frame, has_names, to_json, warn
from genesift._memory import lend
from genesift._stored import Run

if TYPE_CHECKING:
    from anndata import AnnData

__all__ = [
    "abundance",
    "leading_genes",
    "pathways",
    "proteins",
    "rank_genes",
    "signalling",
    "signed_effects",
]

_FORMAT_VERSION = 1
_VAR_COLUMNS = ["gene", "rank", "score", "direction", "log2_fold_change", "cell_type"]
_GROUP_DTYPES = {"case": bool, "baseline": bool, "reference": bool}


def rank_genes(
    adata: AnnData | PathLike,
    params: Params | None = None,
    *,
    key_added: str = "genesift",
    inplace: bool = True,
    report: bool = False,
    **more_params: Any,
) -> pd.DataFrame:
    """Rank the genes of `adata`, as `genesift.predict` would rank its file.

    The matrix is read where it lies, so other threads must not change it meanwhile. No file is
    written unless `output_dir` is given or `report` is set.

    Parameters
    ----------
    adata
        Cells by genes, or a view. As in scanpy, storing results turns a view into a copy.
        Or the path of a file, which is streamed; nothing is stored then.
    params
        As for `genesift.predict`, but `pathways` may also lie outside `output_dir`, or be
        DataFrames of `source`, `target` and `weight`, as decoupler returns them.
    key_added
        The key in `adata.uns`, and the prefix of the columns in `adata.var` and `adata.obs`.
    inplace
        Whether to store the results in `adata`. It takes up to three more passes over the matrix.
    report
        Whether to write the HTML page, as `ranked_targets_<workflow>.html` in `output_dir`.
        An earlier run of that name is replaced as a whole.
    **more_params
        Params as keywords, such as `disease_key="disease"`. They override `params`.

    Returns
    -------
    The evidence table: a row per gene, best first. With `inplace`, also sets

    `adata.var["genesift_gene"]`, `_rank`, `_score`, `_direction`, `_log2_fold_change`, `_cell_type`
        Missing for a feature that was not ranked.
    `adata.obs["genesift_association"]`
        About a z-score: positive where cells like this one are more abundant in cases. NaN for a
        cell that the run left out.
    `adata.obs["genesift_cluster"]`, `adata.uns["genesift"]["markers"]`
        If the run made clusters, for want of cell types.
    `adata.uns["genesift"]`
        `ranking` (the evidence table), `effects`, `workflow`, `verdict`, `p_value` (NaN without
        replicates), `warnings`, `run` (the run record as JSON text), `donors` for the plots, and
        `abundance`, `pathways` and `proteins` if they could be tested.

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
    networks = _take_networks(settings)
    as_json = to_json(settings)
    data, source = lend(adata, settings.get("layer"), as_json), "an AnnData in memory"
    if isinstance(data, str):
        source, inplace = Path(data).name.encode(errors="replace").decode(), False
    write, page = settings.get("output_dir") is not None, source if report else None
    evidence, run, stored = engine.rank_genes(data, as_json, networks, write, page, bool(inplace))
    table = frame(evidence)
    if stored is not None:
        _store(adata, key_added, table, run, stored)
    warn(json.loads(run)["warnings"])
    return table


def _take_networks(settings: dict[str, Any]) -> dict[str, str]:
    """Puts a name in place of each DataFrame among the `pathways`, and gives each name's text."""
    given, texts = settings.get("pathways"), {}
    names: list[Any] = list(given) if isinstance(given, list | tuple) else [given]
    for at, one in enumerate(names):
        if isinstance(one, pd.DataFrame):
            names[at], settings["pathways"] = f"table {at + 1}", names
            texts[names[at]] = one.to_csv(index=has_names(one))
    return texts


def _compact(table: engine.Table) -> pd.DataFrame:
    """With each text stored once, which also lets a column of genes with gaps be saved."""
    return frame((table[0], [(name, kind.replace("gene", "text")) for name, kind in table[1]]))


def _store(adata: AnnData, key: str, table: pd.DataFrame, run: str, stored: engine.Stored) -> None:
    rows = table.set_index("gene", drop=False).reindex(pd.Index(stored["symbols"]))
    rows = rows.astype({"gene": "category", "rank": np.float64})
    adata.var = adata.var.assign(**{f"{key}_{name}": rows[name].array for name in _VAR_COLUMNS})

    effects = _compact(stored["effects"])
    in_order = effects["cell_type"].dropna().unique().tolist()
    effects["cell_type"] = effects["cell_type"].cat.reorder_categories(in_order)
    samples = frame(stored["samples"]).astype(_GROUP_DTYPES)
    biology = {name: _compact(own) for name, own in sorted(stored["biology"].items())}
    genes = np.array(stored["level_genes"], dtype=object)
    levels = np.frombuffer(stored["levels"], np.uint16).reshape(len(samples), len(genes))
    record = json.loads(run)
    p_value = record["signal"]["p_value"]
    results: dict[str, Any] = {
        "format_version": _FORMAT_VERSION,
        "ranking": table.copy(),
        "effects": effects,
        "donors": {"samples": samples, "genes": genes, "levels": levels},
        **{name: own for name, own in biology.items() if len(own)},
        "workflow": record["workflow"],
        "verdict": record["signal"]["verdict"],
        "p_value": np.nan if p_value is None else p_value,
        "warnings": np.array(record["warnings"], dtype=object),
        "run": run,
    }
    if "abundance" in results:
        results["donors"]["shares"] = frame(stored["shares"]).astype(_GROUP_DTYPES)
    adata.obs[f"{key}_association"] = np.array(stored["association"], np.float32)
    cluster = f"{key}_cluster"
    if stored["clusters"]:
        codes = np.array(stored["cluster_codes"])
        adata.obs[cluster] = pd.Categorical.from_codes(codes, pd.Index(stored["clusters"]))
        results["markers"] = frame(stored["markers"])
    elif "markers" in adata.uns.get(key, {}) and cluster not in json.dumps(record["params"]):
        # An earlier run's clusters would pass for this one's.
        adata.obs = adata.obs.drop(columns=cluster, errors="ignore")
    adata.uns[key] = results


def signed_effects(
    data: AnnData | pd.DataFrame | PathLike,
    statistic: Literal["t", "log2_fold_change"] = "t",
    *,
    fill: float = 0.0,
    key: str = "genesift",
) -> pd.DataFrame:
    """A signed table of genes by cell types, for decoupler or GSEA. The score has no sign.

    Parameters
    ----------
    data
        An AnnData with the results of `rank_genes`, a table of effects, or an `.effects.csv`.
    statistic
        "t" is the fold change over its moderated standard error. Positive is higher in cases or,
        in an interaction, a more positive effect of the disease than at the reference level.
    fill
        For a gene that a cell type does not express. decoupler needs a number; for GSEA, give NaN
        and drop those genes.
    key
        The `key_added` of the run.

    Examples
    --------
    >>> decoupler.mt.ulm(genesift.tl.signed_effects(adata).T, net)
    >>> gseapy.prerank(genesift.tl.signed_effects(adata, fill=np.nan)["T"].dropna(), sets)
    """
    if statistic not in ("t", "log2_fold_change"):
        raise ValueError(f"The statistic is 't' or 'log2_fold_change', not {statistic!r}.")
    if isinstance(data, str | bytes | os.PathLike):
        text = Path(os.fsdecode(data)).read_text("utf-8-sig")
        effects = frame((text, [("gene", "gene"), ("cell_type", "text")]))
        # In a file, an apostrophe guards a label against spreadsheets.
        if "cell_type" in effects:
            effects["cell_type"] = effects["cell_type"].str.removeprefix("'")
    else:
        effects = data if isinstance(data, pd.DataFrame) else Run(data, key).effects
    if not {"gene", "cell_type", "log2_fold_change", "standard_error"} <= set(effects.columns):
        raise ValueError(
            "This is not a table of effects; give the run's .effects.csv, or the AnnData that "
            "rank_genes stored its results in."
        )
    values = effects["log2_fold_change"]
    if statistic == "t":
        if effects["standard_error"].isna().all() and len(effects):
            raise ValueError(
                "An exploratory run has no standard errors; use statistic='log2_fold_change'."
            )
        values = values / effects["standard_error"]
    long = effects[["gene", "cell_type"]].astype(str).assign(value=values)
    table = long.pivot(index="gene", columns="cell_type", values="value").dropna(how="all")
    return table[list(long["cell_type"].unique())].fillna(fill)
