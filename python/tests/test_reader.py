"""The engine reads what Python's anndata wrote, in every container, filter and type."""

import functools
import json
import shutil
import subprocess

import anndata
import h5py
import hdf5plugin
import numcodecs
import numpy as np
import pandas as pd
import pytest
import zarr
from scipy import sparse
from zarr.codecs import BytesCodec, Crc32cCodec, ShardingCodec, TransposeCodec, ZstdCodec

import genesift
from genesift import inspect

pytestmark = pytest.mark.filterwarnings("ignore")
CELLS, GENES = 300, 170
COUNTS = np.random.default_rng(0).poisson(np.geomspace(0.02, 9, GENES), (CELLS, GENES))

FILTERS = {
    "none": {},
    "gzip": {"compression": "gzip"},
    "lzf": {"compression": "lzf"},
    "shuffle-gzip": {"compression": "gzip", "shuffle": True},
    "shuffle-lzf": {"compression": "lzf", "shuffle": True},
    "fletcher32": {"compression": "gzip", "shuffle": True, "fletcher32": True},
    "szip": {"compression": "szip"},
    "scale-offset": {"scaleoffset": 0},
    "zstd": hdf5plugin.Zstd(),
    "lz4": hdf5plugin.LZ4(),
    "bitshuffle": hdf5plugin.Bitshuffle(),
    "blosc2": hdf5plugin.Blosc2(),
    "blosc-bitshuffle": hdf5plugin.Blosc(shuffle=hdf5plugin.Blosc.BITSHUFFLE),
    **{f"blosc-{c}": hdf5plugin.Blosc(c) for c in ["blosclz", "lz4", "snappy", "zlib", "zstd"]},
}
CODECS = {
    "2-none": {"compressors": None},
    "2-blosc": {"compressors": numcodecs.Blosc("zstd", shuffle=2), "order": "F"},
    "2-gzip": {
        "compressors": numcodecs.GZip(),
        "chunk_key_encoding": {"name": "v2", "separator": "/"},
    },
    "2-zlib": {"compressors": numcodecs.Zlib(), "filters": [numcodecs.Shuffle(4)]},
    "2-zstd": {"compressors": numcodecs.Zstd()},
    "2-checksum-first": {"compressors": numcodecs.CRC32C(location="start")},
    "3-blosc": {"compressors": zarr.codecs.BloscCodec()},
    "3-gzip": {"compressors": [zarr.codecs.GzipCodec(), zarr.codecs.Crc32cCodec()]},
    "3-big-endian": {"serializer": zarr.codecs.BytesCodec(endian="big")},
    "3-transposed": {},
    "3-sharded": {},
}


@pytest.fixture(autouse=True)
def nullable_strings():
    with anndata.settings.override(allow_write_nullable_strings=True):
        yield


def cohort():
    def repeat(*values):
        return list(values) * (CELLS // len(values))

    obs = pd.DataFrame(
        {
            "disease": pd.Categorical(repeat("é", "nan", None), ["unused", "nan", "é"]),
            "dose": pd.Categorical(repeat(0.5, 2.0)),
            "treated": repeat(True, False, False),
            "smoker": pd.array(repeat(True, None), "boolean"),
            "visit": pd.array(repeat(1, 2, None), "Int64"),
            "site": pd.array(repeat("a", "b", None), "string"),
        },
        index=repeat("same", "names"),
    )
    layers = {"csc": sparse.csc_matrix(COUNTS), "dense": COUNTS.astype("f4")}
    return anndata.AnnData(sparse.csr_matrix(COUNTS, dtype="f4"), obs, layers=layers)


def check(path):
    seen = inspect(path)
    assert (seen["cells"], seen["genes"]) == (CELLS, GENES)
    assert len(seen["matrices"]) == 3
    for matrix in seen["matrices"].values():
        assert (matrix["sum"], matrix["nonzero"]) == (
            COUNTS.sum(),
            np.count_nonzero(COUNTS),
        )
        assert matrix["scale"] == "counts"
    assert seen["obs"]["disease"]["levels"] == {"unused": 0, "nan": 100, "é": 100}
    assert seen["obs"]["dose"]["levels"] == {"0.5": 150, "2": 150}
    missing = {name: column["missing"] for name, column in seen["obs"].items()}
    assert missing == {
        "disease": 100,
        "dose": 0,
        "treated": 0,
        "smoker": 150,
        "visit": 100,
        "site": 100,
    }


def matrix_arrays():
    parts = ["data", "indices", "indptr"]
    return [f"{m}/{part}" for m in ["X", "layers/csc"] for part in parts] + ["layers/dense"]


def rewrite(path, names, write):
    """Writes the cohort, then replaces the named arrays through `write(file, name, values)`."""
    cohort().write_h5ad(path)
    with h5py.File(path, "r+") as file:
        for name in names:
            values = file[name][...]
            del file[name]
            write(file, name, values)
    return path


@pytest.mark.parametrize("name", FILTERS)
def test_hdf5_filters(tmp_path, name):
    def write(file, key, values):
        chunks = tuple(length // 3 + 1 for length in values.shape)
        file.create_dataset(key, data=values, chunks=chunks, **FILTERS[name])

    check(rewrite(tmp_path / "x.h5ad", [*matrix_arrays(), "obs/disease/codes"], write))


@pytest.mark.parametrize("compression", ["gzip", "lzf", hdf5plugin.Zstd.filter_id])
@pytest.mark.parametrize("libver", ["earliest", "latest"])
def test_everything_compressed(tmp_path, compression, libver):
    with h5py.File(tmp_path / "x.h5ad", "w", libver=libver, userblock_size=1024) as file:
        anndata.io.write_elem(file, "/", cohort(), dataset_kwargs={"compression": compression})
    check(tmp_path / "x.h5ad")


@pytest.mark.parametrize("compression", [None, "gzip"])
@pytest.mark.parametrize(
    ("values", "offsets"),
    [
        ("u1", "u2"),
        ("i2", "u4"),
        ("u8", "u8"),
        ("f2", "i8"),
        (">f4", ">i4"),
        (">f8", ">u8"),
    ],
)
def test_number_types(tmp_path, values, offsets, compression):
    def write(file, name, array):
        dtype = offsets if "/ind" in name else values
        file.create_dataset(name, data=array.astype(dtype), compression=compression)

    check(rewrite(tmp_path / "x.h5ad", matrix_arrays(), write))


def test_unwritten_chunks_and_skipped_filters(tmp_path):
    def write(file, name, values):
        layout = {"chunks": (100, GENES), "compression": "gzip", "fillvalue": 7}
        array = file.create_dataset(name, values.shape, values.dtype, **layout)
        array[:100] = values[:100]
        array.id.write_direct_chunk((100, 0), values[100:200].tobytes(), filter_mask=1)

    seen = inspect(rewrite(tmp_path / "x.h5ad", ["layers/dense"], write))
    assert seen["matrices"]["dense"]["sum"] == COUNTS[:200].sum() + 7 * 100 * GENES


def test_unsupported_filter_is_named(tmp_path):
    def write(file, name, values):
        file.create_dataset(name, data=values, **hdf5plugin.BZip2())

    path = rewrite(tmp_path / "x.h5ad", ["X/data"], write)
    done = subprocess.run(["rank", "inspect", path], check=False, capture_output=True, text=True)
    assert "bzip2" in done.stdout + done.stderr


def test_untidy_entries(tmp_path):
    data, rng = cohort(), np.random.default_rng(1)
    genes = rng.permuted(np.tile(np.arange(2 * GENES), (CELLS, 1)), axis=1)
    halves = np.take_along_axis(np.hstack([COUNTS // 2, COUNTS - COUNTS // 2]), genes, axis=1)
    offsets = np.arange(CELLS + 1) * 2 * GENES
    data.X = sparse.csr_matrix((halves.ravel(), genes.ravel() % GENES, offsets), COUNTS.shape)
    data.write_h5ad(tmp_path / "x.h5ad")
    check(tmp_path / "x.h5ad")


def test_slashes_in_names(tmp_path):
    cohort().write_h5ad(tmp_path / "x.h5ad")
    with h5py.File(tmp_path / "x.h5ad", "r+") as file:
        file.move("layers/csc", "layers/counts/raw")
        file.move("obs/disease", "obs/case/control")
        file["obs"].attrs["column-order"] = ["case/control"]
    seen = inspect(tmp_path / "x.h5ad")
    assert seen["matrices"]["counts/raw"]["sum"] == COUNTS.sum()
    assert seen["obs"]["case/control"]["missing"] == 100


@pytest.fixture(scope="module")
def write_zarr(tmp_path_factory):
    """Writes the cohort, or else a file's data. zarr is slow, so each is made once and copied."""

    @functools.cache
    def made(version, file):
        path, data = tmp_path_factory.mktemp("zarr"), anndata.read_h5ad(file) if file else cohort()
        if file:
            data.layers["dense"] = data.X.toarray()
        anndata.io.write_elem(zarr.open_group(path, mode="w", zarr_format=version), "/", data)
        return path

    def write(path, version, file=None):
        return zarr.open_group(shutil.copytree(made(version, file), path))

    return write


@pytest.mark.parametrize("version", [2, 3])
def test_zarr_folders_and_archives(tmp_path, write_zarr, version):
    write_zarr(tmp_path / "x.zarr", version)
    check(tmp_path / "x.zarr")
    check(shutil.make_archive(tmp_path / "inside", "zip", tmp_path / "x.zarr"))
    check(shutil.make_archive(tmp_path / "outside", "zip", tmp_path, "x.zarr"))


@pytest.mark.parametrize("name", CODECS)
def test_zarr_codecs(tmp_path, write_zarr, name):
    group = write_zarr(tmp_path / "x.zarr", int(name[0]))
    for key in matrix_arrays():
        values = group[key][...]
        options = {
            "chunks": tuple(length // 4 + 1 for length in values.shape),
            **CODECS[name],
        }
        if name == "3-sharded":
            options["shards"] = tuple(3 * length for length in options["chunks"])
        if name == "3-transposed":
            options["filters"] = [zarr.codecs.TransposeCodec(order=range(values.ndim)[::-1])]
        group.create_array(key, data=values, overwrite=True, **options)
    check(tmp_path / "x.zarr")
    check(shutil.make_archive(tmp_path / "x", "zip", tmp_path / "x.zarr"))


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("dtype", ["U9", "S9"])
def test_zarr_fixed_length_text(tmp_path, write_zarr, version, dtype):
    group = write_zarr(tmp_path / "x.zarr", version)
    levels = np.array(["unused", "nan", "é" if dtype == "U9" else "é".encode()], dtype)
    group.create_array("obs/disease/categories", data=levels, chunks=(2,), overwrite=True)
    check(tmp_path / "x.zarr")


def shards(inner, **options):
    return ShardingCodec(chunk_shape=inner, **options)


def doubled(shape):
    return tuple(2 * length for length in shape)


SHARDINGS = {
    "big-endian-index": lambda inner: [
        shards(inner, index_codecs=[BytesCodec(endian="big"), Crc32cCodec()])
    ],
    "index-first": lambda inner: [shards(inner, index_location="start")],
    "nested": lambda inner: [shards(doubled(inner), codecs=[shards(inner)])],
    "compressed-whole": lambda inner: [shards(inner), ZstdCodec()],
    "nested-compressed": lambda inner: [
        shards(doubled(inner), codecs=[shards(inner), ZstdCodec()]),
        Crc32cCodec(),
    ],
    "transposed-first": lambda inner: [
        TransposeCodec(order=range(len(inner))[::-1]),
        shards(inner),
    ],
}


def sum_and_ranking(path, layer):
    """A ranking depends on where each value lies, which a sum does not."""
    params = {"disease_key": "disease", "control_key": "normal", "layer": layer}
    table = genesift.tl.rank_genes(path, params, annotation="none", workflow="contrast")
    return inspect(path)["matrices"][layer]["sum"], list(table.gene), list(table.score)


@pytest.fixture(scope="module")
def plain(small):
    return sum_and_ranking(small, "X")


@pytest.mark.parametrize("name", SHARDINGS)
def test_zarr_shards(tmp_path, write_zarr, small, plain, name):
    group = write_zarr(tmp_path / "x.zarr", 3, small)
    for key, inner, outer in [
        ("X/data", (9000,), (36000,)),
        ("layers/dense", (128, 64), (512, 256)),
    ]:
        values = group[key][...]
        layout = {"chunk_shape": outer, "codecs": SHARDINGS[name](inner), "dtype": values.dtype}
        zarr.create(values.shape, store=group.store, path=key, overwrite=True, **layout)[:] = values
    for layer in ["X", "dense"]:
        assert sum_and_ranking(tmp_path / "x.zarr", layer) == plain


@pytest.mark.parametrize(("dtype", "bits"), [("f2", "0x4000"), ("f4", "0x40000000")])
def test_zarr_fill_value_in_hexadecimal(tmp_path, write_zarr, dtype, bits):
    group = write_zarr(tmp_path / "x.zarr", 3)
    values = COUNTS.astype(dtype)
    group.create_array("layers/dense", data=values, chunks=(30, 1 + GENES // 2), overwrite=True)
    folder = tmp_path / "x.zarr" / "layers" / "dense"
    shutil.rmtree(folder / "c" / "7")
    metadata = json.loads((folder / "zarr.json").read_text())
    (folder / "zarr.json").write_text(json.dumps({**metadata, "fill_value": bits}))
    expected = COUNTS.sum() - COUNTS[210:240].sum() + 2 * 30 * GENES
    assert inspect(tmp_path / "x.zarr")["matrices"]["dense"]["sum"] == expected


def test_zarr_omits_a_chunk_of_stored_zeros(tmp_path, small, command, params):
    adata = anndata.read_h5ad(small)
    adata.X.data[1000:2000] = 0
    group = zarr.open_group(tmp_path / "x.zarr", mode="w", zarr_format=3)
    anndata.io.write_elem(group, "/", adata)
    group.create_array("X/data", data=adata.X.data, chunks=(1000,), overwrite=True)
    assert not (tmp_path / "x.zarr" / "X" / "data" / "c" / "1").exists()
    seen = inspect(tmp_path / "x.zarr")
    assert seen["matrices"]["X"]["sum"] == adata.X.sum(dtype="f8")
    for said in [str(seen["warnings"]), command("--data", "x.zarr", params=params).stderr]:
        assert f"no chunk for 1000 of the {adata.X.nnz} entries" in said


def write_indexed(parent, key, members, names_in_attribute, rows=None):
    """A mapping or, with `rows`, a table, in the layout of anndata 0.14."""
    group = parent.create_group(key)
    encoding, version, prefix, array, attribute = (
        ("dict", "0.2.0", "item", "keys", "dict:keys")
        if rows is None
        else ("dataframe", "0.3.0", "column", "columns", "df:columns")
    )
    group.attrs.update({"encoding-type": encoding, "encoding-version": version})
    if rows is not None:
        group.attrs["df:shape"] = [rows, len(members)]
    if names_in_attribute:
        group.attrs[attribute] = list(members)
    else:
        anndata.io.write_elem(group, array, np.array(list(members), dtype=object))
    for number, value in enumerate(members.values()):
        if isinstance(value, dict):
            write_indexed(group, f"{prefix}_{number}", value, names_in_attribute)
        else:
            anndata.io.write_elem(group, f"{prefix}_{number}", value)
    return group


def open_container(path):
    return h5py.File(path, "w") if path.suffix == ".h5ad" else zarr.open_group(path, mode="w")


@pytest.mark.parametrize("names_in_attribute", [False, True])
@pytest.mark.parametrize("name", ["x.h5ad", "x.zarr"])
def test_the_indexed_layout(tmp_path, name, names_in_attribute):
    data, root = cohort(), open_container(tmp_path / name)
    anndata.io.write_elem(root, "X", data.X)
    obs = {key: column.values for key, column in data.obs.items()}
    obs = {"disease": obs.pop("disease"), "": data.obs_names.to_numpy(object), **obs}
    write_indexed(root, "obs", obs, names_in_attribute, CELLS).attrs["df:index"] = 1
    write_indexed(root, "var", {}, names_in_attribute, GENES)
    layers = {"counts/raw": data.layers["csc"], "item_0": data.layers["dense"]}
    write_indexed(root, "layers", layers, names_in_attribute)
    del root
    check(tmp_path / name)
    assert list(inspect(tmp_path / name)["matrices"]) == ["X", "counts/raw", "item_0"]


@pytest.mark.parametrize("name", ["x.h5ad", "x.zarr"])
def test_the_indexed_layout_keeps_gene_names_and_the_base(tmp_path, small, plain, name):
    adata, root = anndata.read_h5ad(small), open_container(tmp_path / name)
    logged = adata.X.log1p() / np.log(3)
    anndata.io.write_elem(root, "X", logged)
    for key, table in [("obs", adata.obs), ("var", adata.var)]:
        members = {"": table.index.to_numpy(object), **{k: v.values for k, v in table.items()}}
        write_indexed(root, key, members, False, len(table)).attrs["df:index"] = 0
    write_indexed(root, "layers", {}, False)
    write_indexed(root, "uns", {"other": 1, "log1p": {"base": 3}}, False)
    del root
    assert list(inspect(tmp_path / name)["matrices"]) == ["X"]
    assert sum_and_ranking(tmp_path / name, "X")[1:] == plain[1:]


def test_a_table_encoding_of_the_future_is_not_called_damaged(tmp_path, command):
    cohort().write_h5ad(tmp_path / "x.h5ad")
    with h5py.File(tmp_path / "x.h5ad", "r+") as file:
        file.move("obs/_index", "obs/rows")
        del file["obs"].attrs["_index"]
        file["obs"].attrs["encoding-version"] = "0.9.0"
    assert "version 0.9.0 of the table encoding" in command("inspect", "x.h5ad", status=2).stderr
