"""The files of NanoString, Olink, qPCR instruments, Cell Ranger and STAR."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import nickbio as nb

TABLES = Path(__file__).parents[1] / "tables"
EXPECTED = json.loads((TABLES / "expected.json").read_text("utf-8"))
ANSWERS = {
    **dict.fromkeys(["nanostring_table", "folder_rcc", "olink_npx", "qpcr_export", "folder_star_outputs"], 0),
    "tenx_multi": 0,
    "tenx_outs": 0,
    "tenx_two_genomes": 0,
    "qpcr_table": 1,
}


def read_text(tmp_path, text):
    (tmp_path / "export.txt").write_text(text, "utf-8")
    return nb.io.read_expression(tmp_path / "export.txt")


@pytest.mark.parametrize("name", ANSWERS)
def test_known_answers(name, tmp_path):
    call, expect = EXPECTED[name]["call"], EXPECTED[name]["expect"]
    expect = expect | expect.get("any_of", [{}])[ANSWERS[name]]
    adata = nb.io.read_expression(TABLES / call["read_expression"], call["samples"] and TABLES / call["samples"])
    if "log_transform" in call.get("then", []):
        nb.pp.log_transform(adata)
    if "collapse_probes" in call.get("then", []):
        adata = nb.pp.collapse_probes(adata)
    adata.write_h5ad(tmp_path / "copy.h5ad")
    frame = adata.to_df()
    assert sorted(frame.index) == sorted(expect.get("obs_names", frame.index))
    assert sorted(frame) == sorted(expect.get("var_names", expect.get("var_names_after_then", frame)))
    for sample, gene, value in expect.get("values", []):
        assert frame.loc[sample, gene] == pytest.approx(value)
    for low, high in expect.get("below", []):
        assert frame.loc[*low] < frame.loc[*high]
    for column, cells in expect.get("obs", {}).items():
        assert adata.obs.loc[expect["obs_names"], column.replace("*", "sample")].tolist() == cells


@pytest.mark.parametrize("cycle", ["CT", "Cт", "Cq"])
def test_wells_are_averaged_without_controls_and_omitted_wells(tmp_path, cycle):
    wells = [("a", "TP53", "20"), ("a", "TP53", "21"), ("a", "TP53", "Undetermined"), ("a", "MYC", "Undetermined")]
    wells += [("b", "TP53", "25.5"), ("b", "MYC", "30"), ("", "", "")]
    text = "* Block Type = 96-Well Block (0.2mL)\n" * 50 + "\n[Results]\n"
    text += f"Well\tOmit\tSample Name\tTarget Name\tTask\t{cycle}\tCt Mean\n"
    text += "".join(f"{i}\tfalse\t{s}\t{g}\tUNKNOWN\t{ct}\t22.2\n" for i, (s, g, ct) in enumerate(wells))
    text += "8\ttrue\tb\tMYC\tUNKNOWN\t12\t1.1\n9\tfalse\t\tMYC\tNTC\t38\t1.1\n\nAnalysis Type\tSingleplex\n"
    frame = read_text(tmp_path, text).to_df()
    assert frame.to_dict("index") == {"a": {"TP53": 20.5, "MYC": 40}, "b": {"TP53": 25.5, "MYC": 30}}


def test_bio_rad_writes_nan_for_no_amplification(tmp_path):
    text = ",Well,Fluor,Target,Content,Sample,Cq\n,A01,SYBR,MYC,Unkn-01,a,NaN\n,A02,SYBR,ACTB,Unkn-02,a,18.5\n"
    np.testing.assert_array_equal(read_text(tmp_path, text).X, [[40, 18.5]])


def test_different_conditions_are_not_averaged(tmp_path):
    with pytest.raises(ValueError, match="another 'Day'"):
        read_text(tmp_path, "Sample,Target,Day,Ct\na,MYC,0,20\na,MYC,7,25\nb,MYC,0,21\nb,MYC,7,26\n")


def test_olink_keeps_each_panels_assay_and_the_studys_controls(tmp_path):
    rows = [f"{s},{kind},OID{i},IL6,{i}.5\n" for s, kind in [("a", "case"), ("b", "control")] for i in (1, 2)]
    adata = read_text(tmp_path, "SampleID,Sample_Type,OlinkID,Assay,NPX\n" + "".join(rows))
    assert adata.var_names.tolist() == ["IL6", "IL6"]
    np.testing.assert_array_equal(adata.X, [[1.5, 2.5], [1.5, 2.5]])


def test_nanostring_class_may_come_first(tmp_path):
    text = "Code Class,Name,Accession,Avg Count,a,b\nLigation,LIG_POS_A,x,5,4,6\n"
    text += "Endogenous1,MYC,y,8,7,9\nHousekeeping,ACTB,z,2,1,3\n"
    assert read_text(tmp_path, text).to_df().to_dict("list") == {"MYC": [7, 9], "ACTB": [1, 3]}


def test_rcc_files_are_named_by_part_of_their_names(tmp_path):
    for path in (TABLES / "folder_rcc/rcc").iterdir():
        (tmp_path / path.name).write_text(path.read_text("utf-8").replace("ID,P0", "ID,lane"), "utf-8")
    adata = nb.io.read_expression(tmp_path, TABLES / "folder_rcc/samples.tsv")
    assert adata.obs_names.tolist() == ["P01", "P02", "P03", "P04"]
    assert nb.io.read_expression(tmp_path / path.name).shape == (1, 10)


def test_multi_is_found_from_a_folder_of_runs(tmp_path):
    shutil.copytree(TABLES / "tenx_multi", tmp_path / "run1")
    assert nb.io.read_expression(tmp_path).obs["sample"].value_counts().to_dict() == {"donor_A": 5, "donor_B": 5}


def test_rcc_collector_names_the_lanes_above_their_attributes(tmp_path):
    text = "File Name,,,a.RCC,b.RCC\nFOV Count,,,280,280\nCode Class,Name,Accession,,\n"
    text += "Positive,POS_A,x,900,800\nEndogenous,MYC,y,7,9\nHousekeeping,ACTB,z,1,3\n"
    assert read_text(tmp_path, text).to_df().T.to_dict("list") == {"a": [7, 1], "b": [9, 3]}


def test_a_corner_can_say_that_values_are_cycles(tmp_path):
    adata = read_text(tmp_path, "Gene (Ct),a,b\nMYC,25.5,28.5\nACTB,18.5,18.5\nTP53,27.5,26.5\n")
    nb.pp.log_transform(adata)
    assert adata.to_df()["MYC"].tolist() == [14.5, 11.5]


def test_an_export_without_rows_is_refused(tmp_path):
    with pytest.raises(ValueError, match="header but no rows"):
        read_text(tmp_path, "Well,Sample,Target,Cq\n")


def test_samples_with_the_other_decimal_mark_are_not_taken_for_annotation(tmp_path):
    rows = [f"{gene}\t2{k},5\t21,7\t22,25\t23,5\t24.4" for k, gene in enumerate(["TP53", "ESR1", "MYC", "EGFR"])]
    (tmp_path / "ct.tsv").write_text("\n".join(["gene\tP1\tP2\tP3\tP4\tP5", *rows]))
    with pytest.raises(ValueError, match=r"'P5'.*decimal mark"):
        nb.io.read_expression(tmp_path / "ct.tsv")


def test_cycles_in_the_first_column_are_not_taken_for_ids(tmp_path):
    (tmp_path / "ct.tsv").write_text("P1\tP2\tAssay\n27.3\t25.1\tTP53\nUndetermined\t24.2\tESR1\n22.1\t21.9\tMYC\n")
    with pytest.raises(ValueError, match="holds values"):
        nb.io.read_expression(tmp_path / "ct.tsv")
