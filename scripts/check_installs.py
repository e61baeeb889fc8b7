"""Install a wheel, an sdist and the git repository outside the checkout, and run the demo from each.

The environments borrow this one's dependencies, so that the check takes seconds. With --isolated each installs
its own.
"""

import json
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROBE = """
import sys, pathlib, nickbio as nb
package = pathlib.Path(nb.__file__).parent
whole = all((package / name).is_file() for name in ["py.typed", "r/scripts/shared-wire.R", "tl/published.toml"])
if not (package.is_relative_to(sys.prefix) and whole and len(nb.datasets.manifests())):
    sys.exit(f"{package} is not a whole installation")
"""


def check(requirement: str, folder: Path, *, isolated: bool) -> None:
    venv.create(folder)
    python = folder / "bin/python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", requirement]
    subprocess.run(install if isolated else [*install, "--no-deps"], check=True)
    if not isolated:
        (next(folder.glob("lib/*/site-packages")) / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.run([python, "-c", PROBE], cwd=folder, check=True)
    demo = [folder / "bin/nickbio", "demo", "--out", "demo", "--permutations", "19", "--repeats", "1"]
    subprocess.run(demo, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    print(f"{folder.name}: the demo gives {json.loads((folder / 'demo/results.json').read_text())['verdict']!r}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch) / "dist"
        subprocess.run([sys.executable, "-m", "hatchling", "build", "--directory", built], cwd=ROOT, check=True)
        sources = {
            "wheel": next(built.glob("*.whl")),
            "sdist": next(built.glob("*.tar.gz")),
            "git": f"git+{ROOT.as_uri()}",
        }
        for name, source in sources.items():
            check(str(source), Path(scratch) / name, isolated="--isolated" in sys.argv)
