"""Machines with little memory, or nowhere to write."""

import subprocess
import sys
from pathlib import Path

import pytest

import nickbio as nb
from nickbio import _memory

GB = 10**9


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/job/step",
            {
                "job/step/memory.max": "max",
                "job/memory.max": 0.5 * GB,
                "job/memory.current": 0.4 * GB,
                "job/memory.stat": f"anon 1\ninactive_file {GB // 10}",
            },
        ),
        (
            "5:cpu:/\n4:memory:/docker/seen-only-from-outside",
            {"memory/memory.limit_in_bytes": 0.5 * GB, "memory/memory.usage_in_bytes": 0.3 * GB},
        ),
    ],
    ids=["batch job", "container"],
)
def test_the_memory_check_knows_a_control_group(tmp_path, monkeypatch, membership, files):
    for name, content in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content if isinstance(content, str) else f"{content:.0f}\n")
    monkeypatch.setattr(_memory, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(_memory, "_CGROUPS", tmp_path)
    _memory.require_memory(0.19 * GB, "This", "")
    with pytest.raises(MemoryError, match=r"0\.3 GB of memory, and 0\.2 GB is free"):
        _memory.require_memory(0.3 * GB, "This", "")


@pytest.mark.parametrize("limit", ["ulimit -v 300000;", "ulimit -d 300000;", "SLURM_MEM_PER_NODE=300"])
def test_the_memory_check_knows_the_limits_of_a_process(limit):
    script = "from nickbio._memory import free_memory; print(free_memory())"
    free = subprocess.check_output(["sh", "-c", f'{limit} "$0" -c "$1"', sys.executable, script])
    assert 0.1 * GB < int(free) < 0.31 * GB


def test_code_is_compiled_where_no_cache_can_be_written(tmp_path):
    # Not even the superuser can make a folder where a file is.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "program.py").write_text(
        "from nickbio._jit import njit\n@njit(cache=True)\ndef double(x): return 2 * x\nprint(double(21))"
    )
    environment = {"HOME": str(tmp_path / "__pycache__"), "PYTHONPATH": str(Path(nb.__file__).parents[1])}
    assert subprocess.check_output([sys.executable, tmp_path / "program.py"], env=environment) == b"42\n"


def test_all_cached_code_is_compiled_that_way():
    sources = {path.name: path.read_text(encoding="utf-8") for path in Path(nb.__file__).parent.rglob("*.py")}
    assert [name for name, text in sources.items() if "cache=True" in text and "_jit import" not in text] == []
