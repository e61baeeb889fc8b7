"""Tables that say which gene each probe measures."""

import re

import pandas as pd

from ..._errors import ArgumentError, FileError
from ..._vocabulary import NO_GENE
from .._geo._soft import geo_format, read_entities
from .._text._bytes import StrPath
from .._text._cells import column_names, some, warn_of_dates
from .._text._table import Table

# Headers without case or punctuation, best first. Illumina's ILMN_Gene is upper-cased even for mouse.
_HEADERS = {
    "symbol": (
        *("symbol", "genesymbol", "genesymbols", "hgncsymbol", "hugosymbol", "approvedsymbol", "genesym"),
        *("officialsymbol", "mgisymbol", "externalgenename", "preferredname", "ilmngene", "gene", "genename"),
        "featurename",
    ),
    "entrez": (
        *("entrez", "entrezgeneid", "entrezid", "entrezgene", "ncbigeneid", "ncbigeneformerlyentrezgeneid"),
        *("geneid", "locuslinkid", "locuslink", "gene"),
    ),
    "ensembl": ("ensembl", "ensemblgeneid", "ensemblid", "ensemblgene", "genestableid", "geneid", "gene"),
}
_ASSIGNMENT_FIELD = {"symbol": 1, "entrez": 4}
# DUR1,2 of yeast and PIP1;2 of Arabidopsis are single genes.
_SEVERAL = re.compile(r"///|\||[;,](?!\d\b)")
# An Entrez id that was kept as a number: 7157.0, 1e+05, 7,157.
_FORMATTED_NUMBER = re.compile(r"\d+\.0|\d(\.\d+)?[eE]\+\d\d?|\d{1,3}(,\d{3})+")
_PROBE_HEADER = re.compile(r"probe|affy|illumina|agilent|^id(_ref)?$", re.I)


def id_kind(ids: pd.Series | pd.Index) -> str:
    """Tell whether most ids are "entrez", "ensembl" or "symbol"."""
    present = [text for text in map(str, ids.dropna().unique()[:2000]) if text not in NO_GENE]
    for kind, pattern in (("entrez", r"[\d /;|,]+(\.0)?"), ("ensembl", r"ENS[A-Z]*G\d{6}.*")):
        if 2 * sum(re.fullmatch(pattern, text) is not None for text in present) > len(present):
            return kind
    return "symbol"


def clean_genes(cells: pd.Series) -> pd.Series:
    """Write each cell as its distinct genes joined by `///`, or as empty text."""

    def clean(cell: str) -> str:
        if cell.isalnum() or not cell:
            return "" if cell in NO_GENE else cell
        if _FORMATTED_NUMBER.fullmatch(cell):
            return str(round(float(cell.replace(",", ""))))
        genes = (gene.strip() for gene in _SEVERAL.split(cell))
        return "///".join(dict.fromkeys(gene for gene in genes if gene not in NO_GENE))

    return cells.astype(str).where(cells.notna(), "").map(clean).astype(object)


def _from_assignment(cell: str, field: int) -> str:
    records = (record.split("//") for record in str(cell).split("///"))
    return "///".join(record[field] for record in records if len(record) > field)


def probe_genes(annotation: pd.DataFrame, ids: str = "symbol") -> pd.Series | None:
    """Give the genes that a platform table or `.var` lists for each feature.

    Parameters
    ----------
    annotation
        A frame with a column such as `Gene Symbol`, `ENTREZ_GENE_ID` or `gene_assignment`.
    ids
        `"symbol"`, `"entrez"` or `"ensembl"`.

    Returns
    -------
    Text as in :func:`read_platform`, or `None` if no column holds such ids.

    Examples
    --------
    >>> nb.io.probe_genes(pd.DataFrame({"GENE": ["7157"]}, index=["A_23_P26810"]), "entrez").tolist()
    ['7157']
    """
    if ids not in _HEADERS:
        raise ArgumentError(f"ids is {ids!r}. Use one of {some(_HEADERS)}.")
    positions = {re.sub(r"[^a-z]", "", str(name).lower()): i for i, name in reversed(list(enumerate(annotation)))}
    for header in _HEADERS[ids]:
        if header in positions:
            genes = clean_genes(annotation.iloc[:, positions[header]])
            if genes.ne("").any() and id_kind(genes) == ids:
                return genes
    if "geneassignment" in positions and ids in _ASSIGNMENT_FIELD:
        cells = annotation.iloc[:, positions["geneassignment"]]
        return clean_genes(cells.map(lambda cell: _from_assignment(cell, _ASSIGNMENT_FIELD[ids])))
    return None


def annotate(table: pd.DataFrame) -> pd.DataFrame:
    """Index a table of text by its first column, and put `symbol` and `entrez` in front."""
    table = table.set_axis(column_names(map(str, table.columns)), axis="columns")
    rest = table.iloc[:, 1:]
    found = {kind: probe_genes(rest, kind) for kind in _HEADERS}
    if rest.shape[1] == 1 and all(genes is None for genes in found.values()):
        found[id_kind(rest.iloc[:, 0])] = clean_genes(rest.iloc[:, 0])
    for kind, column in found.items():
        if column is None:  # in a table of gene ids, the first column is one too
            found[kind] = probe_genes(table.iloc[:, :1], kind)
    genes = pd.DataFrame({"symbol": "", "entrez": ""}, index=table.index, dtype=object)
    genes = genes.assign(**{kind: column for kind, column in found.items() if column is not None})
    rest = rest.drop(columns=[*genes.columns, "probe"], errors="ignore")
    return pd.concat([genes, rest], axis="columns").set_axis(pd.Index(table.iloc[:, 0].tolist(), name="probe"))


def read_plain_table(path: StrPath) -> pd.DataFrame:
    table = Table(path)
    frame = table.unnumbered_frame()
    if frame.shape[1] < 2:
        raise FileError(f"{path} has one column ({some(frame.columns)}). It needs ids, then their genes.")
    # An id has a digit in it and a header seldom does.
    digits = r"\d" if frame.shape[1] == 2 else r"^(ENS[A-Z]*|[NX][MR]_)\d{5}"
    if re.search(digits, table.header[0]) and not re.fullmatch(r"[VX]1", table.header[0]):
        kinds = [id_kind(cells) for _, cells in frame.iloc[:, 1:].items()]
        rows = [table.header[-frame.shape[1] :], *frame.to_numpy().tolist()]
        return pd.DataFrame(rows, columns=["id", *(kinds if len(kinds) > 1 else ["to"])], dtype=object)
    return frame


def read_geo_platform(path: StrPath) -> tuple[str, pd.DataFrame]:
    """Give the accession and the table of the one platform in a SOFT file."""
    found = {
        entity.name or entity.first("platform"): entity.tables[0]
        for entity in read_entities(path)
        if entity.kind in {"platform", "annotation"} and entity.tables
    }
    if not found:
        raise FileError(f"{path} has no platform table. Download the platform's full table or its .annot file.")
    if len(found) > 1:
        raise FileError(f"{path} holds the platforms {some(found)}. Use the file of one platform.")
    [(accession, table)] = found.items()
    return accession, table.frame()


def read_platform(path: StrPath) -> pd.DataFrame:
    """Read a table that says which gene each probe measures.

    Parameters
    ----------
    path
        A GEO platform table or `.annot` file (Affymetrix 3' and ST, Illumina, Agilent), or a plain table
        with the probes in its first column.

    Returns
    -------
    A frame of text indexed by probe: `symbol`, `entrez`, then the file's own columns. The genes of a
    multi-gene probe are joined by `///`, and a probe without a gene has empty text.

    Examples
    --------
    >>> pd.Series({"1_at": "TP53", "2_at": "HBA1 /// HBA2"}, name="Gene Symbol").to_csv("probes.csv")
    >>> nb.io.read_platform("probes.csv")["symbol"].tolist()
    ['TP53', 'HBA1///HBA2']
    """
    kind = geo_format(path)
    if kind == "matrix":
        raise FileError(f"{path} is a series matrix, which names no genes. Use the platform's (GPL) file.")
    accession, table = read_geo_platform(path) if kind else ("", read_plain_table(path))
    named = [i for i, name in enumerate(table.columns) if _PROBE_HEADER.search(name)]
    if named and any(probe_genes(table.iloc[:, :1], ids) is not None for ids in _HEADERS):
        # BioMart puts the genes first.
        table = table.iloc[:, [named[0], *(i for i in range(table.shape[1]) if i != named[0])]]
    platform = annotate(table)
    platform.attrs["accession"] = accession
    warn_of_dates(platform["symbol"], path)
    return platform
