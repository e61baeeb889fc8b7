"""What a result's `params` and a signature's `provenance` may hold. At run time and in files they are plain dicts."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from ._typing import Level, Seed


class ModelSettings(TypedDict):
    """Of a kernel model, for the methods text."""

    loss: str
    kernel: str | None
    normalize: bool
    balanced: bool
    average: bool
    betas: Sequence[float]
    Cs: Sequence[float]
    select: float | None


class ColumnRecord(TypedDict):
    """What was decided about a column of the sample table."""

    column: str
    role: str
    basis: str
    evidence: dict[str, float]
    override: str


class LoanRecord(TypedDict):
    """A signature that was borrowed."""

    source: str
    n_samples: float | None
    share: float
    reversed: bool


class Params(TypedDict, total=False):
    """Each result has the keys that apply to it. A key is stored, and so keeps its name and meaning."""

    # The outcome.
    target: str
    positive: Level
    negative: Level
    classes: list[str]
    time: str | None
    time_unit: str | None
    horizon: float | None
    continuous: bool
    # The samples and their values.
    layer: str | None
    scale: str | None
    groups: str | Literal[False] | None
    group_columns: list[str]
    batch_columns: list[str]
    design: list[ColumnRecord]
    covariates: list[str]
    cohorts: list[str]
    n_samples_read: int
    n_labelled: int
    n_samples: int
    max_missing: float
    n_variable_genes: int | None
    # The model.
    model: str
    model_settings: ModelSettings | None
    models: list["Params"]
    beta: float
    C: float
    network_key: str | None
    network: str
    """The built-in network's name and version, if that was used."""
    saved_network: str
    borrowed: list[LoanRecord]
    at: float | None
    sensitivity: float | None
    risk_groups: int
    # Its evaluation.
    protocol: str
    scheme: str
    n_repeats: int
    n_splits: int
    null: str
    n_permutations: int
    metric: str
    score: float
    estimates: dict[str, list[float | None]]
    # A validation.
    training: "Params"
    harmonize: str
    joint_covariates: list[str]
    frozen_groups: bool
    recalibrated_on: int
    # Tests of genes and gene sets.
    gene_sets: list[str]
    """The collections that an analysis tested."""
    pathways: str
    """The version of the built-in gene sets, if those were used."""
    voom: bool
    library_size: str | None
    weights: str | None
    block: str | None
    trend: bool
    robust: bool
    treat: float | None
    inter_gene_correlation: float | None
    min_size: int
    max_size: int | None
    resolution: float
    # Co-expression and Boolean rules.
    n_pairs: int
    series: str | None
    next_layer: str | None
    threshold: float | str | None
    # Where it came from.
    rng: Seed
    versions: dict[str, str]
    checksums: dict[str, str]
    lineage: str | None
    # `False` in a result of format 1, which did without.
    censoring_weights: bool
    widened_gains: bool
    clear_gain: bool
