"""What the plots share: colours, labels, tiles, and scanpy's conventions."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genesift._stored import FDR_LEVEL, Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CONTROL, CASE, INK, FAINT = "#0072b2", "#d55e00", "#1f2933", "#aab4be"
Save = bool | str | os.PathLike[str] | None


def pyplot() -> Any:
    try:
        from matplotlib import pyplot
    except ModuleNotFoundError as error:
        raise ImportError('The plots need matplotlib: pip install "genesift[plot]".') from error
    return pyplot


def literal(label: object) -> str:
    """A user's label, which matplotlib must not take for mathematics."""
    return str(label).replace("$", r"\$")


def new_axes(width: float, height: float) -> Axes:
    return cast("Axes", pyplot().subplots(figsize=(width, height), layout="constrained")[1])


def room(labels: list[str]) -> float:
    """The inches that the longest takes in small type."""
    return 0.07 * max(map(len, labels))


def clearest(effects: pd.DataFrame) -> pd.DataFrame:
    """The surest first or, without tests, the largest."""
    by_size = effects.sort_values("log2_fold_change", key=lambda change: -change.abs())
    return by_size.sort_values("p_value", kind="stable")


def effect_label(run: Run) -> str:
    if run.effect_unit == "change_from_baseline":
        return "log2 difference in change from baseline"
    if run.effect_unit == "interaction":
        column, (reference, other) = run.design["column"], run.design["labels"]
        return literal(
            f"log2 difference in the disease's effect\n{column}: {other} against {reference}"
        )
    if run.effect_unit:
        unit = run.effect_unit.replace("_", " ")
        return f"log2 fold change {unit} of {literal(run.design['column'])}"
    return "log2 fold change"


def tiles(
    axes: Axes,
    values: NDArray[Any],
    names: tuple[list[str], list[str]],
    scale: tuple[float, str],
    fdrs: NDArray[Any] | None = None,
) -> None:
    """A heat map. `names` has those of rows and of columns, and `scale` its limit and label."""
    from matplotlib.colors import LinearSegmentedColormap

    (rows, columns), (limit, label) = names, scale
    colours = LinearSegmentedColormap.from_list("genesift", [CONTROL, "#f7f7f7", CASE])
    axes.patch.set(hatch="////", edgecolor=FAINT, linewidth=0)
    image = axes.imshow(values, colours, aspect="auto", vmin=-limit, vmax=limit)
    if fdrs is not None:
        down, across = np.nonzero(fdrs <= FDR_LEVEL)
        axes.scatter(across, down, s=8, color=INK)
    axes.set_xticks(range(len(columns)), map(literal, columns), rotation=90, fontsize="small")
    axes.set_yticks(range(len(rows)), map(literal, rows), fontsize="small")
    axes.grid(False)
    bar = axes.figure.colorbar(image, ax=axes, extend="both", pad=0.02)
    bar.set_label(label, fontsize="small")


def finish(name: str, axes: Axes, is_own: bool, show: bool | None, save: Save) -> Figure:
    figure = axes.figure.figure
    settings = getattr(sys.modules.get("scanpy"), "settings", None)
    if save:
        path = Path("" if save is True else save)
        if save is True or (isinstance(save, str) and save[0] in "._-" and path.name == save):
            path = Path(getattr(settings, "figdir", "figures"), name + path.name)
        if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
            path = Path(f"{path}.{getattr(settings, 'file_format_figs', 'pdf')}")
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, bbox_inches="tight")
    if is_own and getattr(settings, "autoshow", True) if show is None else show:
        pyplot().show()
    return figure
