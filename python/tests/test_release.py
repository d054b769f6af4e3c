"""A program written against release 0.1.0 keeps working. Change nothing here to make it pass."""

import inspect
import operator
from pathlib import Path

import pytest

import genesift
import genesift.evaluation

FILES = Path(__file__).resolve().parents[2] / "tests" / "release" / "files"
WORKFLOWS = ["contrast", "diffusion", "network", "attribution", "ensemble"]
# The arguments by position, then those by keyword alone.
SIGNATURES = {
    "predict": ("data_path params", ""),
    **{f"workflows.{name}.predict": ("data_path params", "") for name in WORKFLOWS},
    "inspect": ("data", ""),
    "Inspection.draft_params": ("self group", ""),
    "tl.rank_genes": ("adata params", "key_added inplace"),
    "evaluation.truth": ("out", "disease source release query_date url timeout retries"),
    "evaluation.evaluate": ("ranking truth", "data_path params priors label_permutations"),
    "evaluation.compare": ("study out", "truth threads resume"),
}
EVIDENCE = """gene rank score direction log2_fold_change cell_type donor_agreement expression
expression_control expression_case rank_without_annotation gene_sets worst_rank_without_one_donor
driving_donor rank_contrast""".split()
FLAGS = {
    "": "data params workflow out report",
    "inspect": "json write-params group",
    "truth": "disease from study out release query-date url timeout retries",
    "evaluate": "ranking truth data params prior workflow label-permutations json",
    "compare": "out truth only gather resume threads",
    "simulate": """out seed layout uncompressed cells genes detected-genes cell-types case-donors
        control-donors paired demographics null programme shifts rare-state rewiring artefact batch
        ambient case-depth case-only-type""",
}

pytestmark = pytest.mark.filterwarnings("ignore::genesift.GenesiftWarning")


@pytest.mark.parametrize("name", SIGNATURES)
def test_every_function_takes_its_arguments(name):
    signature = inspect.signature(operator.attrgetter(name)(genesift))
    positional, keywords = map(str.split, SIGNATURES[name])
    assert list(signature.parameters)[: len(positional)] == positional
    assert set(keywords) <= set(signature.parameters)
    signature.bind(*positional, **dict.fromkeys(keywords))
    signature.bind(**dict.fromkeys(positional))


@pytest.mark.parametrize("name", FLAGS)
def test_every_command_takes_its_flags(name, command):
    words = command(*name.split(), "--help").stdout.split()
    assert {f"--{flag}" for flag in FLAGS[name].split()} <= set(words)


def test_results_keep_their_columns_and_keys(adata, example):
    assert issubclass(genesift.GenesiftWarning, UserWarning) and genesift.__version__
    found = genesift.inspect(example)
    assert {"cells", "genes", "matrices", "obs", "factors", "tags", "groups"} <= set(found)

    table = genesift.tl.rank_genes(adata, found.draft_params(), workflow="contrast")
    assert set(EVIDENCE) <= set(table.columns)
    per_gene = ["gene", "rank", "score", "direction", "log2_fold_change", "cell_type"]
    assert {f"genesift_{name}" for name in per_gene} <= set(adata.var.columns)
    stored = {"format_version", "ranking", "workflow", "verdict", "p_value", "warnings", "run"}
    assert stored <= set(adata.uns["genesift"])


def test_the_files_of_the_release_score_as_they_did():
    scores = genesift.evaluation.evaluate(FILES / "ranking.csv", FILES / "truth")
    seen = [scores[key] for key in ["lift", "auroc", "hits_at_100"]]
    assert seen == pytest.approx([20.860015, 0.959045, 20])
