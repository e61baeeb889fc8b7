"""Tables that list several kinds of id for each gene."""

import pandas as pd

from .._geo._soft import geo_format
from .._networks._string import is_string_names, read_string_names
from .._text._bytes import StrPath
from .._text._cells import column_names
from ._platform import read_geo_platform, read_plain_table


def read_gene_table(path: StrPath) -> pd.DataFrame:
    """Read a table of gene ids as text, for :func:`nickbio.pp.translate_genes`.

    Parameters
    ----------
    path
        A plain table with a column for each kind of id (from HGNC, BioMart or NCBI, say), a GEO platform
        file, or STRING's aliases or info file.

    Examples
    --------
    >>> pd.DataFrame({"symbol": ["TP53"], "entrez": [7157]}).to_csv("genes.csv", index=False)
    >>> nb.io.read_gene_table("genes.csv")["entrez"].tolist()
    ['7157']
    """
    if is_string_names(path):
        return read_string_names(path).rename_axis("string_protein_id").reset_index()
    table = read_geo_platform(path)[1] if geo_format(path) else read_plain_table(path)
    return table.set_axis(column_names(table.columns), axis="columns").reset_index(drop=True)
