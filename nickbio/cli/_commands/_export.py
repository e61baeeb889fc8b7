"""`nickbio export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import _options as o
from .._console import say, verbose

_LABELS = "A table with the columns name and label: what to print for a column, level, cohort or model."


def export(
    folder: Annotated[Path, Argument(help="The folder that a command wrote, or a result's .json or .h5ad file.")],
    *,
    out: o.Folder,
    labels: Annotated[Path | None, Option(help=_LABELS)] = None,
    force: o.Force = False,
) -> None:
    """Write a report's figures, tables and methods as files for a paper."""
    from ...notes._note import labelled
    from ...report._export import paper_files, stored_files
    from .._outputs import Output
    from .._record import recorded

    output = Output("export", out, ["methods.md"], [*stored_files(folder), labels], force)
    writers = paper_files(folder, labels)
    # The figures of another result would pass for this one's.
    earlier = [path for part in ("figures", "tables") for path in out.glob(f"{part}/*") if recorded(path)]
    outdated = {path.relative_to(out).as_posix() for path in earlier} - set(writers)
    verbose.set(False)
    written = output.write(writers, outdated=sorted(outdated))
    n_figures, n_tables = (sum(name.endswith(ending) for name in writers) for ending in (".pdf", ".csv"))
    if n_figures:
        say(labelled("Figures", f"{n_figures} in {out / 'figures'}, each as PDF, SVG and PNG"))
    if n_tables:
        say(labelled("Tables", f"{n_tables} in {out / 'tables'}"))
    say(written)
