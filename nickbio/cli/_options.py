"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Expression = Annotated[
    str,
    Argument(help="A table (CSV, TSV, xlsx), an .h5ad, .rds or GEO file, or a GEO accession such as GSE2034."),
]
Samples = Annotated[Path | None, Option(help="A table of the samples and their outcomes.")]
Probes = Annotated[str | None, Option(help="A table from probe to gene, a GEO platform file or a GPL accession.")]
Platform = Annotated[str | None, Option(help="Which platform of a GEO series: its accession or its file.")]
Counts = Annotated[Path | None, Option(help="The counts table of a GEO sequencing series.")]
Layer = Annotated[str | None, Option(help="A layer of an .h5ad or .rds file to use instead of its main matrix.")]
Collapse = Annotated[
    Literal["mean", "median", "max_mean", "max_variance"],
    Option(help="How the probes of a gene become one value."),
]
Scale = Annotated[
    Literal["log", "linear", "abundance", "counts"] | None,
    Option(help="The scale of the values, if it should not be told from them. Abundances (TPM) have zeros."),
]

Network = Annotated[
    str | None, Option(help="A network file, or string, biogrid or intact. An .h5ad file may bring its own.")
]
MinScore = Annotated[float | None, Option(help="The lowest edge score kept; 700 for STRING.")]
Weighted = Annotated[bool, Option("--weighted", help="Use the edge scores as weights.")]
Organism = Annotated[str | None, Option(help="The network's organism: a name or taxon id.")]
Evidence = Annotated[str | None, Option(help="The kind of interactions kept: physical, genetic or all.")]
Names = Annotated[Path | None, Option(help="STRING's info or aliases file, if it is not beside the links file.")]

Target = Annotated[str, Option(help="The column to predict; with --time, the event.")]
Positive = Annotated[str | None, Option(help="The positive level. Alone, it is compared with all others.")]
Negative = Annotated[str | None, Option(help="The negative level. With --positive, other levels are left out.")]
Time = Annotated[str | None, Option(help="The column of follow-up times, for survival.")]
Horizon = Annotated[float | None, Option(help="With --time: predict an event by this time.")]
Continuous = Annotated[bool, Option("--continuous", help="The target is a number to predict.")]
Groups = Annotated[
    str | None,
    Option(help="A column, such as the patient, whose samples stay in one fold; `none` also splits repeats."),
]

Protocol = Annotated[Literal["default", "paper"], Option(help="Our protocol, or that of Lavi et al. (2012).")]
Permutations = Annotated[int | None, Option(min=1, help="The most random networks to draw; 199, or the paper's 50.")]
Repeats = Annotated[int | None, Option(min=1, help="Repeats of the cross-validation; 5, or the paper's 1.")]
Seed = Annotated[int, Option(min=0, help="The seed of the folds and random networks.")]
Jobs = Annotated[int, Option(help="How many cores to use; -1 for all. It changes no result.")]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler to run on.")]
Folder = Annotated[Path, Option(help="The folder to write to.")]
