"""The options that several commands share, in groups that a command takes as one object each.

A field is named as the library's keyword. To add an option, add a field: `keywords` passes it on, and
messages that name it in backticks show its flag.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from typer import Argument, Option


def comma_separated(given: list[str] | None) -> list[str]:
    """The names of an option that repeats, each time with one name or several."""
    return list(dict.fromkeys(name.strip() for listed in given or () for name in listed.split(",") if name.strip()))


class _Group:
    heading: ClassVar[str]

    def keywords(self, *left_out: str) -> dict[str, Any]:
        """The options that have a value; for the others, the library's defaults hold."""
        return {name: value for name, value in vars(self).items() if value is not None and name not in left_out}


@dataclass(frozen=True, kw_only=True)
class Source(_Group):
    """The keywords of `load_source`."""

    heading = "Reading"
    source: Annotated[
        str,
        Argument(
            metavar="EXPRESSION",
            help="A table, an .h5ad, .rds, 10x or GEO file, a folder of samples, or an accession such as GSE2034.",
        ),
    ]
    samples: Annotated[Path | None, Option(help="A table of the samples and their outcomes.")] = None
    platform: Annotated[str | None, Option(help="Which platform of a GEO series: its accession or its file.")] = None
    counts: Annotated[Path | None, Option(help="The counts table of a GEO sequencing series.")] = None
    orientation: Annotated[
        Literal["genes", "samples"] | None, Option(help="What the table's rows are, if `inspect` shows them wrong.")
    ] = None
    pseudobulk: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Sum single cells by: donor, or donor,cell_type, or donor,cell_type=B."),
    ] = None

    @property
    def files(self) -> list[str | Path | None]:
        return [self.source, self.samples, self.platform, self.counts]


@dataclass(frozen=True, kw_only=True)
class Preparation(_Group):
    """The keywords of `prepare`."""

    heading = "Preparing the values"
    probes: Annotated[
        str | None, Option(help="A table from probe to gene, a GEO platform file or a GPL accession.")
    ] = None
    layer: Annotated[str | None, Option(help="A layer of an .h5ad or .rds file, instead of its main matrix.")] = None
    scale: Annotated[
        Literal["log", "linear", "abundance", "counts", "ranks", "ct"] | None,
        Option(
            help="The scale, if not to be told from the values. TPM is abundance, qPCR ct; ranks suit any platform."
        ),
    ] = None
    collapse: Annotated[
        Literal["mean", "median", "max_mean", "max_variance"] | None,
        Option(help="How the probes of a gene become one value; by default their mean, or for counts their sum."),
    ] = None
    genes: Annotated[
        str | None,
        Option(metavar="FILE", help="Use only the genes of a platform: a list, or another cohort's expression."),
    ] = None
    genes_probes: Annotated[
        str | None, Option(metavar="FILE", help="The probe table or GPL accession of --genes, if that has probes.")
    ] = None

    @property
    def files(self) -> list[str | Path | None]:
        return [self.probes, self.genes, self.genes_probes]


@dataclass(frozen=True, kw_only=True)
class Networks(_Group):
    """The sources and keywords of `load_network`."""

    heading = "The network"
    network: Annotated[
        list[str] | None,
        Option(
            help="A network or gene-set file, string, biogrid, intact, or none. By default the built-in STRING, "
            "unless an .h5ad file brings its own."
        ),
    ] = None
    min_score: Annotated[
        list[float] | None, Option(help="The lowest edge score kept; 700 for STRING. Once, or once for each network.")
    ] = None
    weighted: Annotated[bool, Option("--weighted", help="Use the edge scores as weights.")] = False
    organism: Annotated[str | None, Option(help="The network's organism: a name or taxon id.")] = None
    evidence: Annotated[str | None, Option(help="The kind of interactions kept: physical, genetic or all.")] = None
    names: Annotated[Path | None, Option(help="STRING's info or aliases file, if not beside the links file.")] = None

    @property
    def files(self) -> list[str | Path | None]:
        return [*(self.network or ()), self.names]


def time_names(time: str | None) -> list[str]:
    """What `--time` may name: one column with a comma in its name, or several."""
    return [time, *time.split(",")] if time else []


@dataclass(frozen=True, kw_only=True)
class Outcome(_Group):
    """Keywords of every verb that has a target."""

    heading = "The outcome"
    target: Annotated[str, Option(help="The column to predict; with --time, the event.")]
    positive: Annotated[str | None, Option(help="The positive level. Alone, it is compared with all others.")] = None
    negative: Annotated[str | None, Option(help="The negative level. With --positive, others are left out.")] = None
    time: Annotated[str | None, Option(help="The column of follow-up times, or two: DEATH,LAST_SEEN.")] = None
    time_unit: Annotated[str | None, Option(help="The unit of --time, such as months.")] = None
    horizon: Annotated[float | None, Option(help="With --time: predict an event by this time.")] = None
    continuous: Annotated[bool, Option("--continuous", help="The target is a number to predict.")] = False

    @property
    def columns(self) -> list[str | None]:
        return [self.target, *time_names(self.time)]


Biology = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A column that is biology, and no batch or donor. Repeatable.")
]


@dataclass(frozen=True, kw_only=True)
class Folds(_Group):
    """Keywords of every verb that cross-validates."""

    heading = "Cross-validation"
    groups: Annotated[
        str | None,
        Option(help="The patient column, whose samples stay in one fold. Found unless `none`."),
    ] = None
    batch: Annotated[
        str | None,
        Option(help="The batch column, which must not pass for the outcome. Found unless `none`."),
    ] = None
    biology: Biology = None
    n_repeats: Annotated[
        int | None, Option("--repeats", min=1, help="Repeats of the cross-validation; 5, or the paper's 1.")
    ] = None
    protocol: Annotated[Literal["default", "paper"], Option(help="Ours, or that of Lavi et al. (2012).")] = "default"

    def keywords(self, *left_out: str) -> dict[str, Any]:
        off = {name: False for name in ("groups", "batch") if str(getattr(self, name)).lower() == "none"}
        read = off | {"biology": comma_separated(self.biology)}
        return {name: read.get(name, value) for name, value in super().keywords(*left_out).items()}

    @property
    def columns(self) -> list[str | None]:
        return [*(self.keywords().get(name) or None for name in ("groups", "batch")), *comma_separated(self.biology)]


@dataclass(frozen=True, kw_only=True)
class Run(_Group):
    """`with running(run) as keywords` gives those of the verbs."""

    heading = "Running"
    rng: Annotated[int, Option("--seed", min=0, help="The seed of the folds and random networks.")] = 0
    n_jobs: Annotated[int, Option("--jobs", help="How many cores to use; -1 for all. It changes no result.")] = -1
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler to run on.")] = None


MODEL_NAMES = "such as default, svm, nick, nick_ridge, nick_tuned, lasso or knn; a wrong name lists them all."
Permutations = Annotated[
    int | None, Option("--permutations", min=1, help="The most random networks to draw; 199, or the paper's 50.")
]
At = Annotated[float | None, Option(help="With --time: the time at which to judge risks; by default a round one.")]
Force = Annotated[bool, Option("--force", help="Also replace files that are not nickbio's, or that you changed.")]
Folder = Annotated[Path, Option(help="The folder to write to.")]
