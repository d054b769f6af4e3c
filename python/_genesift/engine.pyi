from typing import Any, TypeAlias, TypedDict, type_check_only

from numpy.typing import NDArray

VERSION: str

# A kind, the values, and a categorical's levels or another column's missing rows.
Column: TypeAlias = tuple[str, NDArray[Any] | list[str], NDArray[Any] | Column]
# The index and the named columns.
Frame: TypeAlias = tuple[list[str], list[tuple[str, Column]]]
# A name, a layout, its arrays, and genes of its own.
Matrix: TypeAlias = tuple[str, str, list[NDArray[Any]], Frame | None]
# A path, or an AnnData's obs, var, matrices and the base of its logarithms.
Data: TypeAlias = str | tuple[Frame, Frame, list[Matrix], float | None]
# The text of a CSV file, and each column's name and kind.
Table: TypeAlias = tuple[str, list[tuple[str, str]]]

@type_check_only
class Drafter:
    def draft(self, group: int, phenotype: str | None) -> str: ...

@type_check_only
class Stored(TypedDict):
    symbols: list[str | None]
    effects: Table
    biology: dict[str, Table]
    shares: Table
    association: list[float | None]
    clusters: list[str]
    cluster_codes: list[int]
    markers: Table
    samples: Table
    level_genes: list[str]
    levels: bytes

def antibody_key(keys: list[str]) -> str | None: ...
def combine(
    rankings: list[str],
    out: str | None,
    cell_types: str | None,
    annotation: str | None,
    force: bool,
) -> tuple[Table, str]: ...
def import_counts(
    paths: list[str],
    out: str,
    samples: str | None,
    min_counts: int | None,
    allow_fractions: bool,
    force: bool,
) -> tuple[str, str]: ...
def inspect(data: Data) -> tuple[str, str, Drafter]: ...
def predict(
    path: str, params: str, workflow: str | None
) -> tuple[list[str], list[float], list[str]]: ...
def predict_each_case(
    path: str, params: str
) -> tuple[list[tuple[str, Table, list[str]]], Table]: ...
def rank_genes(
    data: Data, params: str, networks: dict[str, str], write: bool, report: str | None, store: bool
) -> tuple[Table, str, Stored | None]: ...
def symbol_of(name: str) -> str | None: ...
def terminal_safe(text: str) -> str: ...
def workflows() -> list[tuple[str, str]]: ...
