"""The shipped table, in which a gene is a row number. See data/README.md."""

import zipfile
from functools import cache
from importlib.resources import files
from itertools import compress, count


@cache
def column(name: str) -> list[str]:
    with (files(__package__) / "data/genes.zip").open("rb") as file, zipfile.ZipFile(file) as archive:
        return archive.read(f"{name}.txt").decode().split("\n")


@cache
def rows(name: str) -> dict[str, int]:
    """Give the row of each id in a column. Human symbols are in upper case."""
    cells = column(name)
    if name in {"symbol", "previous", "alias"}:
        cells = "\n".join(cells).upper().split("\n")
    if name in {"symbol", "mouse_symbol", "ensembl", "entrez", "mouse_entrez"}:  # one id a row
        return dict(compress(zip(cells, count()), cells))
    return {gene: row for row, cell in compress(enumerate(cells), cells) for gene in cell.split()}
