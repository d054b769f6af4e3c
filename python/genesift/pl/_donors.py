"""A gene's level, or a cell type's share, in each donor."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from genesift._stored import Run, choose
from genesift.pl._figure import CASE, CONTROL, FAINT, INK, Save, clearest, finish, literal, pyplot

if TYPE_CHECKING:
    from anndata import AnnData
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS, _MOST_SHARES, _COLUMNS = 8, 12, 4
# Levels are stored in thousandths, as two bytes each.
_LEVEL_SCALE, _UNMEASURED = 1000, 65535
_SLOPES = ("per_unit", "per_step")
_EFFECT_TITLES = {
    None: "log2 FC {:+.3g}",
    "per_unit": "log2 FC {:+.3g} per unit",
    "per_step": "log2 FC {:+.3g} per step",
    "change_from_baseline": "log2 difference {:+.3g}",
    "interaction": "log2 difference {:+.3g}",
}


def donors(
    adata: AnnData,
    gene: str,
    cell_type: str | Iterable[str] | None = None,
    *,
    key: str = "genesift",
    ax: Axes | None = None,
    show: bool | None = None,
    save: Save = None,
) -> Figure | Axes:
    """Plot a gene's expression in each donor: by group, phenotype, visit or interacting level.

    Parameters
    ----------
    adata
        With the results of `genesift.tl.rank_genes`.
    gene
        A current or former symbol, or the file's own name for it.
    cell_type
        One or several, a panel each. By default, the one that gives most of the gene's evidence
        and, unless `ax` is given, the seven others with the clearest change.
    key, ax, show, save
        See `genesift.pl`.

    Returns
    -------
    The figure, or `ax` if it was given.
    """
    run = Run(adata, key)
    (symbol,) = run.symbols(str(gene))
    points = _levels(run, symbol)
    effects = run.effects[run.effects["gene"] == symbol].set_index("cell_type")
    if cell_type is None:
        names = _telling_types(run, effects, symbol)[: 1 if ax else _MOST_PANELS]
    else:
        names = run.choose_types(cell_type, points["cell_type"].unique())
    panels = _panels(run, points, effects, names, ax, sharey=True)
    for panel in panels[::_COLUMNS]:
        panel.set_ylabel(f"{symbol}\nlog2(1 + counts per 10,000)")
    figure = finish("donors", panels[0], ax is None, show, save)
    return figure if ax is None else ax


def abundance(
    adata: AnnData,
    cell_types: str | Iterable[str] | None = None,
    *,
    key: str = "genesift",
    ax: Axes | None = None,
    show: bool | None = None,
    save: Save = None,
) -> Figure | Axes:
    """Plot cell types' shares of each donor's cells, laid out as `donors` lays out a gene.

    Parameters
    ----------
    adata
        With the results of `genesift.tl.rank_genes`.
    cell_types
        One or several, a panel each. By default the twelve with the clearest change, or on `ax`
        the clearest.
    key, ax, show, save
        See `genesift.pl`.

    Returns
    -------
    The figure, or `ax` if it was given.
    """
    run = Run(adata, key)
    effects = run.table("abundance").set_index("cell_type")
    if cell_types is None:
        names = list(clearest(effects).index)[: 1 if ax else _MOST_SHARES]
    else:
        names = choose("cell type", cell_types, effects.index)
    points = run.donors["shares"].assign(level=lambda own: 100 * own["share"])
    panels = _panels(run, points, effects, names, ax, sharey=False)
    for panel in panels[::_COLUMNS]:
        panel.set_ylabel("% of the donor's cells")
    figure = finish("abundance", panels[0], ax is None, show, save)
    return figure if ax is None else ax


def _levels(run: Run, symbol: str) -> pd.DataFrame:
    (columns,) = np.nonzero(np.asarray(run.donors["genes"]) == symbol)
    if not len(columns):
        raise ValueError(
            f"The donors' levels of {symbol} were not stored: it has no counts, or the study is so "
            "large that only the leading genes were kept. In that case, rank fewer cell types with "
            "the param filter."
        )
    levels = run.donors["levels"][:, columns[0]]
    known = np.where(levels == _UNMEASURED, np.nan, levels / _LEVEL_SCALE)
    return pd.DataFrame(run.donors["samples"]).assign(level=known)


def _telling_types(run: Run, effects: pd.DataFrame, symbol: str) -> list[str]:
    main = run.ranking.loc[run.ranking["gene"] == symbol, "cell_type"].dropna()
    return list(dict.fromkeys([*main, *clearest(effects).index])) or run.cell_types[:1]


def _panels(
    run: Run,
    points: pd.DataFrame,
    effects: pd.DataFrame,
    names: list[str],
    ax: Axes | None,
    sharey: bool,
) -> list[Axes]:
    if ax is not None and len(names) > 1:
        raise ValueError("One ax holds one cell type; name one, or leave ax out.")
    panels = [ax] if ax is not None else _grid(len(names), bool(run.design), sharey)
    for panel, name in zip(panels, names, strict=True):
        _draw(panel, points[points["cell_type"] == name].dropna(subset="level"), run)
        panel.set_title(literal(f"{name}\n{_summary(effects, name, run)}"), fontsize="small")
    return panels


def _grid(count: int, wide: bool, sharey: bool) -> list[Axes]:
    rows, columns = math.ceil(count / _COLUMNS), min(count, _COLUMNS)
    size = (0.7 + (2.8 if wide else 2.2) * columns, 2.9 * rows)
    _, grid = pyplot().subplots(
        rows, columns, figsize=size, sharey=sharey, squeeze=False, layout="constrained"
    )
    for spare in grid.flat[count:]:
        spare.remove()
    return list(grid.flat[:count])


def _summary(effects: pd.DataFrame, name: str, run: Run) -> str:
    if name not in effects.index:
        return "not compared"
    change, fdr = (effects[column][name] for column in ["log2_fold_change", "fdr"])
    if np.isnan(change):
        return "too few donors"
    test = "" if np.isnan(fdr) else f", FDR {fdr:.2g}"
    if "may_follow" in effects and pd.notna(leader := effects["may_follow"][name]):
        test += f"\nmay only follow {leader}"
    return _EFFECT_TITLES[run.effect_unit].format(change) + test


def _draw(ax: Axes, points: pd.DataFrame, run: Run) -> None:
    column, is_trial = _columns(ax, points, run), run.effect_unit == "change_from_baseline"
    # Steps of the golden ratio spread donors evenly, each at the same offset in every panel.
    spread = 0.0 if run.effect_unit == "per_unit" else 0.4
    points = points.assign(x=column + spread * (points["donor_number"] * 0.618 % 1 - 0.5))

    for _, own in points.sort_values("x").groupby(["donor_number", is_trial & points["case"]]):
        if len(own) > 1:
            ax.plot(own["x"], own["level"], color=FAINT, linewidth=0.8, zorder=1)
    size = 22 if len(points) <= 60 else 6
    for is_case, face, edge in [(False, "white", CONTROL), (True, CASE, CASE)]:
        own = points[points["case"] == is_case]
        ax.scatter(own["x"], own["level"], s=size, facecolors=face, edgecolors=edge, zorder=2)
    if run.effect_unit not in _SLOPES:
        means = points["level"].groupby(column).mean()
        ax.hlines(means, means.index - 0.3, means.index + 0.3, color=INK, zorder=3)
    elif column.nunique() > 1:
        trend = np.polynomial.Polynomial.fit(column, points["level"], 1)
        ax.plot(*trend.linspace(2), color=INK, zorder=3)
    ax.spines[["top", "right"]].set_visible(False)


def _columns(ax: Axes, points: pd.DataFrame, run: Run) -> pd.Series[float]:
    """Labels the horizontal axis, and gives each point's place on it."""
    if run.effect_unit in _SLOPES:
        ax.set_xlabel(literal(run.design["column"]))
        if steps := run.design["labels"]:
            ax.set_xticks(range(len(steps)), [literal(step) for step in steps], fontsize="small")
        return points["phenotype"]
    if not run.design:
        ax.set_xticks([0, 1], ["control", "case"])
        ax.set_xlim(-0.6, 1.6)
        if run.record["exploratory"]:
            ax.set_xlabel("units, not replicates", fontsize="small")
        return points["case"].astype(float)
    if run.effect_unit == "interaction":
        ax.set_xlabel(literal(run.design["column"]))
        inner, outer = ["control", "case"], run.design["labels"]
        is_second, is_right = points["case"], ~points["reference"]
    else:
        inner, outer = ["before", "after"], ["control", "case"]
        is_second, is_right = ~points["baseline"], points["case"]
    labels = [literal(f"{one}\n{pair}") for pair in outer for one in inner]
    ax.set_xticks([0, 1, 2.4, 3.4], labels, fontsize="small")
    return 2.4 * is_right.astype(float) + is_second.astype(float)
