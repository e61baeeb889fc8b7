"""What is installed on the R side, and the remedy for what is not."""

import importlib.metadata
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from typing import NamedTuple

_INSTALL_R = (
    "Install R and limma: on Debian or Ubuntu, `apt-get install r-base-dev libtirpc-dev r-bioc-limma "
    'r-cran-statmod`; elsewhere get R from CRAN and run `BiocManager::install("limma")` in it.'
)
_INSTALL_RPY2 = 'Once R is on PATH, run `pip install "nickbio[r]"`.'
# Each R package, its repository, and what needs it.
_R_PACKAGES = {
    "limma": ("bioc", "tl.limma"),
    "statmod": ("cran", "tl.fry, and tl.limma with robust or block"),
    "Matrix": ("cran", "sparse matrices and networks"),
    "Biobase": ("bioc", "ExpressionSet"),
    "SummarizedExperiment": ("bioc", "SummarizedExperiment"),
    "SingleCellExperiment": ("bioc", "SingleCellExperiment"),
    "igraph": ("cran", "igraph networks"),
    "reticulate": ("cran", "calling nickbio from R"),
}
_LIST_VERSIONS = (
    "writeLines(paste0('R=', getRversion())); "
    "for (p in commandArgs(TRUE)) if (nzchar(system.file(package = p))) "
    "writeLines(paste0(p, '=', packageVersion(p)))"
)


class Finding(NamedTuple):
    """One part of the set-up. It is in order when there is no remedy."""

    part: str
    state: str
    remedy: str = ""


def missing_requirement() -> str:
    """Say what to install before rpy2 can be imported, or nothing if all is there."""
    problems = []
    if not _rscript():
        problems.append(f"R was not found. {_r_remedy()}")
    if not importlib.util.find_spec("rpy2"):
        problems.append(f"rpy2 is not installed. {_INSTALL_RPY2}")
    return " ".join(problems)


def rpy2_remedy(error: str) -> str:
    """Give the remedy for an rpy2 that is installed and fails to import with this error."""
    if "R_ParentEnv" in error or "R_getVar" in error:
        return (
            "This rpy2-rinterface needs a newer R than yours (releases from 3.6.6 need "
            'R 4.5). Run `pip install "rpy2<3.6.7" "rpy2-rinterface<3.6.6"`.'
        )
    return "Get the latest, built for the R on PATH: `pip install --upgrade --force-reinstall --no-cache-dir rpy2`."


def diagnose() -> list[Finding]:
    """Examine R, rpy2 and the R packages, in child processes, so that a broken part cannot end this one."""
    if not (rscript := _rscript()):
        return [Finding("R", "not found", _r_remedy()), _examine_rpy2(has_r=False)]
    output, error = _run([rscript, "-e", _LIST_VERSIONS, *_R_PACKAGES])
    versions = dict(line.split("=", 1) for line in output.splitlines() if "=" in line)
    if "R" not in versions:
        return [Finding("R", f"{rscript} does not start: {error}", _INSTALL_R), _examine_rpy2(has_r=False)]

    findings = [Finding("R", f"{versions['R']} ({rscript})"), _examine_rpy2(has_r=True)]
    for package, (repository, purpose) in _R_PACKAGES.items():
        installer = "BiocManager::install" if repository == "bioc" else "install.packages"
        remedy = (
            f'For {purpose}, run `{installer}("{package}")` in R, '
            f"or `apt-get install r-{repository}-{package.lower()}`."
        )
        findings.append(
            Finding(package, versions[package]) if package in versions else Finding(package, "missing", remedy)
        )
    return findings


def try_in_child(code: str, argument: str) -> str:
    """Run R code where a crash does no harm, and give its complaint if it fails. Without R there is none."""
    rscript = _rscript()
    return _run([rscript, "-e", code, argument])[1] if rscript else ""


def _rscript() -> str | None:
    """Look where rpy2 does: in R_HOME, on PATH and, since R's installer for Windows sets neither, in the registry."""
    home = os.environ.get("R_HOME")
    if not (home or shutil.which("Rscript")) and platform.system() == "Windows" and importlib.util.find_spec("rpy2"):
        from rpy2.situation import r_home_from_registry

        home = r_home_from_registry()
    return shutil.which("Rscript", path=f"{home}{os.sep}bin" if home else None)


def _r_remedy() -> str:
    if home := os.environ.get("R_HOME"):
        return f"R_HOME is {home!r}, which holds no R. Unset it, or set it to the output of `R RHOME`."
    return _INSTALL_R


def _examine_rpy2(*, has_r: bool) -> Finding:
    if not importlib.util.find_spec("rpy2"):
        return Finding("rpy2", "missing", _INSTALL_RPY2)
    version = importlib.metadata.version("rpy2")
    if not has_r:
        return Finding("rpy2", f"{version}, without R", "Mend R first.")
    _, error = _run([sys.executable, "-c", "import rpy2.robjects"])
    if error:
        return Finding("rpy2", f"{version}, cannot be imported: {error}", rpy2_remedy(error))
    return Finding("rpy2", version)


def _run(command: list[str]) -> tuple[str, str]:
    """Give a command's output and, if it failed, the last line of its complaint."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120)
    except (OSError, subprocess.TimeoutExpired) as error:
        return "", str(error)
    lines = [line for line in done.stderr.strip().splitlines() if line != "Execution halted"]
    complaint = lines or [f"exit status {done.returncode}"]
    return done.stdout, complaint[-1] if done.returncode else ""
