"""Plots of what `genesift.tl.rank_genes` stored, in the manner of `scanpy.pl`.

They need matplotlib: `pip install "genesift[plot]"`. Each takes these keywords:

ax
    Draw on these axes, and not on a new figure.
show
    Whether to call `pyplot.show()`. By default it does unless `ax` is given, or scanpy is loaded
    with `settings.autoshow` off.
save
    A path to write the figure to. As in scanpy, `True` or an ending such as ".png" or "_T.svg"
    writes `<plot><ending>` to scanpy's `settings.figdir`, by default `figures`.
key
    The `key_added` of the run.
"""

from genesift.pl._donors import abundance, donors
from genesift.pl._effects import heatmap, volcano
from genesift.pl._intervals import leading_genes, proteins
from genesift.pl._maps import pathways, signalling

__all__ = [
    "abundance",
    "donors",
    "heatmap",
    "leading_genes",
    "pathways",
    "proteins",
    "signalling",
    "volcano",
]
