import gzip
from pathlib import Path

import numpy as np
import pytest

import nickbio as nb
from nickbio.io._text import _bytes

CASES = Path(__file__).parents[1] / "cases"
MATRIX, FAMILY = "GSE_plain_series_matrix.txt", "GSE_series_table_family.soft"


@pytest.fixture
def edited(tmp_path):
    def write(name, old, new):
        text = (CASES / name).read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new, 1), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", [MATRIX, "GSE_lost_sample_family.soft", "GDS_full.soft"])
def test_a_file_cut_anywhere_is_refused(name, tmp_path):
    data = (CASES / name).read_bytes()
    if "lost" in name:
        data += data[data.index(b"^SAMPLE") :].replace(b"GSM1", b"GSM2")
    path = tmp_path / "cut.txt"
    path.write_bytes(data)
    assert nb.io.read_geo(path).n_vars == 2
    for length in range(len(data.rstrip()) - 1, -1, -7):
        path.write_bytes(data[:length])
        with pytest.raises(ValueError, match=r"cut\.txt"):
            nb.io.read_geo(path)


@pytest.mark.parametrize("name", [MATRIX, FAMILY])
def test_a_bad_checksum_is_refused(name, tmp_path):
    data = bytearray(gzip.compress((CASES / name).read_bytes() + b"\n" * 2**21))
    data[-6] ^= 1
    (tmp_path / "bad.gz").write_bytes(data)
    with pytest.raises(ValueError, match=r"bad\.gz is truncated or corrupt"):
        nb.io.read_geo(tmp_path / "bad.gz")


@pytest.mark.parametrize("name", [MATRIX, FAMILY, "GDS_full.soft"])
@pytest.mark.parametrize("size", [1, 37])
def test_chunk_boundaries_change_nothing(name, size, monkeypatch):
    whole = nb.io.read_geo(CASES / name)
    monkeypatch.setattr(_bytes, "CHUNK_BYTES", size)
    pieces = nb.io.read_geo(CASES / name)
    assert pieces.to_df().equals(whole.to_df())
    assert pieces.obs.equals(whole.obs)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (MATRIX, '"p1"\t1.5\t', '"p1"\t', "line 13: the row .*p1.* has 3 cells"),
        (MATRIX, '3.5\n"p2"\t4\t', '3.5\t4\n"p2"\t', "line 13: the row .*p1.* has 5 cells"),
        (MATRIX, "\t5\t", "\tinf\t", "line 14, row 'p2', column 'GSM2': 'inf' is infinite"),
        (MATRIX, '\t"group: control"', "", "line 8: .* 2 cells for 3 samples"),
        (MATRIX, '"ID_REF"\t"GSM1"', '"ID_REF"\t"GSM9"', "differ in GSM"),
        (FAMILY, "VALUE\np1\t1\n", "VALUE\np1\n", "line 42: the row 'p1' has 1 cells"),
        (FAMILY, "ID_REF\tVALUE", "ID_REF\tSIGNAL", "GSM1 has no VALUE column"),
    ],
)
def test_damage_is_located(name, old, new, message, edited):
    with pytest.raises(ValueError, match=message):
        nb.io.read_geo(edited(name, old, new))


def test_values_follow_accessions_and_ids_not_positions(edited):
    adata = nb.io.read_geo(edited(MATRIX, '"ID_REF"\t"GSM1"\t"GSM2"', '"ID_REF"\t"GSM2"\t"GSM1"'))
    assert adata.to_df().loc["GSM2", "p1"] == 1.5
    assert adata.obs.loc["GSM2", "group"] == "control"
    adata = nb.io.read_geo(edited(FAMILY, "VALUE\np1\t1\np2\t2", "VALUE\np3\t9\np1\t7"))
    np.testing.assert_equal(adata.to_df()[["p1", "p2", "p3"]].to_numpy(), [[7, np.nan, 9], [1, 2, np.nan]])


@pytest.mark.parametrize(
    ("cell", "column", "value"),
    [
        ("Group:Control", "group", "Control"),
        ("er/pr: +", "er_pr", "+"),
        ("status (0: no, 1: yes): 1", "status (0: no, 1: yes)", 1),
        ("DFS (0=no; 1=any (local) event: 1", "DFS (0=no; 1=any (local) event", 1),
        ("time: 12:30; fasted", "time", "12:30; fasted"),
        ("dose: 5 β\tunits", "dose", "5 β\tunits"),
        ("title: mine", "title", "mine"),
    ],
)
def test_characteristics_go_by_their_own_key(cell, column, value, edited):
    assert nb.io.read_geo(edited(MATRIX, "group: control", cell)).obs.loc["GSM2", column] == value


def test_a_series_table_with_conflicting_rows_is_not_joined(edited):
    with pytest.warns(UserWarning, match="differing rows for GSM2"):
        adata = nb.io.read_geo(edited(FAMILY, "12\tGSM1", "12\tGSM2"))
    assert "patient" not in adata.obs


def test_a_platform_file_chooses_and_annotates():
    adata = nb.io.read_geo(CASES / "GSE_two_platforms_family.soft", CASES / "GPL_multi_gene.txt")
    assert adata.obs_names.tolist() == ["GSM1"]
    assert adata.var.loc["p2", ["symbol", "entrez"]].tolist() == ["GENEA///GENEC", "1///3"]
    with pytest.raises(ValueError, match=r"none of the probes.*p1.*101"):
        nb.io.read_geo(CASES / MATRIX, CASES / "GPL_gene_assignment.txt")
    with pytest.raises(ValueError, match="no samples on the platform GPL7, only on GPL1"):
        nb.io.read_geo(CASES / MATRIX, "gpl7")


@pytest.mark.parametrize(
    "table",
    [
        "ID\tILMN_Gene\tEntrez_Gene_ID\tSymbol\nILMN_1\tTRP53\t22059\tTrp53",
        "ID\tNAME\tGENE\tGENE_SYMBOL\tGENE_NAME\n12\tA_51_P1\t22059\tTrp53\ttumour protein",
        "ID\tgene_assignment\n103\tNM_1 // Trp53 // tumour protein // 11 B3 // 22059",
    ],
    ids=["Illumina", "Agilent", "ST"],
)
def test_each_maker_gives_symbol_and_entrez(table, tmp_path):
    path = tmp_path / "platform.txt"
    path.write_text(f"^PLATFORM = GPL1\n!platform_table_begin\n{table}\n!platform_table_end\n")
    assert nb.io.read_platform(path).iloc[0, :2].tolist() == ["Trp53", "22059"]


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_geoparse_objects_convert_and_empty_ones_are_refused():
    import GEOparse

    path = CASES / "GSE_two_platforms_family.soft"
    record = GEOparse.get_GEO(filepath=str(path), silent=True)
    theirs, ours = nb.io.from_geoparse(record, "GPL2"), nb.io.read_geo(path, "GPL2")
    assert theirs.to_df().equals(ours.to_df())
    assert theirs.var.to_dict() == ours.var.to_dict()
    dataset = GEOparse.get_GEO(filepath=str(CASES / "GDS_full.soft"), silent=True)
    theirs, ours = nb.io.from_geoparse(dataset), nb.io.read_geo(CASES / "GDS_full.soft")
    assert (theirs.to_df().to_dict(), theirs.obs.to_dict()) == (ours.to_df().to_dict(), ours.obs.to_dict())
    with pytest.raises(ValueError, match="several platforms"):
        nb.io.from_geoparse(record)
    with pytest.raises(ValueError, match="holds no samples"):
        nb.io.from_geoparse(GEOparse.get_GEO(filepath=str(CASES / MATRIX), silent=True))


def test_both_number_parsers_agree(tmp_path):
    values = (2 ** np.random.default_rng(0).normal(3, 6, (200, 3))).round(6)
    head, _, _ = (CASES / MATRIX).read_text().partition('"p1"')
    rows = [f'"p{i}"\t' + "\t".join(map(str, row)) for i, row in enumerate(values.tolist())]
    # An empty line sends the table down the slower path.
    for gap in ("\n", "\n\n"):
        (tmp_path / MATRIX).write_text(head + gap.join(rows) + "\n!series_matrix_table_end\n")
        np.testing.assert_array_equal(nb.io.read_geo(tmp_path / MATRIX).X, values.T)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_character_far_into_a_streamed_file_is_read_rightly(encoding, tmp_path, monkeypatch):
    monkeypatch.setattr(_bytes, "CHUNK_BYTES", 64)
    sample = "^SAMPLE = GSM{}\n!Sample_platform_id = GPL1\n!Sample_characteristics_ch1 = dose: {}\n"
    doses = ["none"] * 1000 + ["5 µM", "5 €"]
    text = "".join(sample.format(number, dose) for number, dose in enumerate(doses))
    (tmp_path / "family.soft").write_text(text, encoding)
    assert nb.io.read_geo(tmp_path / "family.soft").obs["dose"].tolist()[-2:] == doses[-2:]
