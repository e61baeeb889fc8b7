"""The GEO and STRING readers beside GEOquery and GEOparse, on generated files of GSE2034's and STRING's size.

    python benchmarks/readers.py [--runs 3] [--folder DIR] [--per-sample]

Each reader runs in a process of its own. Seconds leave out imports; peak memory includes them.
Needs Linux, R with GEOquery (Debian's r-bioc-geoquery) and the `geoparse` extra.
With --per-sample it reads folders of 50 and 500 files of 60,000 genes instead, by CPU time, and needs neither.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from xopen import xopen

N_SAMPLES, N_PROBES = 286, 22_283
N_GENES = 60_000
N_PROTEINS, N_PARTNERS = 19_699, 330
MATRIX, FAMILY = "GSE1_series_matrix.txt.gz", "GSE1_family.soft.gz"
LINKS, INFO = "9606.protein.links.v12.0.txt.gz", "9606.protein.info.v12.0.txt.gz"

PYTHON = """
import re, sys, time
{imports}
path, start = sys.argv[1], time.{clock}()
check = {work}
print(time.{clock}() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], check)
"""
GEOQUERY = """
suppressMessages(library(GEOquery))
seconds <- system.time(series <- getGEO(filename = commandArgs(TRUE)[1], getGPL = FALSE))[["elapsed"]]
peak <- gsub("[^0-9]", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))
cat(seconds, peak, format(sum(exprs(series)), digits = 15))
"""


def python(imports: str, work: str, clock: str = "perf_counter") -> list[str]:
    return [sys.executable, "-c", PYTHON.format(imports=imports, work=work, clock=clock)]


READ_GEO = python("from nickbio.io import read_geo", "read_geo(path).X.sum()")
PIVOT = "GEOparse.get_GEO(filepath=path, silent=True).pivot_samples('VALUE').to_numpy().sum()"
WHOLE_FILE = "int((pandas.read_csv(path, sep=' ')['combined_score'] >= 700).sum() / 2)"
CONTESTS = {
    "Series matrix": (MATRIX, READ_GEO, "GEOquery", ["Rscript", "-e", GEOQUERY.strip().replace("\n", "; ")]),
    "Family SOFT": (FAMILY, READ_GEO, "GEOparse", python("import GEOparse", PIVOT)),
    "STRING links, 13 million rows": (
        LINKS,
        python("from nickbio.io import read_network", "read_network(path).n_edges"),
        "pandas.read_csv alone",
        python("import pandas", WHOLE_FILE),
    ),
}


# The name of a sample's file, its header, and a gene's row from its number and count.
PER_SAMPLE = {
    "STAR": ("S{}_ReadsPerGene.out.tab", "N_noFeature\t9\t9\t9\n", "ENSG{0:011}\t{1}\t0\t{1}\n"),
    "GDC": (
        "S{}.rna_seq.augmented_star_gene_counts.tsv",
        "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\tstranded_second\t"
        "tpm_unstranded\tfpkm_unstranded\tfpkm_uq_unstranded\nN_noFeature\t\t\t9\t9\t9\t\t\t\n",
        "ENSG{0:011}.12\tG{0}\tprotein_coding\t{1}\t{1}\t{1}\t{2:.4f}\t{2:.4f}\t{2:.4f}\n",
    ),
}


def write_series(folder: Path, rng: np.random.Generator) -> None:
    values = (2 ** rng.normal(8, 2, (N_SAMPLES, N_PROBES))).round(1)
    probes = [f"{200_000 + i}_at" for i in range(N_PROBES)]
    samples = [f"GSM{i}" for i in range(N_SAMPLES)]
    described = {
        "title": samples,
        "geo_accession": samples,
        "channel_count": ["1"] * N_SAMPLES,
        "characteristics_ch1": [f"relapse: {i % 2}" for i in range(N_SAMPLES)],
        "platform_id": ["GPL1"] * N_SAMPLES,
    }
    with xopen(folder / MATRIX, "w") as file:
        file.write('!Series_title\t"Generated"\n!Series_geo_accession\t"GSE1"\n!Series_platform_id\t"GPL1"\n\n')
        for key, cells in described.items():
            file.write(f"!Sample_{key}" + "".join(f'\t"{cell}"' for cell in cells) + "\n")
        file.write('!series_matrix_table_begin\n"ID_REF"' + "".join(f'\t"{name}"' for name in samples) + "\n")
        for probe, row in zip(probes, values.T, strict=True):
            file.write(f'"{probe}"\t' + "\t".join(map(str, row.tolist())) + "\n")
        file.write("!series_matrix_table_end\n")
    with xopen(folder / FAMILY, "w") as file:
        file.write("^SERIES = GSE1\n!Series_title = Generated\n^PLATFORM = GPL1\n#ID = \n#Gene Symbol = \n")
        file.write("!platform_table_begin\nID\tGene Symbol\n")
        file.writelines(f"{probe}\tG{i // 2}\n" for i, probe in enumerate(probes))
        file.write("!platform_table_end\n")
        for i, row in enumerate(values):
            file.write(f"^SAMPLE = {samples[i]}\n")
            file.writelines(f"!Sample_{key} = {cells[i]}\n" for key, cells in described.items())
            file.write("#ID_REF = \n#VALUE = \n#ABS_CALL = \n!sample_table_begin\nID_REF\tVALUE\tABS_CALL\n")
            file.write("".join(f"{probe}\t{x}\tP\n" for probe, x in zip(probes, row.tolist(), strict=True)))
            file.write("!sample_table_end\n")


def write_string(folder: Path, rng: np.random.Generator) -> None:
    proteins = [f"9606.ENSP{i:011}" for i in range(N_PROTEINS)]
    with xopen(folder / INFO, "w") as file:
        file.write("#string_protein_id\tpreferred_name\n")
        file.writelines(f"{protein}\tG{i}\n" for i, protein in enumerate(proteins))
    # Each protein is linked to those at fixed distances on a ring; about 3.5% of the links reach 700.
    steps = rng.choice(np.arange(1, N_PROTEINS // 2), N_PARTNERS, replace=False)
    scores = np.minimum(150 + rng.exponential(165, (N_PROTEINS, N_PARTNERS)), 999).astype(int)
    with xopen(folder / LINKS, "w") as file:
        file.write("protein1 protein2 combined_score\n")
        for i, protein in enumerate(proteins):
            ahead, behind = (i + steps) % N_PROTEINS, (i - steps) % N_PROTEINS
            links = zip([*ahead, *behind], [*scores[i], *scores[behind, np.arange(N_PARTNERS)]], strict=True)
            file.write("".join(f"{protein} {proteins[j]} {score}\n" for j, score in links))


def measure(command: list[str], path: Path) -> list[float]:
    run = subprocess.run([*command, str(path)], capture_output=True, text=True, check=False)
    if run.returncode:
        raise SystemExit(run.stderr)
    return [float(word) for word in run.stdout.split()[-3:]]


def per_sample(folder: Path, runs: int) -> None:
    command = python("from nickbio.io import read_expression", "read_expression(path).X.sum()", "process_time")
    counts = np.random.default_rng(0).negative_binomial(0.3, 0.001, (10, N_GENES))
    print("| Files | CPU seconds | Peak MB |\n|---|---|---|")
    for tool, (name, header, row) in PER_SAMPLE.items():
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            paths = [Path(scratch, name.format(i)) for i in range(500)]
            for path, sample in zip(paths, counts.tolist(), strict=False):
                path.write_text(header + "".join(row.format(j, n, n / 17) for j, n in enumerate(sample)))
            for first, n_files in ((10, 50), (50, 500)):
                for i in range(first, n_files):
                    paths[i].hardlink_to(paths[i % 10])
                seconds, peak, total = np.median([measure(command, Path(scratch)) for _ in range(runs)], axis=0)
                if total != counts.sum() * n_files / 10:
                    raise SystemExit(f"{tool}: nickbio read a total of {total}, which is wrong.")
                print(f"| {n_files} of {tool} | {seconds:.1f} | {peak / 1024:.0f} |", flush=True)


def main(folder: Path, runs: int) -> None:
    if not (folder / LINKS).exists():
        write_series(folder, np.random.default_rng(0))
        write_string(folder, np.random.default_rng(0))
    print("| File | nickbio | Baseline | Its time and memory | Speed-up | Memory ratio |\n" + "|---" * 6 + "|")
    for title, (name, our_command, baseline, their_command) in CONTESTS.items():
        rounds = [[measure(command, folder / name) for command in (our_command, their_command)] for _ in range(runs)]
        ours, theirs = np.median(rounds, axis=0)
        if not np.isclose(ours[2], theirs[2], rtol=1e-9):
            raise SystemExit(f"{title}: nickbio read {ours[2]}, but {baseline} read {theirs[2]}.")
        print(
            f"| {title} | {ours[0]:.2f} s, {ours[1] / 1024:.0f} MB | {baseline} | {theirs[0]:.2f} s, "
            f"{theirs[1] / 1024:.0f} MB | {theirs[0] / ours[0]:.1f}x | {ours[1] / theirs[1]:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=3, help="the table gives medians")
    parser.add_argument("--folder", type=Path, help="where to keep the generated files between runs")
    parser.add_argument("--per-sample", action="store_true", help="read folders with a file for each sample")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        (per_sample if arguments.per_sample else main)(folder, arguments.runs)
