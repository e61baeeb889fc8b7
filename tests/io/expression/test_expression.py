import gzip

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import nickbio as nb

CLEAN = "gene,01005,01010,s3\nTP53,1.5,2.25,-3\nNA,4,,6.125\n007,7,8,9\n"
SAMPLES = "sample,relapse,age\ns3,Yes,61.5\n01005,No,47\n01010,Yes,NA\n"
VALUES = [[1.5, 4, 7], [2.25, np.nan, 8], [-3, 6.125, 9]]
HABITS = {
    "clean": lambda text: text,
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode(), mtime=0),
    "title": lambda text: f"Étude 12\n\n{text}".encode("cp1252"),
    "padded title": lambda text: "Study 12" + "," * text.partition("\n")[0].count(",") + f"\n{text}",
    "title of two cells": lambda text: f"Exported,2024-03-01\n{text}",
    "comments": lambda text: "# made by a tool, with, many, commas, here\n" * 100 + text,
    "empty rows": lambda text: text.replace("\n", "\n,,\n\n"),
    "margins": lambda text: "".join(f",{line},,\n" for line in text.splitlines()),
    "spaces": lambda text: text.replace(",", " , "),
    "quoted": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()),
    "blank corner": lambda text: text[text.index(",") :],
    "write.table": lambda text: text.partition(",")[2].replace(",,", ",NA,").replace(",", " "),
}


@pytest.fixture
def save(tmp_path):
    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def assert_is_clean(adata):
    assert adata.obs_names.tolist() == ["01005", "01010", "s3"]
    assert adata.var_names.tolist() == ["TP53", "NA", "007"]
    np.testing.assert_equal(adata.X, VALUES)
    assert adata.obs["relapse"].tolist() == ["No", "Yes", "Yes"]
    np.testing.assert_equal(adata.obs["age"].to_numpy(), [47, np.nan, 61.5])


@pytest.mark.parametrize("habit", HABITS)
def test_tables_as_people_save_them(habit, save):
    change = HABITS[habit]
    assert_is_clean(nb.io.read_expression(save(change(CLEAN)), save(change(SAMPLES), "samples.csv")))


def test_workbooks_and_h5ad(save, tmp_path):
    clean = nb.io.read_expression(save(CLEAN), save(SAMPLES, "samples.csv"))
    clean.to_df().T.to_excel(tmp_path / "values.xlsx", startrow=2, startcol=1)
    clean.obs.to_excel(tmp_path / "samples.xlsx")
    assert_is_clean(nb.io.read_expression(tmp_path / "values.xlsx", tmp_path / "samples.xlsx"))
    anndata.AnnData(clean.to_df().astype("float32")).write_h5ad(tmp_path / "values.h5ad")
    adata = nb.io.read_expression(tmp_path / "values.h5ad", clean.obs)
    assert_is_clean(adata)
    assert adata.X.dtype == np.float64


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([",.", "\t.", ";,", "\t,"]), st.booleans())
def test_any_matrix_comes_back_exactly(tmp_path_factory, seed, marks, transposed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=rng.integers(2, 9, 2)) * 10.0 ** rng.integers(-8, 8)
    frame = pd.DataFrame(values).rename(index="s{}".format, columns="G{}".format)
    frame.iloc[0, 0] = np.nan
    path = tmp_path_factory.mktemp("matrix") / "values.txt"
    (frame.T if transposed else frame).to_csv(path, sep=marks[0], decimal=marks[1])
    adata = nb.io.read_expression(path, pd.DataFrame(index=frame.index[::-1]))
    pd.testing.assert_frame_equal(adata.to_df(), frame, check_exact=True)


@pytest.mark.parametrize(
    ("corner", "options", "samples"),
    [
        ("id", {}, ["A", "B"]),
        ("Sample ID", {}, ["x", "y"]),
        ("id", {"features": ["A"]}, ["x", "y"]),
        ("sample", {"features": ["x"]}, ["A", "B"]),
        ("gene", {"orientation": "samples_in_rows"}, ["x", "y"]),
    ],
)
def test_orientation(corner, options, samples, save):
    adata = nb.io.read_expression(save(f"{corner},A,B\nx,1.5,2\ny,3,4.5\n"), **options)
    assert adata.obs_names.tolist() == samples


@pytest.mark.parametrize("numbered", [False, True])
def test_outcomes_inside_the_table_never_become_genes(numbered, tmp_path):
    rng = np.random.default_rng(0)
    genes = pd.DataFrame(rng.normal(size=(12, 6)), columns=["TIMELESS", "T", "OSM", "AGER", "ESR1", "YY1"])
    before = pd.DataFrame({"patient": [f"{i:03}" for i in range(12)], "dose": rng.random(12), "arm": list("ab") * 6})
    after = pd.DataFrame({"pCR": [0, 1] * 6, "OS_months": rng.random(12)})
    pd.concat([before, genes, after], axis=1).to_csv(tmp_path / "all.csv", index=numbered)
    adata = nb.io.read_expression(tmp_path / "all.csv")
    assert adata.var_names.tolist() == genes.columns.tolist()
    assert adata.obs.columns.tolist() == ["dose", "arm", "pCR", "OS_months"]
    assert adata.obs_names[1] == "001"


def test_an_outcome_can_be_named_or_sit_in_the_first_row(save):
    adata = nb.io.read_expression(save("id,A,ic50,B\nx,1,0.2,2\ny,3,0.7,4\n"), obs_columns=["ic50"])
    assert (adata.var_names.tolist(), adata.obs["ic50"].tolist()) == (["A", "B"], [0.2, 0.7])
    adata = nb.io.read_expression(save("gene,x,y\ntissue,liver,lung\nA,1,2\nB,3,4\n"))
    assert (adata.var_names.tolist(), adata.obs["tissue"].tolist()) == (["A", "B"], ["liver", "lung"])


def test_annotation_columns_go_to_var(save):
    text = "Geneid\tChr\tLength\tEntrez_Gene_Id\tx\ty\tnote\nA\t1\t900\t07\t1\t2\thi\nA\tX\t70\t\t3\t4\t\n"
    adata = nb.io.read_expression(save(text))
    assert adata.X.tolist() == [[1, 3], [2, 4]]
    assert adata.var_names.tolist() == ["A", "A"]
    assert adata.var["Entrez_Gene_Id"].tolist() == ["07", ""]


def test_thousands_separators(save):
    assert nb.io.read_expression(save('gene,x,y\nA,"1,234.5","2,000"\n')).X.tolist() == [[1234.5], [2000]]
    assert nb.io.read_expression(save("gene;x;y\nA;1.234,5;2.000\n")).X.tolist() == [[1234.5], [2000]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("2.25", "high"), "line 2, row 'TP53', column '01010': 'high' is not a number"),
        (CLEAN.replace("2.25", "2_5"), "'2_5' is not a number"),
        (CLEAN.replace("2.25", '"2,25"'), "'2,25' is not a number"),
        (CLEAN.replace("-3", "-Inf"), "row 'TP53', column 's3': '-Inf' is infinite"),
        ("gene,x,y,z\nA,1,failed,2\nB,1,failed,2\n", "column 'y': 'failed'"),
        ("gene\tx\ty\nA\t1,234\t2,345\nB\t3,456\t7\n", "decimal comma or a thousands separator"),
        (CLEAN.replace(",8,9", ",8"), "line 4: the row '007' has 3 cells"),
        (CLEAN.replace("2.25", "2,25"), "line 2: the row 'TP53' has 5 cells"),
        (CLEAN.replace("NA", '"NA'), "line 3: a quote mark"),
        (CLEAN.replace("01010", "s3"), "Sample ids repeat.*s3"),
        (CLEAN.replace("01010", ""), "Sample 2 .* has no id"),
        ("TP53,1.5,2.5\nMYC,3.5,4.5\n", "starts with values"),
        ("gene,x,y\n", "no rows"),
        ("TP53\nMYC\n", "one column"),
        ("\n", "empty file"),
        ("<html><body>Sign in</body></html>", "HTML page"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "truncated"),
        (b"\xd0\xcf\x11\xe0\0\0\0", "not a text table"),
        (b"\x89HDF\r\n\x1a\n\0\0", "not a complete .h5ad"),
    ],
)
def test_bad_tables_name_the_place_and_cause(content, message, save):
    with pytest.raises(ValueError, match=message):
        nb.io.read_expression(save(content))


def test_infinity_in_a_sparse_h5ad_is_located(tmp_path):
    anndata.AnnData(sparse.csr_matrix([[0, 1], [-np.inf, 0]])).write_h5ad(tmp_path / "x.h5ad")
    with pytest.raises(ValueError, match="'0' in sample '1' is infinite"):
        nb.io.read_expression(tmp_path / "x.h5ad")


def test_symbols_turned_into_dates_are_restored_or_named(save):
    path = save("gene,x\n2-Sep,1\n2024-03-01,2\nMar-05,3\n2009-09-01,4\n01. Dez,5\nTP53,6\nMYC,7\n")
    with pytest.warns(UserWarning, match=r"2 gene names are dates \(2024-03-01, 2009-09-01\)"):
        names = nb.io.read_expression(path).var_names
    assert names[[0, 2, 4]].tolist() == ["SEPT2", "MARCH5", "DEC1"]
    assert nb.io.read_expression(save("gene,x\n2-Sep,1\nMyc,2\nActb,3\n")).var_names[0] == "Sept2"
    with pytest.warns(UserWarning, match="dates"):  # a signature that was trained on the date
        assert nb.io.read_expression(save("gene,x\n2-Sep,1\nMYC,2\n"), features=["2-Sep"]).var_names[0] == "2-Sep"


def test_samples_absent_from_the_table_stay_unlabelled(save):
    samples = save("patient,array,y\np1,1005,1\np1,S3,0\np2,gone,1\n", "samples.csv")
    adata = nb.io.read_expression(save(CLEAN), samples)
    np.testing.assert_equal(adata.obs["y"].to_numpy(), [1, np.nan, 0])
    detail = nb.get.steps(adata)["detail"].iloc[-1]
    assert "unlabelled: 01010" in detail
    assert "no expression: gone" in detail


def test_row_numbers_are_not_taken_for_numbered_samples(save):
    samples = save('"","case","y"\n"1",2,"b"\n"2",1,"a"\n', "samples.csv")
    assert nb.io.read_expression(save("gene,1,2\nA,1,2\n"), samples).obs["y"].tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ("sample,y\np1,0\np2,1\n", r"\(p1, p2\).*columns are 01005.*rows are TP53"),
        ("sample,y\ns3,0\ns3,1\n", "repeat in .*samples.csv: s3"),
        ("sample,y\ns3,0\n,1\n", "line 3: the row has no sample id"),
    ],
)
def test_bad_sample_tables(samples, message, save):
    with pytest.raises(ValueError, match=message):
        nb.io.read_expression(save(CLEAN), save(samples, "samples.csv"))


def test_sample_columns_are_typed_and_survive_h5ad(save, tmp_path):
    text = (
        "sample,relapse,ER/PR,genotype,donor,empty,note\n"
        '01005,Yes,+,AA,007,,"two\nlines"\n01010,yes ,-,Aa,07,,\ns3,Yes,n/a,aa,7,,None\n'
    )
    nb.io.read_expression(save(CLEAN), save(text, "samples.csv")).write_h5ad(tmp_path / "x.h5ad")
    obs = anndata.read_h5ad(tmp_path / "x.h5ad").obs
    assert obs.nunique().to_dict() == {
        "relapse": 1,
        "ER_PR": 2,
        "genotype": 3,
        "donor": 3,
        "empty": 0,
        "note": 2,
    }


@pytest.mark.parametrize(
    "text",
    [
        "x,y,gene\n1,2,A\n3,4,B\n",
        "gene,x,y,Total\nA,1,2,3\nB,3,4,7\n__no_feature,9,9,18\nTotal,13,15,28\n",
        '"","sample","A","B"\n"1","x",1,3\n"2","y",2,4\n',
        "arm,sample,A,B\nc,x,1,3\nc,y,2,4\n",
    ],
)
def test_ids_are_found_and_totals_left_out(text, save):
    assert nb.io.read_expression(save(text)).to_df().to_dict() == {
        "A": {"x": 1, "y": 2},
        "B": {"x": 3, "y": 4},
    }


def test_measurements_are_never_taken_for_ids(save):
    with pytest.raises(ValueError, match=r"first column .* holds values"):
        nb.io.read_expression(save("A,B,label\n1.5,2.5,ill\n3,4.5,well\n"))
