import gzip
import hashlib
import io
import time
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import nickbio as nb
from nickbio.datasets import _download

CASES = Path(__file__).parents[1] / "io" / "cases"
FAMILY = "/geo/series/GSEnnn/GSE1/soft/GSE1_family.soft.gz"
MATRICES = "/geo/series/GSEnnn/GSE1/matrix/"
PAGE = (CASES / "GPL_html.txt").read_bytes()


def packed(name):
    return gzip.compress((CASES / name).read_bytes())


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, case in members.items():
            archive.write(CASES / case, f"{name}.txt")
    return buffer.getvalue()


def cached():
    return [path.name for path in nb.datasets.cache_dir().rglob("*") if path.is_file()]


GOOD = packed("GSE_series_table_family.soft")


def cut_short(handler):
    handler.send_response(200)
    handler.send_header("Content-Length", str(len(GOOD)))
    handler.end_headers()
    handler.wfile.write(GOOD[:50])


def busy(handler):
    handler.send_response(429)
    handler.send_header("Retry-After", "7")
    handler.end_headers()


def test_a_series_is_downloaded_once(server):
    server.files[FAMILY] = GOOD
    first, second = nb.datasets.geo("gse1"), nb.datasets.geo("GSE1")
    assert dict(server.requests) == {FAMILY: 1}
    assert first.obs["relapse (1=yes)"].tolist() == [0, 1]
    assert second.uns["geo"]["sha256"] == hashlib.sha256(GOOD).hexdigest()


def test_passing_faults_are_waited_out(server, monkeypatch):
    pauses = []
    monkeypatch.setattr(_download.time, "sleep", pauses.append)
    server.files[FAMILY] = [404, busy, cut_short, GOOD]
    assert nb.datasets.geo("GSE1").shape == (2, 2)
    assert pauses == [0.001, 7, 0.004]


@pytest.mark.parametrize(
    ("retry_after", "pause"),
    [("Thu, 01 Jan 1970 00:00:30 GMT", 20), ("Thu Jan  1 00:00:05 1970", 0.001), ("9999", 60), ("soon", 0.001)],
)
def test_throttling_is_waited_out_for_as_long_as_the_server_asks(server, monkeypatch, retry_after, pause):
    def throttled(handler):
        handler.send_response(403)
        handler.send_header("Retry-After", retry_after)
        handler.end_headers()

    pauses = []
    monkeypatch.setattr(_download, "time", SimpleNamespace(sleep=pauses.append, time=lambda: 10))
    server.files[FAMILY] = [throttled, 403, 403, GOOD]
    assert nb.datasets.geo("GSE1").shape == (2, 2)
    assert pauses == [pause, 0.002, 0.004]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (403, "refused .* 4 times .HTTP 403.*limiting requests"),
        (404, "GEO did not give GSE1.*HTTP 404.*Check the accession"),
        (503, "in 4 tries: HTTP 503"),
        (cut_short, "cut short"),
        (PAGE, "HTML page"),
        (gzip.compress(PAGE), "HTML page"),
        (GOOD[:-20], "truncated"),
        (b"", "empty file"),
        (b"Try again later.\n", "not a GEO file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_answer_is_never_cached(answer, message, server):
    server.files[FAMILY] = answer
    with pytest.raises(OSError, match=message) as error:
        nb.datasets.geo("GSE1")
    assert FAMILY in str(error.value)
    assert cached() == []
    server.files[FAMILY] = GOOD
    assert nb.datasets.geo("GSE1").n_obs == 2


def test_a_silent_server_times_out(server, monkeypatch):
    monkeypatch.setenv("NICKBIO_TIMEOUT", "0.02")
    server.files[FAMILY] = lambda handler: time.sleep(0.3)
    with pytest.raises(OSError, match="timed out"):
        nb.datasets.geo("GSE1")


def test_an_accession_cannot_name_another_path(server):
    with pytest.raises(ValueError, match="not a GEO accession"):
        nb.datasets.geo("GSE1/../GSE2")
    with pytest.raises(ValueError, match="release number"):
        nb.datasets.string(version="../1")
    assert not server.requests


@pytest.mark.parametrize(
    "platform",
    [
        "/geo/platforms/GPLnnn/GPL1/annot/GPL1.annot.gz",
        "/geo_web/query/acc.cgi?targ=self&acc=GPL1&form=text&view=full",
    ],
)
def test_a_matrix_gets_its_platform(platform, server):
    server.files[MATRICES + "GSE1_series_matrix.txt.gz"] = packed("GSE_plain_series_matrix.txt")
    server.files[platform] = packed("GPL_quotes.txt")
    with pytest.warns(UserWarning, match="lacks any series tables"):
        assert nb.pp.collapse_probes(nb.datasets.geo("GSE1")).var_names.tolist() == ["GENEA", "GENEB"]
    server.requests.clear()
    assert nb.datasets.geo("GSE1", layout="matrix").var["symbol"].tolist() == ["GENEA", "GENEB"]
    assert not server.requests


def test_matrices_of_several_platforms_need_a_choice(server):
    server.files[MATRICES] = b'<html><a href="GSE1-GPL1_series_matrix.txt.gz"><a href="GSE1-GPL2_series_matrix.txt.gz">'
    server.files[MATRICES + "GSE1-GPL1_series_matrix.txt.gz"] = packed("GSE_plain_series_matrix.txt")
    with pytest.raises(ValueError, match="GPL1 and GPL2"):
        nb.datasets.geo("GSE1", layout="matrix")
    assert nb.datasets.geo("GSE1", "GPL1", layout="matrix", complete=False).shape == (3, 2)


def test_a_dataset(server):
    server.files["/geo/datasets/GDS1nnn/GDS1234/soft/GDS1234.soft.gz"] = packed("GDS_full.soft")
    assert nb.datasets.geo("GDS1234").var["entrez"].tolist() == ["11", "12"]


def test_a_sequencing_series_takes_ncbi_counts(server):
    server.files[FAMILY] = packed("GSE_no_tables_family.soft")
    with pytest.raises(OSError, match="supplementary files"):
        nb.datasets.geo("GSE1")
    counts = "type=rnaseq_counts&acc=GSE1&format=file&file=GSE1_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    genes = "format=file&type=rnaseq_counts&file=Human.GRCh38.p13.annot.tsv.gz"
    server.files[f"/geo_web/download/?{counts}"] = gzip.compress(b"GeneID\tGSM2\tGSM1\n11\t5\t7\n")
    server.files[f"/geo_web/download/?{genes}"] = gzip.compress(b"GeneID\tSymbol\tEnsemblGeneID\n11\tNATP\t\n")
    adata = nb.datasets.geo("GSE1")
    assert adata.X.tolist() == [[7], [5]]
    assert adata.var.loc["11", ["symbol", "entrez"]].tolist() == ["NATP", "11"]


def test_networks_come_from_the_addresses_in_their_manifests(server):
    def serve(name, body):
        address = str(nb.datasets.manifest(name).address)
        server.files[address.replace(_download._ADDRESSES[name.upper()], f"/{name}")] = body

    serve("biogrid", zipped(all="biogrid.tab3.txt"))
    serve("intact", zipped(human="intact.mitab27.txt", human_negative="biogrid.mitab25.txt"))
    serve("string", gzip.compress(b"protein1 protein2 combined_score\n9606.A 9606.B 700\n9606.A 9606.C 699\n"))
    info = b"#string_protein_id\tpreferred_name\n9606.A\tTP53\n9606.B\tATM\n9606.C\tMYC\n"
    server.files["/string/protein.info.v12.0/9606.protein.info.v12.0.txt.gz"] = gzip.compress(info)
    assert set(nb.datasets.biogrid().genes) == {"GENEA", "GENEB", "GENEE"}
    assert set(nb.datasets.intact().genes) == {"GENEA", "GENEB"}
    with pytest.warns(UserWarning, match="3 proteins, but the manifest expects 19,699"):
        assert set(nb.datasets.string().genes) == {"TP53", "ATM"}
