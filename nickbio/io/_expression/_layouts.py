"""The layouts in which expression comes.

A layout is a file in this folder with one function, which takes a `Source`, and gives a `Reading`, or `None` if the
content is of another layout. To add one, write that file and name its function in `LAYOUTS`.
"""

from collections.abc import Callable

from ..._errors import FileError
from .._geo._soft import geo_format
from ._folder import read_folder
from ._gct import read_gct
from ._h5ad import read_h5ad, read_zarr
from ._long import read_long_table
from ._maxquant import read_maxquant
from ._nanostring import drop_control_probes, read_nsolver, read_rcc
from ._olink import read_olink
from ._qpcr import read_cycle_table, read_qpcr
from ._reading import Reading, Source
from ._sample_files import read_one_sample
from ._tenx import read_tenx
from ._wide import read_featurecounts, read_wide_table


def _refuse_others(source: Source) -> None:
    if geo_format(source.path):
        raise FileError(f"{source.path} is a GEO file. Read it with nickbio.io.read_geo.")
    if source.start[257:262] == b"ustar" and b"\0" in source.start:
        raise FileError(f"{source.path} is a tar archive. Unpack it, and name the folder.")


# Tried in this order, so those that need only `source.start` come before those that need `.text` or `.table`.
LAYOUTS: tuple[Callable[[Source], Reading | None], ...] = (
    read_zarr,
    read_folder,
    _refuse_others,
    read_tenx,
    read_h5ad,
    read_rcc,
    read_gct,
    read_qpcr,
    read_olink,
    read_nsolver,
    read_one_sample,
    read_maxquant,
    read_long_table,
    read_featurecounts,
    read_cycle_table,
)


def read_any(source: Source) -> Reading:
    """Read by the first layout that fits, or else as a plain table with a row or column for each sample."""
    reading = next(filter(None, (read(source) for read in LAYOUTS)), None) or read_wide_table(source)
    return drop_control_probes(reading, source.features)
