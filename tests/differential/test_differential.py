import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose

import nickbio as nb


@pytest.fixture
def adata():
    group = np.tile(["ER+", "ER+/HER2-", "T.cell"], 4)
    obs = pd.DataFrame(
        {
            "group": group,
            "twin": group,
            "dose": np.arange(12) // 4,
            "site": "one",
            "id": list("abcdefghijkl"),
        },
        index=[f"s{i}" for i in range(12)],
    )
    return AnnData(np.random.default_rng(0).normal(size=(12, 30)), obs=obs)


def run(adata, design="~ group", **options):
    nb.tl.differential_expression(adata, design, **options)
    return nb.get.result(adata, "differential_expression")


@pytest.mark.parametrize("design", ["~ group", "~ 0 + group", "group", "~ factor(dose) + group"])
@pytest.mark.parametrize(
    ("contrast", "weights"),
    [
        ("T.cell - ER+", [-1, 0, 1]),
        ("ER+/HER2--ER+", [-1, 1, 0]),
        ("(groupT.cell + `ER+/HER2-`)/2 - groupER+", [-1, 0.5, 0.5]),
        ("-2*T.cell + ER+/HER2- * 2", [0, 2, -2]),
        ({"ER+": 1, "T.cell": -1}, [1, 0, -1]),
    ],
)
def test_a_contrast_of_levels_means_the_same_in_any_coding(adata, design, contrast, weights):
    adata.obs["dose"] = np.arange(12) // 6
    means = adata.to_df().groupby(adata.obs["group"]).mean()
    assert_allclose(run(adata, design, contrast=contrast).table["logFC"], weights @ means.to_numpy())


@pytest.mark.parametrize(
    "options",
    [{}, {"coef": 3}, {"coef": "groupT.cell"}, {"coef": "group[T.T.cell]"}, {"contrast": [0, 0, 1]}],
)
def test_each_way_to_name_the_last_coefficient_agrees(adata, options):
    assert_allclose(run(adata, **options).table, run(adata, contrast="T.cell - ER+").table)


def test_a_design_matrix_is_matched_by_sample_name(adata):
    matrix = adata.obs[["dose"]].assign(one=1)
    assert_allclose(run(adata, matrix[::-1], coef="dose").table, run(adata, "~ dose").table)


def test_samples_with_a_missing_term_are_left_out_with_their_levels(adata, caplog):
    adata.obs["dose"] = adata.obs["dose"].where(adata.obs["group"] != "ER+").astype("Int64")
    result = run(adata, "~ dose + group")
    assert (result.n_samples, result.tested) == (8, "groupT.cell")
    assert "4 samples" in caplog.text
    assert_allclose(result.table, run(adata[adata.obs["dose"].notna()].copy(), "~ dose + group").table)


def test_tests_that_would_mislead_are_refused(adata):
    with pytest.raises(ValueError, match="a mean and not a difference"):
        run(adata, "~ 0 + group")
    adata.X = np.exp(adata.X + 5)
    with pytest.raises(ValueError, match="do not look like logarithms"):
        run(adata)
    assert_allclose(run(adata, voom=False).table["AveExpr"], np.nanmean(adata.X, axis=0))


@pytest.mark.parametrize("term", ["C(group, contr.sum)", "C(group, contr.poly)", "C(group, contr.helmert)"])
def test_other_codings_keep_their_own_labels_and_compare_levels_alike(adata, term):
    assert not run(adata, f"~ {term}").tested.endswith(("T.cell", "HER2-"))
    assert_allclose(run(adata, f"~ {term}", contrast="T.cell - ER+").table, run(adata).table)
    with pytest.raises(ValueError, match="sum to zero"):
        run(adata, f"~ {term}", contrast="T.cell")


def test_text_is_ordered_as_in_r_and_a_factor_keeps_its_levels(adata):
    adata.obs["arm"] = np.tile(["Treated", "control"], 6)
    means = adata.to_df().groupby(adata.obs["arm"]).mean()
    assert_allclose(run(adata, "~ arm").table["logFC"], means.loc["Treated"] - means.loc["control"])
    expected = run(adata).table
    adata.obs["genotype"] = pd.Categorical(adata.obs["group"]).rename_categories(["AA", "Aa", "aa"])
    assert run(adata, "~ genotype").tested == "genotypeaa"
    assert_allclose(run(adata, "~ genotype", contrast="aa - AA").table, expected)


@pytest.mark.parametrize(
    ("design", "options", "message"),
    [
        ("~ dose + group + twin", {}, r"full rank: the columns \['groupER\+/HER2-', 'groupT.cell', 'twinER"),
        ("~ id", {}, "12 coefficients for 12 samples"),
        ("~ dose + site", {}, "'site' has only the levels"),
        ("~ grop", {}, "`grop` is not present.*'group'"),
        ("~ group +* dose", {}, "cannot be built"),
        ("dose ~ group", {}, "no left side"),
        ("~ log(dose)", {}, "infinite values"),
        (np.ones((3, 1)), {}, "3 rows, but there are 12"),
        ("~ group", {"coef": "groupB"}, "Unknown coefficient 'groupB'.*groupT.cell"),
        ("~ group", {"coef": 1}, "counted from 1"),
        ("~ group", {"coef": [2, 3]}, "jointly with `tl.limma`"),
        ("~ group", {"coef": 2, "contrast": "T.cell"}, "not both"),
        ("~ group", {"contrast": "T.cells - ER+"}, "Unknown contrast.*'T.cells' names no"),
        ("~ group + dose", {"contrast": "T.cell * dose"}, "not a weighted sum"),
        ("~ group", {"contrast": "T.cell - 1"}, "not a weighted sum"),
        ("~ group", {"contrast": "T.cell / 0"}, "not a weighted sum"),
        ("~ group", {"contrast": "T.cell()"}, "not a weighted sum"),
        ("~ group", {"contrast": "T.cell + ER+"}, "must sum to zero"),
        ("~ group", {"contrast": "T.cell - T.cell"}, "tests nothing"),
        ("~ group", {"contrast": [1, -1]}, "one weight for each"),
    ],
)
def test_bad_input_names_the_cause(adata, design, options, message):
    with pytest.raises(ValueError, match=message):
        run(adata, design, **options)
