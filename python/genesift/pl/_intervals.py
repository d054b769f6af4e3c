"""Effects with their intervals, a row each: a cell type's leading genes, and proteins."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genesift import tl
from genesift._stored import FDR_LEVEL, WHOLE_TISSUE, Run, choose
from genesift.pl._figure import (
    CASE,
    FAINT,
    INK,
    Save,
    clearest,
    effect_label,
    finish,
    literal,
    new_axes,
    room,
)

if TYPE_CHECKING:
    from anndata import AnnData
    from matplotlib.axes import Axes


def leading_genes(
    adata: AnnData,
    cell_type: str = WHOLE_TISSUE,
    *,
    n_genes: int = 25,
    key: str = "genesift",
    ax: Axes | None = None,
    show: bool | None = None,
    save: Save = None,
) -> Axes:
    """Plot a cell type's first genes by `rank_in_cell_type`: their effects, ± two errors.

    A gene may lead for a rare state or for co-expression, and so with hardly any change.

    Parameters
    ----------
    adata
        With the results of `genesift.tl.rank_genes`.
    cell_type
        One that was compared.
    n_genes
        How many to plot.
    key, ax, show, save
        See `genesift.pl`.
    """
    rows = tl.leading_genes(adata, cell_type, key=key).head(max(n_genes, 0))
    if rows.empty:
        raise ValueError("There is no gene to plot; give a positive n_genes, or another cell type.")
    axes = _intervals(Run(adata, key), rows, list(rows["gene"]), rows["cell_type"][0], ax)
    finish("leading_genes", axes, ax is None, show, save)
    return axes


def proteins(
    adata: AnnData,
    proteins: str | Iterable[str] | None = None,
    *,
    n_proteins: int = 25,
    cell_types: str | Iterable[str] | None = None,
    key: str = "genesift",
    ax: Axes | None = None,
    show: bool | None = None,
    save: Save = None,
) -> Axes:
    """Plot antibodies' effects with two standard errors, each beside that of its gene's RNA.

    Parameters
    ----------
    adata
        With the results of `genesift.tl.rank_genes`.
    proteins
        Antibodies by their names in the data, each in all of `cell_types`. By default the
        `n_proteins` that changed most clearly, each where it did so.
    cell_types
        By default the whole tissue, and all that were compared.
    key, ax, show, save
        See `genesift.pl`.
    """
    run = Run(adata, key)
    rows = run.table("proteins").dropna(subset="log2_fold_change")
    if cell_types is not None:
        rows = rows[rows["cell_type"].isin(run.choose_types(cell_types, rows["cell_type"]))]
    if proteins is None:
        rows = clearest(rows).drop_duplicates("protein").head(max(n_proteins, 0))
    else:
        names = choose("protein", proteins, rows["protein"])
        rows = pd.concat(rows[rows["protein"] == name] for name in names)
    if rows.empty:
        raise ValueError("There is no protein to plot; give some, or a positive n_proteins.")

    labels = [f"{row.protein} in {row.cell_type}" for row in rows.itertuples()]
    axes = _intervals(run, rows, labels, "Protein and RNA", ax)
    _points(axes, rows["rna_log2_fold_change"], rows["rna_fdr"], CASE, "s", 0.25)
    marks = [
        axes.scatter([], [], s=22, marker=marker, color=colour, label=label)
        for label, marker, colour in [("protein", "o", INK), ("RNA", "s", CASE)]
    ]
    axes.legend(handles=marks, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    finish("proteins", axes, ax is None, show, save)
    return axes


def _intervals(
    run: Run, rows: pd.DataFrame, labels: list[str], title: str, ax: Axes | None
) -> Axes:
    axes = ax or new_axes(5 + room(labels), 1.5 + 0.22 * len(rows))
    changes, reach = rows["log2_fold_change"], 2 * rows["standard_error"]
    axes.axvline(0, color=FAINT, linewidth=0.8, zorder=0)
    axes.hlines(range(len(rows)), changes - reach, changes + reach, color=INK, linewidth=0.8)
    _points(axes, changes, rows["fdr"], INK, "o", 0)
    axes.set_yticks(range(len(rows)), map(literal, labels), fontsize="small")
    axes.set_ylim(len(rows) - 0.3, -0.7)
    axes.set_xlabel(effect_label(run))
    test = (
        "no replicates, so no test" if run.record["exploratory"] else f"filled at FDR {FDR_LEVEL}"
    )
    axes.set_title(f"{literal(title)}\n{test}", fontsize="medium")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _points(
    axes: Axes, x: pd.Series[float], fdr: pd.Series[float], colour: str, marker: str, below: float
) -> None:
    faces, y = np.where(fdr <= FDR_LEVEL, colour, "white").tolist(), np.arange(len(x)) + below
    axes.scatter(x, y, s=22, marker=marker, facecolors=faces, edgecolors=colour, zorder=3)
