"""`predict`. All of its work, the writing of files included, is in the Rust crate `workflows`."""

import os

import pandas as pd

from _genesift import engine
from genesift._calls import Params, PathLike, to_json, warn


def predict(data_path: PathLike, params: Params) -> pd.DataFrame:
    """Rank the genes of a file by `params["workflow"]`, or else by the default workflow.

    Also writes `ranked_targets_<workflow>.csv` to `params["output_dir"]`, with `.evidence.csv`,
    `.effects.csv`, `.abundance.csv`, `.pathways.csv`, `.run.json` and, for antibody counts,
    `.proteins.csv`. Other Python threads run meanwhile, and Ctrl-C stops it.

    Parameters
    ----------
    data_path
        An AnnData file: `.h5ad`, `.zarr` or `.zarr.zip`.
    params
        `disease_key`, the obs column that holds the condition, and `control_key`, its label for
        control cells. PARAMS.md lists the optional keys.

    Returns
    -------
    The columns `gene` (HGNC symbol) and `score`, by descending score.

    Raises
    ------
    ValueError
        The params or the file's contents are wrong, or a file that is no earlier run is in the way.
    OSError
        A file cannot be read or written.

    Warns
    -----
    GenesiftWarning
        For each warning of the run record.
    """
    return predict_with(None, data_path, params)


def predict_with(workflow: str | None, data_path: PathLike, params: Params) -> pd.DataFrame:
    if hasattr(data_path, "obs"):
        raise TypeError("predict takes a path; give an AnnData to genesift.tl.rank_genes.")
    genes, scores, warnings = engine.predict(os.fsdecode(data_path), to_json(params), workflow)
    warn(warnings)
    return pd.DataFrame({"gene": genes, "score": scores})


# Whatever pandas loads on first use is loaded now, since `predict` may open no file but its own.
pd.DataFrame({"gene": [""], "score": [0.0]})
