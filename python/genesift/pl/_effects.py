"""The donor model's effects: many genes in every cell type, and every gene in one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genesift._stored import FDR_LEVEL, WHOLE_TISSUE, Run, listed
from genesift.pl._figure import (
    CASE,
    CONTROL,
    FAINT,
    INK,
    Save,
    effect_label,
    finish,
    literal,
    new_axes,
    room,
    tiles,
)

if TYPE_CHECKING:
    from anndata import AnnData
    from matplotlib.axes import Axes


def heatmap(
    adata: AnnData,
    genes: str | Iterable[str] | None = None,
    *,
    n_genes: int = 30,
    cell_types: str | Iterable[str] | None = None,
    key: str = "genesift",
    ax: Axes | None = None,
    show: bool | None = None,
    save: Save = None,
) -> Axes:
    """Plot genes' effects in each cell type.

    A dot marks an FDR of 0.05 or less, and hatching a gene that is not expressed there.

    Parameters
    ----------
    adata
        With the results of `genesift.tl.rank_genes`.
    genes
        Current or former symbols, or the file's own names. By default the top `n_genes`.
    cell_types
        By default the whole tissue, and all that were compared.
    key, ax, show, save
        See `genesift.pl`.
    """
    run = Run(adata, key)
    symbols = list(run.ranking["gene"][: max(n_genes, 0)]) if genes is None else run.symbols(genes)
    if not symbols:
        raise ValueError("There is no gene to plot; give some genes, or a positive n_genes.")
    names = run.cell_types if cell_types is None else run.choose_types(cell_types)
    effects = run.effects[run.effects["gene"].isin(symbols)]
    effects = effects.astype({"gene": str, "cell_type": str}).set_index(["cell_type", "gene"])
    cells = effects.reindex(pd.MultiIndex.from_product([names, symbols]))
    changes, fdrs = cells[["log2_fold_change", "fdr"]].to_numpy(float).T.reshape(2, len(names), -1)

    axes = ax or new_axes(2 + room(names) + 0.22 * len(symbols), max(3.4, 1.4 + 0.22 * len(names)))
    # Never under a doubling between the groups, so that faint changes look faint.
    sizes = np.abs(changes[np.isfinite(changes)])
    limit = max(1 / run.design.get("span", 1), np.quantile(sizes, 0.95) if len(sizes) else 0)
    tiles(axes, changes, (names, symbols), (limit, effect_label(run)), fdrs)
    finish("heatmap", axes, ax is None, show, save)
    return axes


def volcano(
    adata: AnnData,
    cell_type: str = WHOLE_TISSUE,
    *,
    genes: str | Iterable[str] | None = None,
    n_genes: int = 10,
    key: str = "genesift",
    ax: Axes | None = None,
    show: bool | None = None,
    save: Save = None,
) -> Axes:
    """Plot one cell type's effects against their p-values, coloured at an FDR of 0.05 or less.

    An exploratory run has no p-values, and its effects are plotted against expression.

    Parameters
    ----------
    adata
        With the results of `genesift.tl.rank_genes`.
    cell_type
        One that was compared.
    genes
        Those to label, by any of their names. By default, the `n_genes` clearest that changed.
    key, ax, show, save
        See `genesift.pl`.
    """
    run = Run(adata, key)
    (name,) = run.choose_types(str(cell_type))
    effects = run.effects[run.effects["cell_type"] == name]
    effects = effects.dropna(subset="log2_fold_change").astype({"gene": str}).set_index("gene")
    x, is_clear = effects["log2_fold_change"], effects["fdr"] <= FDR_LEVEL
    if is_tested := effects["p_value"].notna().any():
        y = -np.log10(effects["p_value"].clip(lower=np.finfo(float).tiny))
        leading = y[is_clear].nlargest(n_genes).index
    else:
        y = np.log2(1 + (effects["expression_control"] + effects["expression_case"]) / 2)
        leading = (y * x.abs()).nlargest(n_genes).index
    named = list(leading) if genes is None else run.symbols(genes)
    if absent := [gene for gene in named if gene not in effects.index]:
        raise ValueError(
            f"{name!r} has no effect for {listed(absent)}, which it hardly expresses; "
            "leave that out of genes, or choose another cell type."
        )

    axes = ax or new_axes(6, 4.5)
    axes.scatter(x[~is_clear], y[~is_clear], s=5, color=FAINT, linewidths=0, rasterized=True)
    down, up = is_clear & (x < 0), is_clear & (x >= 0)
    for own, colour in [(down, CONTROL), (up, CASE)]:
        axes.scatter(x[own], y[own], s=12, color=colour, linewidths=0)
    if genes is not None:
        axes.scatter(x[named], y[named], s=36, facecolors="none", edgecolors=INK)
    margin = 1.1 * (np.max(x.abs().to_numpy(), initial=0) or 1)
    axes.set_xlim(-1.4 * margin, 1.4 * margin)
    axes.set_xlabel(effect_label(run))
    axes.set_ylabel("−log10 p" if is_tested else "log2(1 + counts per 10,000)")
    counts = f"{down.sum():,} down and {up.sum():,} up at FDR {FDR_LEVEL}"
    outcome = counts if is_tested else "no replicates, so no test"
    axes.set_title(f"{literal(name)}\n{outcome}", fontsize="medium")
    axes.spines[["top", "right"]].set_visible(False)
    _label(axes, x[named], y[named], margin)
    finish("volcano", axes, ax is None, show, save)
    return axes


def _label(axes: Axes, x: pd.Series[float], y: pd.Series[float], margin: float) -> None:
    """Names the points in a column on each side, `margin` from the middle, clear of them all."""
    bottom, top = axes.get_ylim()
    line = 11 * axes.figure.dpi / 72 * (top - bottom) / axes.bbox.height
    leader = {"arrowstyle": "-", "color": INK, "linewidth": 0.3, "shrinkA": 1, "shrinkB": 2}
    for side, own in [(-1, y[x < 0]), (1, y[x >= 0])]:
        free = np.inf
        for below, (gene, height) in enumerate(own.sort_values(ascending=False).items(), -len(own)):
            # Leaves the later ones room above the axis.
            free = min(max(height, bottom - below * line), free - line)
            axes.annotate(
                str(gene),
                (x[str(gene)], height),
                (side * margin, free),
                ha="left" if side > 0 else "right",
                va="center",
                fontsize=8,
                arrowprops={**leader, "relpos": (float(side < 0), 0.5)},
            )
