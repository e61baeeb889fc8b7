"""Time a 300 x 20,000 matrix between Python and R, beside a CSV file."""

import os
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

import nickbio as nb

R_SOURCES = Path(__file__).parents[1] / "r_wrappers" / "R"
FROM_R = """
for (file in list.files(commandArgs(TRUE)[1], full.names = TRUE)) source(file)
seconds <- function(run, n = 5) median(replicate(n, system.time(run())[["elapsed"]]))
x <- matrix(rnorm(6e6), 20000, dimnames = list(paste0("g", 1:20000), paste0("s", 1:300)))
invisible(bridge())
parts <- reticulate::import("nickbio.r._parts", convert = FALSE)
wire <- reticulate::import("nickbio.r._wire", convert = FALSE)
send <- function() parts$assemble_data(wire$decode(encode(unpack_data(x))))
adata <- send()
fetch <- function() name_data(decode(reticulate::py_to_r(wire$encode(parts$data_parts(adata)))))
stopifnot(identical(fetch()$expression, x))
cat(seconds(send), seconds(fetch), seconds(function() write.csv(x, commandArgs(TRUE)[2]), 1))
"""


def seconds(run, repeat=5):
    return float(np.median(timeit.repeat(run, number=1, repeat=repeat)))


def main():
    values = np.random.default_rng(0).normal(size=(300, 20_000))
    adata = AnnData(pd.DataFrame(values).add_prefix("g").add_prefix("s", axis="index"))
    with tempfile.TemporaryDirectory() as folder:
        csv = Path(folder) / "matrix.csv"
        output = subprocess.check_output(
            ["Rscript", "-", R_SOURCES, csv],
            input=FROM_R,
            text=True,
            env=os.environ | {"RETICULATE_PYTHON": sys.executable},
        )
        send, fetch, write_csv = map(float, output.split())
        read_csv = seconds(lambda: pd.read_csv(csv, index_col=0), 1)

    container = nb.r.to_bioconductor(adata, "ExpressionSet")
    np.testing.assert_array_equal(nb.r.from_bioconductor(container).X, values)
    timings = {
        "rpy2: AnnData to ExpressionSet": seconds(lambda: nb.r.to_bioconductor(adata, "ExpressionSet")),
        "rpy2: ExpressionSet to AnnData": seconds(lambda: nb.r.from_bioconductor(container)),
        "reticulate: matrix to AnnData": send,
        "reticulate: AnnData to matrix": fetch,
        "Baseline: `write.csv`, then `pandas.read_csv` (one run)": write_csv + read_csv,
    }
    print("| 300 x 20,000 matrix | Seconds (median of 5) |\n|---|---|")
    for route, taken in timings.items():
        print(f"| {route} | {taken:.2f} |")


if __name__ == "__main__":
    main()
