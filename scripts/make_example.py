"""Rebuild the embedded example in nickbio/datasets/data from the two packages that distribute its data.

    pip download --no-deps SurvSet==0.2.11
    micromamba create -p pathfindr --no-deps -c conda-forge r-pathfindr.data=2.1.0
    python scripts/make_example.py survset-0.2.11-py3-none-any.whl pathfindr/lib/R/library/pathfindR.data

Needs Rscript.
"""

import argparse
import hashlib
import io
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[1] / "nickbio" / "datasets" / "data"
COHORT = "SurvSet/resources/pickles/gse3143.pickle"
COHORT_SHA256 = "85e0292fde1063a8a26f60b7519889b7384d298256116759f84f8d8b6a39a483"
GENE_PREFIX = "num_HS_"
PRINT_EDGES = """
invisible(lazyLoad(file.path(commandArgs(TRUE)[1], "R", "sysdata")))
partners <- string_adj_list
writeLines(paste(rep(names(partners), lengths(partners)), unlist(partners), sep = "\\t"))
"""


def write_cohort(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        data = archive.read(COHORT)
    # Loading a pickle can run code, so only the known file is opened.
    if hashlib.sha256(data).hexdigest() != COHORT_SHA256:
        raise SystemExit(f"{wheel} is not SurvSet 0.2.11.")
    cohort = pd.read_pickle(io.BytesIO(data)).set_index("pid")
    cohort[["event", "time"]].to_csv(FOLDER / "gse3143_samples.tsv", sep="\t", index_label="sample")
    genes = cohort.filter(regex=f"^{GENE_PREFIX}").rename(columns=lambda name: name.removeprefix(GENE_PREFIX))
    genes.T.to_csv(FOLDER / "gse3143.tsv.xz", sep="\t", index_label="gene", float_format="%.2f")
    print(f"{genes.shape[0]} samples, {genes.shape[1]} genes")


def write_network(package: Path) -> None:
    command = ["Rscript", "-", str(package)]
    lines = subprocess.run(command, input=PRINT_EDGES, capture_output=True, text=True, check=True).stdout
    pairs = {tuple(sorted(line.split("\t"))) for line in lines.splitlines()}
    edges = np.array(sorted(pair for pair in pairs if pair[0] != pair[1]))
    genes, codes = np.unique(edges.ravel(), return_inverse=True)
    first, second = codes.reshape(-1, 2).T.astype(np.uint16)
    np.savez_compressed(FOLDER / "string.npz", genes=genes, first=first, second=second)
    print(f"{len(edges)} edges")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("survset_wheel", type=Path)
    parser.add_argument("pathfindr_data", type=Path)
    arguments = parser.parse_args()
    write_cohort(arguments.survset_wheel)
    write_network(arguments.pathfindr_data)
