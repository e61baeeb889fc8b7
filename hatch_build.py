"""Hold the `r` extra to an rpy2 that the R on this computer can load.

From 3.6.6, rpy2-rinterface calls functions that came with R 4.5, and earlier releases call some that R 4.6 removed.
No requirement can name a version of R, so the cap is added when the package is built beside an older R.
"""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOR_OLD_R = ['rpy2<3.6.7; extra == "r"', 'rpy2-rinterface<3.6.6; extra == "r"']


def r_is_old() -> bool:
    home = os.environ.get("R_HOME")
    rscript = shutil.which("Rscript", path=Path(home, "bin") if home else None)
    ask = ["--vanilla", "-e", "cat(getRversion() < '4.5')"]
    return rscript is not None and subprocess.run([rscript, *ask], capture_output=True).stdout == b"TRUE"


class FitRpy2ToR(BuildHookInterface):
    def initialize(self, _version: str, build_data: dict[str, Any]) -> None:
        if r_is_old():
            build_data["dependencies"] += FOR_OLD_R
