"""The formats of tools, written here from one known matrix, and the ways in which they go wrong."""

import gzip
import shutil
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scanpy
from scipy import sparse

import nickbio as nb

TABLES = Path(__file__).parents[1] / "tables"
GENES = ["TP53", "ESR1", "MYC", "EGFR", "PTEN"]
COUNTS = pd.DataFrame(np.random.default_rng(0).integers(50, 900, (3, 5)).astype(float), ["S1", "S2", "S10"], GENES)
TALLIES = "".join(f"N_{name}\t9000\t9000\t9000\n" for name in ("unmapped", "multimapping", "noFeature", "ambiguous"))
RSEM = "length\teffective_length\texpected_count\tTPM\tFPKM\n"
# The file's name, its header, one gene's rows, and its footer.
TOOLS = {
    "STAR": ("{}ReadsPerGene.out.tab", TALLIES, "{0}\t7\t2\t{1:.0f}\n", ""),
    "HTSeq": ("{}.htseq.counts.gz", "", "{0}\t{1:.0f}\n", "__no_feature\t99\n"),
    "HTSeq with names": ("{}.txt", "", "{0}\tname\t{1:.0f}\n", "__no_feature\t\t99\n"),
    "Salmon": ("{}_quant/quant.sf", "Name\tLength\tEffectiveLength\tTPM\tNumReads\n", "{0}\t9\t8\t1.5\t{1}\n", ""),
    "kallisto": ("{}/abundance.tsv", "target_id\tlength\teff_length\test_counts\ttpm\n", "{0}\t9\t8\t{1}\t1.5\n", ""),
    "RSEM": ("{}.genes.results", f"gene_id\ttranscript_id(s)\t{RSEM}", "{0}\tt1,t2\t9\t8\t{1}\t1\t2\n", ""),
    "RSEM's isoforms": (
        "{}.isoforms.results",
        f"transcript_id\tgene_id\t{RSEM}",
        "a{0}\t{0}\t9\t8\t{2}\t1\t2\nb{0}\t{0}\t9\t8\t10\t1\t2\n",
        "",
    ),
    "StringTie": (
        "{}/gene_abund.tab",
        "Gene ID\tGene Name\tReference\tStrand\tStart\tEnd\tCoverage\tFPKM\tTPM\n",
        "{0}\t-\tchr1\t+\t1\t9\t1.5\t2.5\t{1}\n",
        "",
    ),
    "Cufflinks": (
        "{}/genes.fpkm_tracking",
        "tracking_id\tgene_id\tgene_short_name\tFPKM\tFPKM_conf_lo\tFPKM_status\n",
        "{0}\t{0}\t-\t{1}\t0\tOK\n",
        "",
    ),
    "several units": ("{}.csv", "gene,Length,FPKM,read count\n", "{0},900,1.5,{1}\n", ""),
    "featureCounts with names": (
        "{}.txt",
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\tgene_name\tx.bam\n",
        "{0}\t1\t1\t9\t+\t9\tname\t{1:.0f}\n",
        "",
    ),
    "featureCounts": (
        "{}.featureCounts.txt",
        "# Program\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tx.bam\n",
        "{0}\t1\t1\t9\t+\t9\t{1:.0f}\n",
        "",
    ),
}


def write(folder, tool, counts=COUNTS):
    name, header, row, footer = TOOLS[tool]
    paths = [folder / name.format(sample) for sample in counts.index]
    for i, (path, (_, values)) in enumerate(zip(paths, counts.iterrows(), strict=True)):
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = [row.format(gene, value, value - 10) for gene, value in values.items()]
        data = (header + "".join(rows[:: -1 if i == 2 else 1]) + footer).encode()
        path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return paths


def save(folder, text, name="table.txt"):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize("tool", TOOLS)
def test_a_folder_and_each_file_alone_give_the_counts(tool, tmp_path):
    paths = write(tmp_path, tool)
    save(tmp_path, "sample\tage\nS1\t40\nS2\t50\n", "ages.txt")
    save(tmp_path, "Status\tx.bam\nAssigned\t5\nUnassigned\t1\n", "S1.featureCounts.txt.summary")
    adata = nb.io.read_expression(tmp_path)
    pd.testing.assert_frame_equal(adata.to_df(), COUNTS)
    np.testing.assert_equal(nb.io.read_expression(paths[1]).X, COUNTS.iloc[[1]])
    nb.pp.log_transform(adata)
    totals = COUNTS.sum(axis="columns") if tool in ("StringTie", "Cufflinks") else 1e6
    np.testing.assert_allclose((2**adata.X - 1).sum(axis=1), totals)


@pytest.mark.parametrize(("row", "expected"), [("10\t1\t9", 9), ("10\t9\t1", 9), ("10\t6\t5", 10)])
def test_a_lone_star_file_is_read_on_its_strand(row, expected, tmp_path):
    assert nb.io.read_expression(save(tmp_path, f"{TALLIES}A\t{row}\nB\t{row}\n")).X.tolist() == [[expected] * 2]


def test_counts_without_a_header_never_become_sample_names(tmp_path):
    assert nb.io.read_expression(save(tmp_path, "TP53\t50\t1\t49\nMYC\t9\t0\t9\n")).X.tolist() == [[49, 9]]
    with pytest.raises(ValueError, match="starts with the counts of TP53"):
        nb.io.read_expression(save(tmp_path, "TP53\t50\t60\t49\nMYC\t9\t7\t9\n"))


def test_whole_counts_with_thousands_separators(tmp_path):
    save(tmp_path, f"{TALLIES}A\t1.200\t1\t1.199\n", "a.tab")
    save(tmp_path, f"{TALLIES}A\t3.400\t1\t3.399\n", "b.tab")
    assert nb.io.read_expression(tmp_path).X.tolist() == [[1199], [3399]]
    table = save(tmp_path, "Geneid\tChr\tStart\tEnd\tStrand\tLength\ta.bam\nA\t1\t1\t9\t+\t2.000\t1.200\n")
    assert nb.io.read_expression(table).to_df().to_dict() == {"A": {"a": 1200}}


def test_mixed_strands_are_each_read_right_and_named(tmp_path):
    save(tmp_path, f"{TALLIES}A\t11\t1\t10\n", "a.tab")
    save(tmp_path, f"{TALLIES}A\t20\t10\t11\n", "b.tab")
    with pytest.warns(UserWarning, match="differ in strand"):
        adata = nb.io.read_expression(tmp_path)
    assert (adata.X.tolist(), adata.obs["strand"].tolist()) == ([[10], [20]], ["reverse", "unstranded"])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "S2.genes.results is an empty file"),
        (lambda text: "Killed: out of memory\n", "S2.genes.results is not laid out like"),
        (lambda text: text[: text.index("PTEN")], "lists 4 rows .* differ in PTEN"),
        (lambda text: text[:-3], "line 6: the row 'PTEN' has 6 cells"),
        (lambda text: text.replace("MYC", "MYCN"), "differ in MYC, MYCN"),
        (lambda text: text.replace(".0\t", "x\t", 1), "line 2, column 'expected_count': '.*x' is not a number"),
    ],
)
def test_a_damaged_sample_is_never_skipped(damage, message, tmp_path):
    path = write(tmp_path, "RSEM")[1]
    path.write_text(damage(path.read_text()))
    with pytest.raises(ValueError, match=message):
        nb.io.read_expression(tmp_path)


def test_other_tables_in_the_folder_are_named_and_never_stand_for_a_sample(tmp_path):
    path = write(tmp_path, "HTSeq with names")[1]
    save(tmp_path, "library\treads\nS1\t900\nS2\t800\n", "sizes.txt")
    path.write_text("Killed: out of memory\n")
    assert "otherwise: S2.txt and sizes.txt" in nb.get.steps(nb.io.read_expression(tmp_path))["detail"][0]
    with pytest.raises(ValueError, match=r"S2\.txt is not laid out like"):
        nb.io.read_expression(tmp_path, pd.DataFrame({"y": [0, 1, 1]}, index=COUNTS.index))


def test_a_file_saved_again_by_a_spreadsheet_reads_the_same(tmp_path):
    for path in write(tmp_path, "kallisto")[:2]:
        path.write_text(path.read_text().replace("\t", ";").replace(".", ","), "utf-16", newline="\r\n")
    pd.testing.assert_frame_equal(nb.io.read_expression(tmp_path).to_df(), COUNTS)


def test_each_sample_needs_one_file_of_one_kind(tmp_path):
    write(tmp_path / "mixed", "STAR", COUNTS.iloc[:2])
    write(tmp_path / "mixed", "HTSeq", COUNTS.iloc[2:])
    with pytest.raises(ValueError, match="different kinds of file"):
        nb.io.read_expression(tmp_path / "mixed")
    write(tmp_path / "mixed", "STAR")
    pd.testing.assert_frame_equal(nb.io.read_expression(tmp_path / "mixed").to_df(), COUNTS)
    write(tmp_path / "twice", "HTSeq")
    save(tmp_path / "twice", "".join(f"{gene}\t1.5\n" for gene in GENES), "S1.tpm.txt")
    with pytest.raises(ValueError, match="files of the same sample"):
        nb.io.read_expression(tmp_path / "twice")


def test_samples_take_the_names_that_the_sample_table_uses(tmp_path):
    write(tmp_path, "HTSeq", COUNTS.rename(index=lambda name: f"p{name}_{name}_L001_R1_001"))
    for names in (["pS1", "pS2", "pS10"], sorted(path.name for path in tmp_path.iterdir())):
        adata = nb.io.read_expression(tmp_path, pd.DataFrame({"y": range(3)}, index=names))
        assert adata.obs["y"].to_dict() == dict(zip(names, range(3), strict=True))


def test_gencode_transcripts_are_summed_for_each_gene(tmp_path):
    ids = [f"ENST0{i}.1|ENSG0{i // 2}.1|-|-|X-20{i}|{GENES[i // 2]}|900|protein_coding|" for i in range(5)]
    write(tmp_path, "Salmon", COUNTS.set_axis(ids, axis=1))
    adata = nb.io.read_expression(tmp_path)
    np.testing.assert_equal(adata.X, np.add.reduceat(COUNTS.to_numpy(), [0, 2, 4], axis=1))
    assert adata.var["gene_name"].tolist() == GENES[:3]


@pytest.mark.parametrize("project", ["TCGA-ZZ-A", "C3L-"])
def test_gdc_sheet_beside_the_download_leads_to_the_clinical_table(project, tmp_path):
    sheet = shutil.copytree(TABLES / "folder_gdc", tmp_path / "gdc") / "gdc_sample_sheet.tsv"
    sheet.write_text(sheet.read_text().replace("TCGA-ZZ-A", project))
    clinical = pd.DataFrame({"case_submitter_id": [f"{project}20{i}" for i in range(4)], "days": [10, 11, 12, 13]})
    obs = nb.io.read_expression(tmp_path / "gdc/download", clinical).obs.sort_index()
    np.testing.assert_equal(obs["days"].to_numpy(), [10, 11, np.nan, 13])


@pytest.mark.parametrize("header", ["gene_id,Sample Name,count", "Var1,Var2,value", "x,variable,TPM"])
@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2], [2, 1, 0]])
def test_long_tables_in_any_order(header, order, tmp_path):
    long = COUNTS.T.stack().reset_index().set_axis(header.split(","), axis=1).iloc[1:, order]
    long.sample(frac=1, random_state=0).to_csv(tmp_path / "long.csv", index=False)
    found = nb.io.read_expression(tmp_path / "long.csv").to_df()
    pd.testing.assert_frame_equal(found, COUNTS.mask(np.arange(15).reshape(3, 5) == 0), check_like=True)


def test_a_long_table_keeps_what_describes_its_samples_and_refuses_two_values(tmp_path):
    text = "sample,age,gene,length,level\na,40,X,900,1.5\na,40,Y,70,2\nb,51,X,900,3\nb,51,Y,70,4\n"
    adata = nb.io.read_expression(save(tmp_path, text))
    assert (adata.X.tolist(), adata.obs["age"].tolist(), list(adata.var)) == ([[1.5, 2], [3, 4]], [40, 51], ["length"])
    unnamed = "ID,Symbol,arm,level\na,TP53,x,1\na,MYC,x,2\nb,TP53,y,3\nb,MYC,y,4\n"
    assert nb.io.read_expression(save(tmp_path, unnamed)).obs["arm"].to_dict() == {"a": "x", "b": "y"}
    with pytest.raises(ValueError, match="line 2: 'X' has another value in the sample 'a'"):
        nb.io.read_expression(save(tmp_path, text + "a,40,X,900,7\n"))


def test_gct_and_cls_must_agree_with_themselves(tmp_path):
    gct = TABLES / "gct_with_cls/expression.gct"
    with pytest.raises(ValueError, match=r"announces 8 genes .* holds 7"):
        nb.io.read_expression(save(tmp_path, gct.read_text().rsplit("\n", 2)[0]))
    with pytest.raises(ValueError, match=r"has 2 labels, but .* 12 samples"):
        nb.io.read_expression(gct, save(tmp_path, "2 2 1\n# a b\n0 1\n"))
    with pytest.raises(ValueError, match="'a' to GSEA but another class to GenePattern"):
        nb.io.read_expression(gct, save(tmp_path, "12 2 1\n# a b\n" + "1 0 " * 6))
    named = nb.io.read_expression(gct, save(tmp_path, "12 2 1\n# a b\n" + "b a " * 6))
    assert named.obs["class"].tolist() == ["b", "a"] * 6
    numeric = nb.io.read_expression(gct, save(tmp_path, "#numeric\n#dose\n" + "0.5 2 " * 6))
    assert numeric.obs["dose"].tolist() == [0.5, 2] * 6


def test_maxquant_intensities_are_not_taken_for_counts():
    adata = nb.io.read_expression(TABLES / "maxquant/proteinGroups.txt")
    np.testing.assert_allclose(nb.pp.log_transform(adata, copy=True).X, np.log2(adata.X))


@pytest.mark.filterwarnings("ignore:Import from `scanpy.io`:FutureWarning")
def test_10x_agrees_with_scanpy_and_several_samples_keep_their_names(tmp_path):
    path = TABLES / "tenx_h5/filtered_feature_bc_matrix.h5"
    np.testing.assert_equal(nb.io.read_expression(path).X.toarray(), scanpy.read_10x_h5(path).X.toarray())
    folder = TABLES / "tenx_folder/filtered_feature_bc_matrix"
    for name in ("A/outs/filtered", "A/outs/raw", "B/outs/filtered"):
        shutil.copytree(folder, tmp_path / f"{name}_feature_bc_matrix")
    cells = nb.io.read_expression(tmp_path, pd.DataFrame({"y": [1, 0]}, index=["B", "A"]))
    bulk = nb.pp.pseudobulk(cells, "sample")
    assert bulk.obs["y"].to_dict() == {"A": 0, "B": 1}
    np.testing.assert_equal(bulk.X[0], scanpy.read_10x_mtx(folder).X.toarray().sum(axis=0))
    matrix = tmp_path / "B/outs/filtered_feature_bc_matrix/matrix.mtx.gz"
    matrix.write_bytes(gzip.decompress(matrix.read_bytes())[:-20])
    with pytest.raises(ValueError, match=r"cut short|damaged"):
        nb.io.read_expression(tmp_path)


@pytest.mark.parametrize("far", ["XFD9000", "XFD1", "A9000", "B9000"])
def test_a_far_cell_costs_a_workbook_nothing(far, tmp_path):
    book = openpyxl.Workbook()
    for row in (["gene", "a", "b"], ["TP53", 1, 2], ["MYC", 3, 4]):
        book.active.append(row)
    book.active[far] = 5
    book.save(tmp_path / "far.xlsx")
    tracemalloc.start()
    adata = nb.io.read_expression(tmp_path / "far.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert adata.X.tolist() == [[1, 3], [2, 4]]
    assert peak < 20e6


def test_known_genes_outweigh_the_corner_and_the_user_outweighs_both(tmp_path):
    COUNTS.T.to_csv(path := tmp_path / "xena.csv", index_label="sample")
    adata = nb.io.read_expression(path)
    assert "genes in rows (by the gene ids)" in nb.get.steps(adata)["detail"][0]
    assert nb.io.read_expression(path, orientation="samples").obs_names.tolist() == GENES
    COUNTS.to_csv(path)
    assert nb.io.read_expression(path).var_names.tolist() == GENES
    with pytest.raises(ValueError, match=r"one file of STAR, .* Leave `orientation` out"):
        nb.io.read_expression(write(tmp_path, "STAR")[0], orientation="samples")


def test_stringtie_may_split_a_gene_in_some_samples_only(tmp_path):
    for path in write(tmp_path, "StringTie")[1:]:
        path.write_text(path.read_text() + "MYC\t-\tchr1\t+\t20\t29\t1\t1\t7\n")
    assert (nb.io.read_expression(tmp_path).to_df()["MYC"] - COUNTS["MYC"]).tolist() == [0, 7, 7]


def test_the_genes_of_cufflinks_go_before_its_isoforms(tmp_path):
    for path in write(tmp_path, "Cufflinks"):
        save(path.parent, path.read_text().replace("MYC", "TCONS_1"), "isoforms.fpkm_tracking")
    pd.testing.assert_frame_equal(nb.io.read_expression(tmp_path).to_df(), COUNTS)


def test_tallies_for_multiqc_are_no_samples(tmp_path):
    write(tmp_path, "Salmon")
    for sample in COUNTS.index:
        save(tmp_path, "protein_coding\t50\nlncRNA\t5\n", f"{sample}.biotype_counts_mqc.tsv")
    pd.testing.assert_frame_equal(nb.io.read_expression(tmp_path).to_df(), COUNTS)


def test_files_from_geo_are_named_without_their_accession_if_the_sample_table_is(tmp_path):
    write(tmp_path, "HTSeq", COUNTS.set_axis([f"GSM{i}_{name}_liver" for i, name in enumerate(COUNTS.index)]))
    adata = nb.io.read_expression(tmp_path, pd.DataFrame({"age": [1, 2, 3]}, COUNTS.index))
    pd.testing.assert_frame_equal(adata.to_df(), COUNTS)


@pytest.mark.parametrize(
    "beside",
    [
        {"gene_name": "a", "gene_chr": 1, "gene_start": 10, "gene_end": 99, "gene_strand": "+"},
        {"baseMean": 55.5, "log2FoldChange": 0.3, "lfcSE": 0.1, "stat": 3.0, "pvalue": 0.01, "padj": 0.2},
    ],
)
def test_positions_and_statistics_are_no_samples(beside, tmp_path):
    path = save(tmp_path, COUNTS.T.assign(**beside).to_csv())
    pd.testing.assert_frame_equal(nb.io.read_expression(path).to_df(), COUNTS)


def test_genes_from_the_start_of_the_alphabet_show_the_orientation(tmp_path):
    table = COUNTS.set_axis(["A2M", "AAAS", "AACS", "AAK1", "AAMP"], axis="columns")
    pd.testing.assert_frame_equal(nb.io.read_expression(save(tmp_path, table.to_csv())).to_df(), table)


def test_version_2_of_10x_hdf5(tmp_path):
    counts = sparse.csc_matrix(COUNTS.T.to_numpy(dtype=int))
    parts = {name: getattr(counts, name) for name in ("data", "indices", "indptr", "shape")}
    names = {"genes": GENES, "gene_names": GENES, "barcodes": COUNTS.index}
    with h5py.File(tmp_path / "cells.h5", "w") as file:
        file.create_group("GRCh38").update(parts | {key: np.array(list(ids), "S") for key, ids in names.items()})
    cells = nb.io.read_expression(tmp_path / "cells.h5")
    pd.testing.assert_frame_equal(pd.DataFrame(cells.X.toarray(), cells.obs_names, cells.var_names), COUNTS)


def test_transcripts_and_their_genes_need_no_header(tmp_path):
    rows = [f"ENST0000000000{i}\tENSG0000000000{i // 2}\t{GENES[i // 2]}\n" for i in range(4)]
    table = nb.io.read_platform(save(tmp_path, "".join(rows)))
    assert table["symbol"].tolist() == ["TP53", "TP53", "ESR1", "ESR1"]


def test_cbioportal_comments_may_be_quoted(tmp_path):
    lines = ['"#Patient","Status"', '"#Who, exactly","Dead or not"', '"#STRING","STRING"', '"#1","1"']
    path = save(tmp_path, "\n".join([*lines, "PATIENT_ID,OS_STATUS", "P1,1:DECEASED"]))
    assert nb.io.read_samples(path).to_dict() == {"OS_STATUS": {"P1": "1:DECEASED"}}


def test_a_lone_gdc_file_is_named_by_the_sheet_of_its_download():
    [sheet] = (TABLES / "folder_gdc").rglob("gdc_sample_sheet*")
    row = pd.read_csv(sheet, sep="\t").iloc[0]
    [path] = (TABLES / "folder_gdc").rglob(row["File Name"])
    assert nb.io.read_expression(path).obs_names.tolist() == [row["Sample ID"]]


def test_gdc_columns_are_found_without_the_name_of_their_table(tmp_path):
    clinical = pd.DataFrame({"demographic.days_to_death": [5, 6, 7]}, COUNTS.index)
    adata = nb.io.read_expression(save(tmp_path, COUNTS.T.to_csv()), clinical)
    assert nb.get.column(adata, "days_to_death").tolist() == [5, 6, 7]


def test_a_tar_archive_is_named_as_one(tmp_path):
    write(tmp_path / "star", "STAR")
    with pytest.raises(ValueError, match="is a tar archive"):
        nb.io.read_expression(shutil.make_archive(tmp_path / "download", "gztar", tmp_path / "star"))
