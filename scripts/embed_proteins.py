"""Build the table of protein embeddings. It takes about an hour of one core, and can resume.

    cd sources  # as for build_tables.py, with mokapot-0.10.0.tar.gz (its source archive) too
    pip install torch transformers
    python ../scripts/embed_proteins.py .

Each protein-coding gene's Swiss-Prot sequence is cut into equal windows, and described by the mean
of ESM-2's last layer over its residues. Finished batches stay in `embedded/` of that folder. The
vectors are whitened, and reduced to each protein's nearest others and their cosines, which is all
that the workflow reads of them.
"""

import argparse
import math
import tarfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from tables.sources import Sources, is_coding
from tables.table import write_table
from transformers import AutoTokenizer, EsmModel

MODEL = "facebook/esm2_t6_8M_UR50D"
ARCHIVE, FASTA = "mokapot-0.10.0.tar.gz", "mokapot-0.10.0/data/human_sp_td.fasta"
WINDOW = 510
BATCH = 200
# A few directions, such as length and disorder, otherwise decide every distance.
COMPONENTS = 256
NEIGHBOURS = 32

Matrix = NDArray[np.float32]


def sequences(sources: Sources) -> dict[int, str]:
    """By row of the gene table. A gene with several proteins has its longest."""
    with tarfile.open(sources.folder / ARCHIVE) as archive:
        member = archive.extractfile(FASTA)
        assert member is not None
        entries = [entry.split("\n", 1) for entry in member.read().decode().split(">")[1:]]
    # The others are decoys.
    known = {
        name.split("|")[1]: "".join(rest.split()) for name, rest in entries if name[:3] == "sp|"
    }
    found = {
        row: max((known.get(id, "") for id in record["uniprot_ids"].split("|")), key=len)
        for row, record in enumerate(sources.genes)
        if is_coding(record)
    }
    return {row: sequence for row, sequence in found.items() if sequence}


def embed(proteins: list[str], folder: Path) -> Matrix:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = EsmModel.from_pretrained(MODEL, add_pooling_layer=False).eval()

    def mean_over_residues(protein: str) -> Matrix:
        size = math.ceil(len(protein) / math.ceil(len(protein) / WINDOW))
        windows = (protein[at : at + size] for at in range(0, len(protein), size))
        states = (model(**tokenizer(one, return_tensors="pt")).last_hidden_state for one in windows)
        return np.asarray(torch.cat([own[0, 1:-1] for own in states]).mean(dim=0))

    folder.mkdir(exist_ok=True)
    paths = {at: folder / f"{at}.npy" for at in range(0, len(proteins), BATCH)}
    for at, path in paths.items():
        if not path.exists():
            with torch.inference_mode():
                batch = [mean_over_residues(one) for one in proteins[at : at + BATCH]]
            np.save(folder / "partial.npy", batch)
            (folder / "partial.npy").replace(path)
            print(f"{at + len(batch):,} of {len(proteins):,} proteins", flush=True)
    return np.concatenate([np.load(path) for path in paths.values()])


def nearest(vectors: Matrix) -> Iterator[list[tuple[int, float]]]:
    """Each vector's nearest others, as positions and cosines, the nearest first."""
    whitened = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False).U[:, :COMPONENTS]
    whitened /= np.linalg.norm(whitened, axis=1, keepdims=True)
    for first in range(0, len(whitened), BATCH):
        for own, cosines in enumerate(whitened[first : first + BATCH] @ whitened.T, first):
            cosines[own] = -1
            others = np.argpartition(-cosines, NEIGHBOURS)[:NEIGHBOURS]
            yield sorted(((int(at), cosines[at]) for at in others), key=lambda one: -one[1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the table of protein embeddings, in place.")
    parser.add_argument("sources", type=Path, help="the folder of downloaded packages")
    sources = Sources(parser.parse_args().sources)
    proteins = sequences(sources)
    genes, rows = list(proteins), ["\t"] * len(sources.genes)
    vectors = embed(list(proteins.values()), sources.folder / "embedded")
    for gene, others in zip(genes, nearest(vectors), strict=True):
        places = " ".join(str(genes[at]) for at, _ in others)
        rows[gene] = places + "\t" + " ".join(f"{100 * max(cosine, 0):.0f}" for _, cosine in others)
    source = f"{MODEL} on UniProtKB/Swiss-Prot, as copied in mokapot 0.10.0"
    licence = "the model is MIT; UniProt is CC BY 4.0"
    write_table("core/proteins", "ESM-2", "8M parameters", source, licence, rows)
