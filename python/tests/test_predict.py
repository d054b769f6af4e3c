"""`genesift.predict`, as a harness or a script calls it."""

import ast
import importlib.metadata
import inspect
import json
import multiprocessing
import os
import pickle
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import genesift
from _genesift import engine, evaluator, signaller

WORKFLOWS = ["contrast", "diffusion", "network", "attribution", "embedding", "ensemble"]
HARNESS = """
import json, os, sys
import genesift

params = json.loads(sys.argv[2])
os.access("/call-begins", os.F_OK)
table = genesift.predict(sys.argv[1], params)
os.access("/call-ends", os.F_OK)
print(table.to_csv(index=False))
"""


def read(path):
    return pd.read_csv(path, float_precision="round_trip")


@pytest.fixture
def unseen(adata, tmp_path):
    """The example under other column names and labels, with two case labels to draw a warning."""
    is_odd = adata.obs.donor.cat.codes % 2 == 1
    state = np.where(adata.obs.disease == "normal", "Healthy", np.where(is_odd, "mild", "severe"))
    columns = {"Patient": adata.obs.donor, "annotation": adata.obs.cell_type, "Status": state}
    adata.obs = pd.DataFrame(columns)
    adata.write_h5ad(tmp_path / "unseen.h5ad")
    params = {"disease_key": "Status", "control_key": "Healthy"}
    return str(tmp_path / "unseen.h5ad"), {**params, "output_dir": str(tmp_path / "out")}


def test_a_harness_gets_the_table_and_its_file(unseen, adata, planted):
    path, params = unseen
    with pytest.warns(genesift.GenesiftWarning) as raised:
        table = genesift.predict(data_path=path, params=params)

    assert list(table.columns) == ["gene", "score"]
    assert table.score.is_monotonic_decreasing and np.isfinite(table.score).all()
    assert sorted(table.gene) == sorted(adata.var_names)
    assert table.gene[:200].isin(planted).sum() > len(planted) / 2
    (record,) = Path(params["output_dir"]).glob("*.run.json")
    record = json.loads(record.read_text())
    written = Path(params["output_dir"], f"ranked_targets_{record['workflow']}.csv")
    pd.testing.assert_frame_equal(table, read(written), check_exact=True)
    assert record["params"]["donor_key"] == "Patient"
    assert [str(one.message) for one in raised] == record["warnings"]


def test_the_call_touches_only_its_input_and_output(strace, unseen, tmp_path):
    path, params = unseen
    # A real file, which showing a warning would be tempted to quote.
    (tmp_path / "harness.py").write_text(HARNESS)
    tracing = [strace, "-f", "-s", "4096", "-e", "trace=%file,%network", "-o", "calls"]
    harness = [sys.executable, "harness.py", path, json.dumps(params)]
    done = subprocess.run([*tracing, *harness], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "GenesiftWarning" in done.stderr, done.stderr

    during = (tmp_path / "calls").read_text().split("/call-begins")[1].split('"/call-ends')[0]
    lines = during.splitlines()[1:]
    assert not [line for line in lines if re.search(r"\b(socket\w*|connect|bind|execve)\(", line)]
    # Resolving the input's path asks whether each folder above it is a link.
    resolving = [f'readlink("{folder}",' for folder in Path(path).parents]
    lines = [line for line in lines if not any(call in line for call in resolving)]
    touched = {name for line in lines for name in re.findall(r'"([^"]*)"', line)} - {""}
    assert path in touched and any(name.endswith(".csv") for name in touched)
    allowed = [path, params["output_dir"], "/proc", "/sys"]
    assert not [name for name in touched if not any(map(Path(name).is_relative_to, allowed))]


def test_ranking_loads_no_evaluator_screen_pair_or_matplotlib(small, params):
    code = f"""
import sys, genesift, genesift.pl
genesift.predict({str(small)!r}, {params})
assert "matplotlib" not in sys.modules
assert [name for name in sys.modules if name.startswith("_genesift.")] == ["_genesift.engine"]
loaded = {{name: module for name, module in sys.modules.items() if "genesift" in name}}
assert not [name for name in loaded if "evaluat" in name]
exported = {{name for module in loaded.values() for name in dir(module)}}
from _genesift import evaluator, signaller
outside = {{name for name in dir(evaluator) + dir(signaller) if not name.startswith("_")}}
assert {{"command", "evaluate", "build_truth", "test_pairs"}} <= outside and not outside & exported
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("workflow", WORKFLOWS)
def test_each_workflow_ranks_as_the_command_does(workflow, small, params, command, tmp_path):
    predict = getattr(genesift.workflows, workflow).predict
    assert list(inspect.signature(predict).parameters) == ["data_path", "params"]
    table = predict(small, {**params, "workflow": "network"})
    command("--data", small, "--workflow", workflow, "--out", "command.csv", params=params)

    written = tmp_path / "out" / f"ranked_targets_{workflow}.csv"
    tables = ["csv", "evidence.csv", "effects.csv", "abundance.csv", "pathways.csv"]
    assert {path.name.split(".", 1)[1] for path in written.parent.iterdir()} == {
        *tables,
        "run.json",
    }
    for ending in tables:
        ours, theirs = written.with_suffix(f".{ending}"), tmp_path / f"command.{ending}"
        assert ours.read_bytes() == theirs.read_bytes()
    pd.testing.assert_frame_equal(table, read(written), check_exact=True)


def test_the_modules_and_the_help_have_the_engines_workflows(command):
    from genesift.workflows.contrast import predict

    assert predict is genesift.workflows.contrast.predict
    assert set(WORKFLOWS) <= set(genesift.workflows.__all__)
    said = command("--help").stdout
    for name, purpose in engine.workflows():
        module = importlib.import_module(f"genesift.workflows.{name}")
        assert module.__doc__ == purpose and re.search(f"{name} +{re.escape(purpose)}", said)
        assert pickle.loads(pickle.dumps(module.predict)) is module.predict
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("genesift.workflows.other")


def test_paths_and_params_come_in_many_types(example, params, tmp_path):
    plain = {**params, "seed": 3, "case_key": ["disease"], "filter": {"cell_type": ["type_1"]}}
    expected = genesift.predict(str(example), plain)
    varied = {
        **params,
        "control_key": np.str_("normal"),
        "case_key": pd.Categorical(["disease"]),
        "celltype_keys": ("cell_type",),
        "covariate_keys": set(),
        "filter": {"cell_type": np.array(["type_1"])},
        "seed": np.int64(3),
        "permutations": np.float32(999),
        "threads": np.array(1),
        "layer": None,
        "output_dir": tmp_path / "é x",
    }
    for path in [example, os.fsencode(example)]:
        pd.testing.assert_frame_equal(genesift.predict(path, varied), expected)
    assert (tmp_path / "é x" / "ranked_targets_contrast.csv").exists()


def test_no_donor_key_differs_from_none(example, params):
    with pytest.warns(genesift.GenesiftWarning, match="(?i)exploratory"):
        genesift.predict(example, {**params, "donor_key": None})
    with warnings.catch_warnings(record=True) as raised:
        genesift.predict(example, params)
    assert not [one for one in raised if "exploratory" in str(one.message).lower()]


@pytest.mark.parametrize(
    ("file", "changes", "kind"),
    [
        ("examples/missing.h5ad", {}, FileNotFoundError),
        ("LICENSE", {}, ValueError),
        ("examples/simulated.h5ad", {"control_key": "Normal"}, ValueError),
        ("examples/simulated.h5ad", {"donr_key": "donor"}, ValueError),
        ("examples/simulated.h5ad", {"output_dir": __file__}, OSError),
    ],
)
def test_bad_input_has_the_commands_message(file, changes, kind, checkout, params, command):
    with pytest.raises(kind) as raised:
        genesift.predict(checkout / file, {**params, **changes})
    done = command("--data", checkout / file, params={**params, **changes}, status=2)
    assert done.stderr == f"error: {raised.value}\n"
    assert not Path(params["output_dir"]).exists()


@pytest.mark.parametrize("value", [np.nan, object(), 1j])
def test_params_that_json_cannot_hold_are_named(value, example, params):
    with pytest.raises(ValueError, match="'case_key' holds"):
        genesift.predict(example, {**params, "case_key": [value]})


def test_other_arguments_point_to_the_right_function(adata, example, params):
    with pytest.raises(TypeError, match="rank_genes"):
        genesift.predict(adata, params)
    with pytest.raises(TypeError, match="predict"):
        genesift.tl.rank_genes(adata.to_df(), params)
    with pytest.raises(ValueError, match="JSON object"):
        genesift.predict(example, "params.json")


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_can_rank_after_its_parent_has(example, params):
    expected = genesift.predict(example, params)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        table = pool.apply_async(genesift.predict, (example, params)).get(timeout=300)
    pd.testing.assert_frame_equal(table, expected)


def test_the_wheel_is_whole(command, checkout):
    assert not Path(genesift.__file__).is_relative_to(checkout / "python")
    assert command("--version").stdout.split() == ["rank", genesift.__version__]
    distribution = importlib.metadata.distribution("genesift")
    assert distribution.version == genesift.__version__
    assert "cp310-abi3" in distribution.read_text("WHEEL")
    assert {"genesift/py.typed", "_genesift/engine.pyi"} <= set(map(str, distribution.files))


def test_the_wheel_credits_its_tables():
    distribution = importlib.metadata.distribution("genesift")
    notice = distribution.read_text("licenses/NOTICE")
    licences = distribution.metadata["License-Expression"].split(" AND ")
    assert set(licences) == {"MIT", *re.findall(r"Licence: +(\S+)", notice)} and len(licences) > 1


@pytest.mark.parametrize(
    ("name", "module"), [("engine", engine), ("evaluator", evaluator), ("signaller", signaller)]
)
def test_the_stubs_declare_what_the_modules_have(name, module):
    stub = ast.parse(Path(engine.__file__).with_name(f"{name}.pyi").read_text())
    declared = {
        node.name: [argument.arg for argument in node.args.args]
        for node in stub.body
        if isinstance(node, ast.FunctionDef)
    }
    functions = inspect.getmembers(module, inspect.isbuiltin)
    assert declared == {name: list(inspect.signature(one).parameters) for name, one in functions}
