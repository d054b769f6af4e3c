"""The Gene Ontology's gene sets, from Bioconductor's GO.db and org.Hs.eg.db."""

import sqlite3
from collections import defaultdict
from datetime import datetime

from . import branches
from .hgnc import Record
from .hierarchy import Hierarchy
from .table import Table

NAMESPACES = {"bp": "P", "mf": "F", "cc": "C"}

# ND records that nothing is known. IEP and HEP were inferred from expression
# patterns, which would be circular as support for expression evidence.
EXCLUDED_EVIDENCE = {"ND", "IEP", "HEP"}


def read_hierarchy(ontology: sqlite3.Connection) -> Hierarchy:
    hierarchy = Hierarchy(dict(ontology.execute("SELECT go_id, term FROM go_term")), [], [])
    for namespace in NAMESPACES:
        for child, parent, relation in ontology.execute(
            "SELECT child.go_id, parent.go_id, relationship_type"
            f" FROM go_{namespace}_parents AS edge"
            " JOIN go_term AS child ON child._id = edge._id"
            " JOIN go_term AS parent ON parent._id = edge._parent_id"
            " WHERE parent.go_id != 'all'"
        ):
            contains = relation in ("isa", "part of")
            (hierarchy.containment if contains else hierarchy.regulation).append((child, parent))
    return hierarchy


def table(records: list[Record], ontology: sqlite3.Connection, human: sqlite3.Connection) -> Table:
    row_of_entrez = {record["entrez_id"]: row for row, record in enumerate(records)}
    hierarchy = read_hierarchy(ontology)
    sets = []
    for namespace, letter in NAMESPACES.items():
        direct = defaultdict(set)
        for entrez, term, evidence in human.execute(
            f"SELECT gene_id, go_id, evidence FROM go_{namespace} JOIN genes USING (_id)"
        ):
            if evidence not in EXCLUDED_EVIDENCE and entrez in row_of_entrez:
                direct[term].add(row_of_entrez[entrez])
        members = hierarchy.gene_sets(direct, branches.GO)
        sets += [(letter, term, members[term]) for term in sorted(members)]

    about = dict(human.execute("SELECT name, value FROM metadata"))
    annotated = datetime.strptime(about["GOEGSOURCEDATE"], "%Y-%b%d").date()
    return Table(
        name="Gene Ontology",
        release=f"{about['GOSOURCEDATE']} (annotations {annotated})",
        source="Gene Ontology Consortium, from Bioconductor's GO.db and org.Hs.eg.db",
        licence="CC BY 4.0",
        rows=hierarchy.rows(sets),
    )
