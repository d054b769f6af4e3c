"""Ligand-receptor pairs: those of CellPhoneDB, whose licence allows them to be built in."""

from itertools import product

from .hgnc import row_of_symbol
from .sources import Record, Sources, parse
from .table import CRATES


def partners(record: Record) -> list[list[str]]:
    return [record[f"{side}_genesymbol"].split("_") for side in ("source", "target")]


def write(sources: Sources) -> None:
    records = parse(sources.file("liana/resource/omni_resource.csv"))
    # Some of its pairs are only proteins that were seen to bind, so another resource must agree.
    unheard = ("cellphonedb", "consensus", "mouseconsensus")
    others = (partners(one) for one in records if one["resource"] not in unheard)
    confirmed = {pair for sides in others for pair in product(*sides)}
    symbols = {name: sources.genes[row]["symbol"] for name, row in row_of_symbol(sources).items()}
    rows = set()
    for ligand, receptor in (partners(one) for one in records if one["resource"] == "cellphonedb"):
        # A receptor is sometimes listed with its ligand bound.
        receptor = [name for name in receptor if name not in ligand] or receptor
        if confirmed & set(product(ligand, receptor)) and set(ligand + receptor) <= symbols.keys():
            sides = ("_".join(symbols[name] for name in side) for side in (ligand, receptor))
            rows.add("\t".join(sides))
    about = "# CellPhoneDB (MIT licence), as in the resource table of LIANA 1.10.0"
    path = CRATES / "signalling/data/pairs.tsv"
    path.write_text("\n".join([about, "ligand\treceptor", *sorted(rows), ""]))
    print(f"{path}: {len(rows):,} rows")
