"""Whatever goes wrong, earlier results and the user's files stay as they were."""

import errno
import itertools
import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import anndata
import pytest
from typer.testing import CliRunner

import nickbio as nb
from nickbio.cli import app
from nickbio.cli._record import RECORD
from nickbio.tl import analyze

ANALYZE = "analyze data.h5ad --target outcome --out out --permutations 3 --repeats 1"
PREDICT = "predict out data.h5ad --out scores.csv"
CONVERT = "convert data.h5ad --genes --out copy.h5ad"
RELEASED = Path(__file__).parents[1] / "evaluation/stored/format-1"


def run(command):
    return CliRunner().invoke(app, command.split())


def succeed(command):
    result = run(command)
    assert result.exit_code == 0, result.output or result.exception


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def fails_harmlessly(command, message):
    before, result = contents(), run(command)
    assert result.exit_code == 1
    assert message in result.output
    assert contents() == before


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        nb.datasets.simulate(n_samples=30, n_genes=40, n_modules=1).write_h5ad("data.h5ad")
        for command in (f"{ANALYZE} --signature-size 5", PREDICT, CONVERT):
            succeed(command)
        nb.tl.analyze(second := anndata.read_h5ad("data.h5ad"), "outcome", n_permutations=3, n_repeats=1, rng=1)
    return folder, second.uns["analyze"]


@pytest.fixture(autouse=True)
def analyses(first_run, tmp_path, monkeypatch):
    """Work in a copy of the first run. A later analysis takes no time, and is listed here."""
    folder, second = first_run
    done = []
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "work"))
    monkeypatch.setattr(nb.tl, "analyze", lambda adata, **_: done.append(adata.uns.update(analyze=second)))
    monkeypatch.setattr("nickbio.report._write.render", lambda *_, **options: "page")
    return done


def forget():
    for record in Path().rglob(RECORD):
        record.unlink()


def test_a_rerun_replaces_its_own_output():
    before = Path("out/results.json").read_text()
    for command in (ANALYZE, PREDICT, CONVERT):
        succeed(command)
    assert Path("out/results.json").read_text() != before
    assert not Path("out/short_signature.json").exists()
    assert Path("out/earlier-1/short_signature.json").exists()


def test_without_their_checksums_files_are_not_replaced():
    forget()
    for command in (ANALYZE, PREDICT, CONVERT):
        fails_harmlessly(command, "--force")


def test_files_are_synced_before_they_are_renamed_and_their_folder_after(monkeypatch):
    events, replace = [], os.replace
    monkeypatch.setattr(os, "fsync", lambda descriptor: events.append(os.fstat(descriptor).st_ino))
    monkeypatch.setattr(os, "replace", lambda *paths: events.append("rename") or replace(*paths))
    with nb.io.atomic_path("out/notes.txt") as draft:
        draft.write_text("done")
    assert events == [Path("out/notes.txt").stat().st_ino, "rename", Path("out").stat().st_ino]


def test_force_replaces_the_files_of_format_1():
    shutil.rmtree("out")
    Path("out").mkdir()
    for name in ("results.json", "signature.json", "data.h5ad"):
        shutil.copyfile(RELEASED / name, f"out/{name}")
    fails_harmlessly(ANALYZE, "--force")
    succeed(f"{ANALYZE} --force")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("out/genes.csv", b"G1,", b"mine,"),
        ("out/predictions.csv", b"0.", b"1."),
        ("out/results.json", b'"n_samples": 30', b'"n_samples": 31'),
        ("out/signature.json", b'"G1"', b'"mine"'),
        ("out/report.html", b"</html>", b"</html>a note"),
        ("scores.csv", b"\r\n", b",checked\r\n"),
    ],
)
def test_a_changed_file_is_refused_before_the_work(analyses, name, old, new):
    Path(name).write_bytes(Path(name).read_bytes().replace(old, new))
    fails_harmlessly(PREDICT if name == "scores.csv" else ANALYZE, name)
    assert not analyses


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (ANALYZE.replace("out out", "out mine"), "mine/genes.csv"),
        (ANALYZE.replace("out out", "out mine"), "mine/results.json"),
        ("predict out data.h5ad --out mine/scores.csv", "mine/scores.csv"),
        ("convert data.h5ad --out mine/cells.h5ad", "mine/cells.h5ad"),
    ],
)
def test_only_force_replaces_a_file_of_the_user(command, name):
    Path("mine").mkdir()
    Path(name).write_bytes(mine := b"sample,score\r\nanna,0.5\r\n")
    fails_harmlessly(command, "--force")
    succeed(f"{command} --force")
    assert Path(name).read_bytes() != mine


def test_no_command_replaces_part_of_another_commands_run():
    fails_harmlessly("predict out data.h5ad --out out/predictions.csv", "written by nickbio analyze")
    fails_harmlessly("convert data.h5ad --out out/data.h5ad", "written by nickbio analyze")


def test_a_file_of_the_user_named_like_an_optional_output_stays():
    Path("out/short_signature.json").write_text("mine")
    succeed(f"{ANALYZE} --force")
    assert Path("out/short_signature.json").read_text() == "mine"


def test_a_model_without_a_signature_leaves_none_of_an_earlier_run(monkeypatch):
    monkeypatch.setattr(nb.tl, "analyze", analyze)
    succeed(f"{ANALYZE} --model knn")
    assert {path.name for path in Path("out").iterdir()} == {
        RECORD,
        "earlier-1",
        "report.html",
        "results.json",
        "predictions.csv",
        "data.h5ad",
    }
    fails_harmlessly("validate out data.h5ad --target outcome --out checked", "has no signature")


def test_a_read_only_file_stays_even_with_force(analyses):
    Path("out/genes.csv").chmod(0o444)
    fails_harmlessly(f"{ANALYZE} --force", "genes.csv is read-only")
    assert not analyses


def test_force_does_not_overwrite_a_file_of_an_input_folder():
    Path("counts").mkdir()
    Path("counts/s1.csv").write_text("gene,count\nG1,5\n")
    fails_harmlessly("predict out counts --out counts/s1.csv --force", "inside the input counts")


def test_a_file_changed_during_the_work_stays(monkeypatch):
    def slow_page(*_, **options):
        Path("out/genes.csv").write_text("mine")
        return "page"

    expected = contents() | {Path("out/genes.csv"): b"mine"}
    monkeypatch.setattr("nickbio.report._write.render", slow_page)
    assert run(ANALYZE).exit_code == 1
    assert contents() == expected


@pytest.mark.parametrize("first_to_fail", [0, 3, 6])
@pytest.mark.parametrize("has_links", [True, False])
def test_a_failed_rename_leaves_the_earlier_run_whole(monkeypatch, first_to_fail, has_links):
    replace, count = os.replace, itertools.count()

    def broken(*_):
        raise OSError(errno.EIO, "Input/output error")

    def failing(draft, path):
        return (broken if not Path(path).name.startswith(".") and next(count) >= first_to_fail else replace)(
            draft, path
        )

    monkeypatch.setattr(os, "replace", failing)
    if not has_links:
        monkeypatch.setattr(os, "link", broken)
    fails_harmlessly(ANALYZE, "Input/output error")


def test_running_out_of_memory_is_explained(monkeypatch):
    monkeypatch.setattr("nickbio.report._write.render", lambda *_, **__: bytearray(2**60))
    fails_harmlessly(ANALYZE, "Error: The memory ran out. Use fewer")
    fails_harmlessly(ANALYZE.replace("out out", "out new/folder"), "The memory ran out")


def test_another_failure_at_the_memory_limit_is_put_down_to_it(monkeypatch):
    def no_thread(*_, **__):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(nb.tl, "analyze", no_thread)
    assert isinstance(run(ANALYZE).exception, RuntimeError)
    monkeypatch.setattr("nickbio._memory.free_memory", lambda: 10**6)
    fails_harmlessly(ANALYZE, "The memory ran out (can't start new thread)")


def test_a_full_disk_while_writing_h5ad():
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    before = contents()
    command = [sys.executable, "-B", "-m", "nickbio", *CONVERT.split()]
    result = subprocess.run(command, preexec_fn=small_disk, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: Could not write")
    assert result.stderr.count("\n") == 1
    assert contents() == before


@pytest.mark.parametrize("renames", [0, 2], ids=["while writing", "while renaming"])
def test_sigterm_leaves_no_temporary_file(renames):
    script = f"""
import itertools, os, pathlib, signal
from nickbio.io._write._atomic import atomic_path, atomic_paths
replace, count = os.replace, itertools.count()
os.replace = lambda *paths: signal.raise_signal(signal.SIGTERM) if next(count) == {renames} else replace(*paths)
with atomic_paths([pathlib.Path("out", name) for name in ("genes.csv", "new.csv", "results.json")]) as drafts:
    drafts[0].write_text("patients"), drafts[1].write_text("patients")
    with atomic_path(drafts[2]) as inner:
        inner.write_text("patients")
"""
    before = contents()
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGTERM
    assert contents() == before


def test_a_closed_pipe_is_no_error_and_stops_no_work():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "nickbio", "convert", "data.h5ad", "--out", "new.h5ad"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")
    assert anndata.read_h5ad("new.h5ad").shape == (30, 40)
