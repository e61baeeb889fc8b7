"""Sphinx settings. Building the site runs the vignettes, and needs no internet."""

import shutil
import sys
from importlib.metadata import version as installed_version
from pathlib import Path

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS / "_extensions"))
# Sphinx reads only its own folder.
shutil.rmtree(DOCS / "vignettes", ignore_errors=True)
shutil.copytree(DOCS.parent / "vignettes", DOCS / "vignettes")

project = "nickbio"
author = copyright = "The nickbio developers"
release = installed_version("nickbio")

extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "api_reference",
    "cli_reference",
    "mathml",
]
exclude_patterns = ["_build"]
templates_path = ["_templates"]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4

nb_execution_mode = "force"
nb_execution_in_temp = True
nb_execution_raise_on_error = True
nb_execution_show_tb = True
nb_execution_timeout = 600
nb_merge_streams = True

default_role = "py:obj"
autosummary_ignore_module_all = False
autosummary_imported_members = True
autodoc_member_order = "bysource"
autodoc_typehints = "signature"
napoleon_google_docstring = False
# Keep an entry such as "positive, negative" whole, and read Returns as prose.
napoleon_use_param = False
napoleon_custom_sections = [("Attributes", "params_style"), "Returns"]
python_maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_math_renderer = "mathml"
html_title = f"nickbio {release}"
html_static_path = ["_static"]
html_css_files = ["site.css"]
copybutton_exclude = ".linenos, .gp, .go"
