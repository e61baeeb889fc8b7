"""A model made elsewhere, from wherever it is kept."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from anndata import AnnData

from ... import get
from ..._errors import SignatureError
from ..._lineage import LINEAGE, read_lineage
from ..._params import Params
from ..._vocabulary import NO_GENE
from ...models._signature._signature import Signature
from .._text._bytes import StrPath
from .._text._cells import NumberStyle, joined_words, some, to_number
from .._text._table import Table, table_text

_DIRECTIONS = {
    **dict.fromkeys(["up", "upregulated", "+", "pos", "positive", "high", "higher", "increased", "↑"], 1.0),
    **dict.fromkeys(["down", "dn", "downregulated", "-", "−", "–", "neg", "negative", "low", "lower"], -1.0),
    **dict.fromkeys(["decreased", "↓"], -1.0),
}
# Each in order of preference, as the words of a header joined up.
_GENE_COLUMNS = ("gene", "genes", "genesymbol", "symbol", "hgncsymbol", "genename", "geneid", "id", "")
_WEIGHT_COLUMNS = ("weight", "weights", "coefficient", "coef", "beta", "logfc", "log2fc", "log2foldchange")
_DIRECTION_COLUMNS = ("direction", "directions", "sign", "regulation")
_SIGNATURE_COLUMNS = re.compile(
    r"(gene)?(signature|sig|model|classifier|predictor|(risk)?score|set|list|panel|study)s?(name|id|no|number)?"
)
_FORM = "A published signature is a table with the columns `gene` and `weight`, or `gene` and `direction` (up, down)."


@dataclass(frozen=True, eq=False)
class Outside:
    """A signature, and what came with it."""

    name: str
    signature: Signature
    published: bool = False
    """It is a bare list. Its signature scores z-scores, and knows no classes or platform."""
    training: AnnData | Path | None = None
    """The analysed data or its `data.h5ad`, whose expression shows which patients it was trained on."""
    analysis_key: str = "analyze"
    z_scores_only: bool = False
    """Its weights are known to be for z-scores."""
    part: tuple[tuple[str, str], ...] = ()
    """The columns and values that mark its rows, in a table of several signatures."""

    @property
    def label(self) -> str:
        return ", ".join(level for _, level in self.part)


def _directions(cells: pd.Series) -> pd.Series:
    return cells.map(lambda cell: _DIRECTIONS.get(joined_words(cell) or cell, np.nan)).astype(float)


def _weights(cells: pd.Series, genes: pd.Series, name: str, style: NumberStyle) -> pd.Series:
    if (directions := _directions(cells)).notna().all():
        return directions
    numbers = cells.map(lambda cell: to_number(cell, style)).astype(float)
    read = directions if directions.notna().sum() > numbers.notna().sum() else numbers
    if (bad := ~np.isfinite(read)).any():
        raise SignatureError(
            f"In {name}, {bad.sum():,} of {len(cells):,} weights are not numbers, such as "
            f"{cells[bad].iloc[0][:40]!r} for {genes[bad].iloc[0]!r}. Give every gene a number, or every gene a "
            "direction (up, down)."
        )
    return numbers


def _signature_labels(text: pd.DataFrame, headers: list[str], gene: int, value: int) -> pd.Series | None:
    """The column that tells several signatures apart: by its header, or since genes recur only across its values.

    A column that describes genes has one value for each gene, and so explains no repeat.
    """
    probes = [k for k, header in enumerate(headers) if "probe" in header or "transcript" in header]
    features = pd.DataFrame(text.iloc[:, [gene, *probes]].to_numpy())
    named = ~features[0].isin(NO_GENE)
    n_repeats = (features.duplicated() & named).sum()
    for k, header in enumerate(headers):
        if k in (gene, value, *probes):
            continue
        # A spreadsheet names a block of rows in the first of them only.
        labels = text.iloc[:, k].mask(text.iloc[:, k] == "").ffill().fillna("unnamed")
        if not 1 < labels.nunique() < len(labels) or labels.str.fullmatch(r"[-+]?\d*[.,]\d+([eE].*)?").any():
            continue
        if _SIGNATURE_COLUMNS.fullmatch(header):
            return labels
        n_left = (features.assign(label=labels.to_numpy()).duplicated() & named).sum()
        are_groups = labels.value_counts().median() >= 2 and _directions(labels).isna().any()
        if are_groups and (header in ("class", "subtype") or n_left < 0.2 * n_repeats):
            return labels
    return None


def _published(text: pd.DataFrame, name: str, style: NumberStyle) -> list[Outside]:
    headers = [joined_words(header) for header in text.columns]
    gene, weight, direction = (
        next((headers.index(header) for header in known if header in headers), None)
        for known in (_GENE_COLUMNS, _WEIGHT_COLUMNS, _DIRECTION_COLUMNS)
    )
    value = direction if weight is None else weight
    if gene is None and len(headers) == 2 and value is not None:
        gene = 1 - value
    if gene is None or value is None:
        raise SignatureError(f"{name} has the columns {some(text.columns)}. {_FORM}")
    fingerprints, outcome = read_lineage([text.attrs.get(LINEAGE, ""), *text.to_numpy().ravel()])
    if len(classes := outcome.get("classes", [])) > 2:
        raise SignatureError(
            f"{name} has weights for several classes ({some(classes)}). Give its signature.json instead."
        )
    if headers.count(headers[value]) > 1:
        raise SignatureError(
            f"{name} has several columns {text.columns[value]!r}. Put the signatures one below the other, with their "
            "names in a column `signature`."
        )
    if (labels := _signature_labels(text, headers, gene, value)) is not None:
        return [
            replace(one, part=((str(labels.name), str(level)), *one.part))
            for level, rows in text.groupby(labels.to_numpy(), sort=False)
            for one in _published(rows, f"{name} ({level})", style)
        ]
    if has_effects := {"weight", "effect"} <= set(headers) and bool({"samesign", "selected"} & set(headers)):
        value = headers.index("effect")  # the weights of genes.csv are not for z-scores, and its effects are
    # A sum or a regression's intercept is no gene whose weight could be lost.
    others = text.iloc[:, gene].str.strip("()").str.lower().isin(["total", "sum", "intercept"])
    text = text[~(text.iloc[:, gene].isin(NO_GENE) | others)]
    genes = text.iloc[:, gene]
    weights = _weights(text.iloc[:, value], genes, name, style)
    if direction not in (None, value) and (weights >= 0).all():
        weights *= np.sign(_weights(text.iloc[:, direction], genes, name, style))
    # A gene stands several times where the study had several probes for it.
    weights = weights.groupby(genes, sort=False).sum()
    if not weights.any():
        raise SignatureError(f"{name} gives no gene a weight. {_FORM}")
    signature = Signature(
        kind="continuous",
        genes=weights.index.tolist(),
        weights=weights.to_numpy()[None],
        intercept=np.zeros(1),
        center=np.zeros(len(weights)),
        spread=np.ones(len(weights)),
        fingerprints=fingerprints,
        provenance=cast(Params, outcome),
    )
    return [Outside(name, signature, published=True, z_scores_only=has_effects)]


def _from_frame(frame: pd.DataFrame, name: str) -> list[Outside]:
    if not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.rename_axis("").reset_index(allow_duplicates=True)
    # R keeps whole numbers, such as Entrez ids, as decimals.
    text = frame.astype(object).where(frame.notna(), "").map(lambda cell: str(cell).strip().removesuffix(".0"))
    text.attrs = frame.attrs
    return _published(text.rename(columns=str), name, "point")


def _from_file(path: Path) -> list[Outside]:
    text = table_text(path)
    if text.lstrip().startswith("{") or path.suffix.lower() == ".json":
        return [Outside(str(path), Signature.from_json(text, name=str(path)))]
    if text.strip() and not any(mark in text.strip() for mark in "\t,;| "):
        raise SignatureError(f"{path} has one column, and so no weights. {_FORM}")
    table = Table(path, text)
    cells, style = table.unnumbered_frame(), table.number_style()
    last = table.header[-1]
    if len(table.header) == 2 and last and (to_number(last, style) is not None or last.lower() in _DIRECTIONS):
        cells = pd.DataFrame([table.header, *cells.to_numpy().tolist()], columns=["gene", "weight"])
    return _published(cells, str(path), style)


def _from_path(given: StrPath) -> list[Outside]:
    if not (path := Path(given)).is_dir():
        return _from_file(path)
    if not (path / "signature.json").is_file():
        if (path / "data.h5ad").is_file() and (path / "results.json").is_file():
            raise SignatureError(
                f"The analysis in {path} has no signature to apply. Analyse again with a linear model."
            )
        raise FileNotFoundError(f"There is no {path / 'signature.json'}. Give a folder that `nickbio analyze` wrote.")
    data = path / "data.h5ad"
    return [Outside(str(path), Signature.load(path), training=data if data.is_file() else None)]


def read_each(source: object, *, name: str, analysis_key: str) -> list[Outside]:
    """From an analysis folder, a `signature.json`, a table or data frame of genes with weights or directions, a
    `Signature`, a result that holds one, or analysed data. `name` is for what has no path."""
    if isinstance(source, str | os.PathLike):
        return _from_path(source)
    if isinstance(source, pd.Series):
        source = source.rename("weight").rename_axis("gene").reset_index()
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, name)
    training = source if isinstance(source, AnnData) else None
    holder = source if training is None else get.result(training, analysis_key)
    if not isinstance(signature := getattr(holder, "signature", holder), Signature):
        raise SignatureError(
            f"A {type(source).__name__} without a signature was given as {name}. Give an analysis, its folder, its "
            "signature, or a table of `gene` and `weight`."
        )
    return [Outside(name, signature, training=training, analysis_key=analysis_key)]


def read_outside(source: object, *, name: str = "the signature", analysis_key: str = "analyze") -> Outside:
    """As `read_each`, where only one signature will do."""
    first, *others = found = read_each(source, name=name, analysis_key=analysis_key)
    if others:
        raise SignatureError(
            f"The column {first.part[0][0]!r} of {name} names {len(found):,} signatures "
            f"({some([one.label for one in found])}), whose weights must not be added up. Give the rows of one of "
            "them; `validate` scores each. If they are parts of one signature, remove that column."
        )
    return first
