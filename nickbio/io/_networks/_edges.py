"""Tables with an edge a row, as people and programs export them."""

import re
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..._errors import FileError
from ..._vocabulary import NO_GENE
from .._text._cells import is_number, number_style, some, to_number, warn_of_dates, words
from .._text._headers import header_key
from .._text._table import Table, is_row_numbering
from ._request import Request

_END_WORDS = {
    *("gene", "genea", "geneb", "protein", "node", "source", "target", "from", "to", "interactor", "symbol"),
    *("id", "name", "tf", "regulator", "partner", "bait", "prey", "src", "dst", "v", "u"),
    *("entity", "participant"),
}
_SCORE_HEADERS = ("weight", "combinedscore", "score", "stringdbscore", "confidence", "miscore", "mor")
_SIGN_HEADERS = {"sign", "effect", "direction", "mode"}
_RELATION = re.compile(r"p[pd]|interacts.with|[+-]1?|1|->|-\||(activat|inhibit|repress|stimulat)(es|s|ion)", re.I)
_CYTOSCAPE_EDGE = r"^(.+?)\s\([^()]*\)\s(.+)$"
_STRING_API = ["stringId_A", "stringId_B", "preferredName_A", "preferredName_B", "ncbiTaxonId", "score"]
# How the headers of an edge's two ends differ.
_SIDES = (("source", "target"), ("from", "to"), ("tf", "target"), ("regulator", "target"), ("a", "b"), ("1", "2"))


def _paired_headers(headers: list[str]) -> Iterator[tuple[str, list[int]]]:
    """Give the columns whose headers differ only in the side that they name, with what the headers share."""
    keys = list(map(header_key, headers))
    for first, second in _SIDES:
        for i, key in enumerate(keys):
            for stem, twin in (
                (key.removeprefix(first), second + key.removeprefix(first)),
                (key.removesuffix(first), key.removesuffix(first) + second),
            ):
                if stem != key and twin in keys:
                    yield stem, [i, keys.index(twin)]


def _symbol_ends(headers: list[str]) -> list[int] | None:
    """Find the gene symbols in an export that also has protein ids, as OmniPath's and STRING's do."""
    pairs = _paired_headers(headers)
    return next((ends for stem, ends in pairs if re.search("symbol|genename|preferredname", stem)), None)


def _ends(frame: pd.DataFrame) -> list[int]:
    headers = list(frame.columns)
    if len(headers) == 2:
        return [0, 1]
    named = (
        ends
        for stem, ends in _paired_headers(headers)
        if header_key(headers[ends[0]]) in {"source", "from", "tf"} or (ends[0] == 0 and stem in _END_WORDS | {""})
    )
    if ends := _symbol_ends(headers) or next(named, None):
        return ends
    if (score := _score_column(frame, [0, 1])) in {0, 1}:
        return [i for i in range(3) if i != score]
    top = frame.head(200).to_numpy().T.tolist()
    if ["".join(cells).isdecimal() for cells in top[:4]] == [False, True, False, True] and not any(headers):
        return [1, 3]  # each end as a name and an Entrez id, as in HIPPIE
    in_words = re.fullmatch("[a-z _-]+", "".join(top[1])) and all(
        re.search("[A-Z]{2}", "".join(top[i])) for i in (0, 2)
    )
    return [0, 2] if in_words or (len(frame) and all(map(_RELATION.fullmatch, frame.iloc[:, 1].unique()))) else [0, 1]


def _cytoscape_ends(frame: pd.DataFrame) -> pd.DataFrame | None:
    for i, header in enumerate(frame.columns):
        if header_key(header) in {"name", "sharedname"}:
            ends = frame.iloc[:, i].str.extract(_CYTOSCAPE_EDGE)
            if ends[0].notna().mean() > 0.5:
                return ends.fillna("")
    return None


def _split_complexes(edges: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """Give each member of an OmniPath complex, written A_B, the complex's edges."""
    frame = frame.rename(columns=header_key)
    for end, header in (("gene_a", "source"), ("gene_b", "target")):
        if list(frame.columns).count(header) == 1 and (is_complex := frame[header].str.startswith("COMPLEX:")).any():
            members = edges[end].str.removeprefix("COMPLEX:").str.split("_")
            edges = edges.assign(**{end: members.where(is_complex[edges.index].to_numpy(), edges[end])}).explode(end)
    return edges


def _has_header(first: list[str], body: pd.DataFrame) -> bool:
    if not first[0] or first[0].startswith("#") or any(cell.lower() in _SCORE_HEADERS for cell in first[2:]):
        return True
    if _symbol_ends(first) or header_key(first[0]) in {"entitya", "participanta", "suid"}:
        return True
    named = [bool(_END_WORDS & set(words(cell))) for cell in first[:2]]
    if body.empty:
        return all(named)
    if body.iloc[:, :2].isin(first[:2]).any(axis=None):
        return False
    below = body.head(20).to_numpy().T.tolist()
    for top, cells in zip(first, below, strict=True):
        if not is_number(top) and any(cells) and all(map(is_number, cells)):
            return True
    if len(first[0]) > 2 and any(cell[:-1] == first[0][:-1] for cell in below[0]):
        return False  # genes that are themselves called gene1, gene2, ...
    unlike_genes = first[:2] == ["0", "1"] or "".join(first[:2]).islower()
    return all(named) or (named[0] and not first[0].isupper()) or (unlike_genes and "".join(below[0]).isupper())


def _score_column(frame: pd.DataFrame, ends: list[int]) -> int | None:
    def holds_numbers(column: int) -> bool:
        cells = [cell for cell in frame.iloc[:200, column] if cell not in {"", "-"}]
        return 2 * sum(map(is_number, cells)) > len(cells)

    headers = [re.sub(r"[^a-z]", "", name.lower()) for name in frame.columns]
    for header in _SCORE_HEADERS:
        # DoRothEA's confidence is a letter.
        if header in headers and (header != "confidence" or holds_numbers(headers.index(header))):
            return headers.index(header)
    others = [i for i in range(frame.shape[1]) if i not in ends]
    return others[0] if len(others) == 1 and holds_numbers(others[0]) else None


def _scores(cells: pd.Series, table: Table) -> np.ndarray:
    distinct = cells.unique()
    style = number_style(distinct, table.separator)
    numbers = {cell: to_number(cell, style) for cell in distinct}
    for cell, number in numbers.items():
        if number is None or np.isinf(number):
            raise FileError(
                f"{table.path}, line {cells.index[cells == cell][0]}: the edge weight {cell[:40]!r} is "
                "not a finite number. Correct it, or delete the column."
            )
    scores = cells.map(numbers).to_numpy(dtype=float)
    # An edge whose sign is unknown is still an edge.
    return np.where(scores == 0, 1, scores) if header_key(str(cells.name)) in _SIGN_HEADERS else scores


def _named_columns(table: Table) -> pd.DataFrame:
    """Give the rows of edges, without row names, under the file's header or else an empty one."""
    frame, header = table.frame(), table.header
    if len(frame) > 1 and header[1:] == frame.iloc[:, 0].tolist() and all(map(is_number, frame.iloc[0, 1:])):
        raise FileError(
            f"{table.path} is an adjacency matrix. Save it as a list of edges, or use `Network.from_adjacency`."
        )
    is_string_api = len(header) > 5 and all(cell.startswith(f"{header[4]}.") for cell in header[:2])
    if is_string_api or not (_cytoscape_ends(frame.head(20)) is not None or _has_header(header, frame)):
        rows, lines = [header, *frame.to_numpy().tolist()], [table.header_line, *frame.index]
        names = _STRING_API if is_string_api else []
        return pd.DataFrame(rows, index=lines, columns=names + [""] * (len(header) - len(names)), dtype=object)
    has_row_names = (
        len(header) > 2
        and (not header[0] and header[1] and header[2])
        and (is_row_numbering("", frame.iloc[:, 0].tolist()) or "weight" not in header[2].lower())
    )
    return frame.iloc[:, 1:] if has_row_names else frame


def read_edge_list(request: Request) -> pd.DataFrame:
    path, table = request.path, request.table
    if len(table.header) < 2:
        raise FileError(f"{path} has one column ({some(table.header)}). An edge list needs two genes a row.")
    frame = _named_columns(table)
    ends: list[int] = []
    if (edges := _cytoscape_ends(frame)) is None:
        ends = _ends(frame)
        edges = frame.iloc[:, ends]
    edges = edges.set_axis(["gene_a", "gene_b"], axis="columns")
    if any(edges[end].head(50).str.fullmatch(r"-?\d+\.\d*[1-9]\d*").mean() > 0.5 for end in edges) or (
        len(edges) and any(header_key(frame.columns[end]) in _SCORE_HEADERS for end in ends)
    ):
        raise FileError(
            f"{path} has numbers where an edge list has genes ({some(edges.iloc[0])}). "
            "Put the two columns of genes first."
        )
    if (column := _score_column(frame, ends)) is not None:
        edges = edges.assign(score=_scores(frame.iloc[:, column], table))
    incomplete = edges["gene_a"].isin(NO_GENE) | edges["gene_b"].isin(NO_GENE)
    if incomplete.any():
        warnings.warn(
            f"{path}: left out {incomplete.sum()} rows that lack a gene (lines {some(edges.index[incomplete])}).",
            stacklevel=3,
        )
    warn_of_dates(pd.unique(edges[["gene_a", "gene_b"]].to_numpy().ravel()), path)
    return _split_complexes(edges[~incomplete], frame)
