from dataclasses import replace
from itertools import combinations

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D
from numpy.testing import assert_allclose

import nickbio as nb
from nickbio._errors import ArgumentError

CASES = [(name, {}) for name in nb.pl.__all__ if name != "flow"] + [
    *[(name, {"key": "validate"}) for name in ("flow", "calibration", "decision_curve", "comparison")],
    ("pca", {"kind": "variance"}),
    ("pca", {"color": "kind"}),
    ("subnetwork", {"n_genes": 60}),
    *[(name, {"key": "classes"}) for name in ("roc", "confusion", "weights", "pathways")],
    *[("predictions", {"key": key}) for key in ("classes", "survival", "continuous", "predict")],
]


def texts(artists):
    return [artist.get_text() for artist in artists]


def outline(text):
    """The rectangle that a text covers, turned as the text is."""
    centre, angle = Text.get_window_extent(text).get_points().mean(axis=0), text.get_rotation()
    text.set(rotation=0, rotation_mode="default")
    size = Text.get_window_extent(text).size - 2
    place = Affine2D().translate(-0.5, -0.5).scale(*size).rotate_deg(angle).translate(*centre)
    return Path.unit_rectangle().transformed(place)


@pytest.mark.parametrize(("name", "options"), CASES, ids=str)
def test_labels_stay_apart_and_inside_the_figure(everything, name, options, monkeypatch):
    settings = dict(mpl.rcParams)
    try:
        figure = getattr(nb.pl, name)(everything, **options).figure
    except ArgumentError:  # a figure of follow-up, which the analysis of two classes lacks
        figure = getattr(nb.pl, name)(everything, "validate", **options).figure
    drawn, draw = set(), Text.draw
    monkeypatch.setattr(Text, "draw", lambda text, renderer: (drawn.add(text), draw(text, renderer)))
    figure.canvas.draw()

    outlines = {text: outline(text) for text in drawn if text.get_text() and text.get_visible()}
    assert len(outlines) > 3
    assert [texts(pair) for pair in combinations(outlines, 2) if Path.intersects_path(*map(outlines.get, pair))] == []
    assert [text for text, path in outlines.items() if not all(figure.bbox.contains(*xy) for xy in path.vertices)] == []
    assert dict(mpl.rcParams) == settings


def test_a_given_ax_is_used_and_its_figure_left_alone(everything):
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3))
    assert nb.pl.weights(everything, ax=right) is right
    assert plt.get_fignums() == [figure.number]
    assert figure.get_size_inches().tolist() == [9, 3]
    assert not left.has_data()


def test_the_container_the_analysis_and_its_part_give_one_figure(everything):
    analysis = nb.get.result(everything)
    for source in (everything, analysis, analysis.network_test):
        ax = nb.pl.null(source)
        assert sum(bar.get_height() for bar in ax.patches) == 5
        real, none = (line.get_xdata()[0] for line in ax.lines)
        assert (real, none) == (analysis.auc_nick, analysis.auc_no_network)


def test_a_null_of_equal_scores_is_drawn(everything):
    test = nb.get.result(everything).network_test
    perfect = replace(test, null=np.array([1.0, 1 - 1e-16]), observed=1.0, no_network=1.0)
    assert sum(bar.get_height() for bar in nb.pl.null(perfect).patches) == 2


def test_a_result_of_its_own_comes_before_the_part_of_an_analysis(everything):
    assert texts(nb.pl.sweep(everything).get_xticklabels()) == ["5", "20", "50"]
    assert texts(nb.pl.sweep(everything, "analyze").get_xticklabels()) == ["0", "0.1", "1", "10"]


def test_the_area_under_the_drawn_curve_is_the_auc(everything):
    curve = nb.pl.roc(everything).lines[-1]
    assert np.trapezoid(curve.get_ydata(), curve.get_xdata()) == pytest.approx(nb.get.result(everything).auc, abs=0.01)


def test_confusion_has_observed_rows_and_predicted_columns(everything):
    result = nb.get.result(everything, "classes").cross_validation
    classes = result.confusion["observed"].unique()
    table = result.predictions
    for cell in nb.pl.confusion(result).texts:
        column, row = cell.get_position()
        count = ((table["observed"] == classes[row]) & (table["prediction"] == classes[column])).sum()
        assert cell.get_text() == str(count)


def test_numbers_at_risk_count_the_samples_still_followed(everything):
    ax = nb.pl.survival(everything, "survival")
    cells = [(text.xy[0], int(text.get_text())) for text in ax.texts if text.get_text().isdigit()]
    counts = pd.DataFrame(cells).groupby(0)[1].sum()
    assert [text for text in texts(ax.texts) if not text.isdigit()] == ["At risk", "Low", "High"]
    assert len(counts) > 2
    assert counts.tolist() == [(everything.obs["time"] >= time).sum() for time in counts.index]


def test_survival_has_its_unit_and_each_group_s_band(everything):
    ax, table = nb.pl.survival(everything, "validate"), nb.get.result(everything, "validate").survival
    assert ax.get_xlabel() == r"Follow-up (\$days^\$)"
    for band, (_, curve) in zip(ax.collections, table.groupby("group", sort=False), strict=True):
        assert band.get_paths()[0].vertices[:, 1].min() == pytest.approx(curve["low"].min())


def test_hazard_ratios_stand_in_the_rows_that_name_them(everything):
    result, ax = nb.get.result(everything, "validate"), nb.pl.hazard_ratios(everything, "validate")
    assert texts(ax.get_yticklabels())[:3] == ["Score, alone", "Score, adjusted", "age"]
    assert_allclose(ax.lines[0].get_xydata(), [[result.hazard_ratio, 0], [result.adjusted_hazard_ratio, 1]])


def test_the_decision_curve_cuts_off_no_model(everything):
    result = nb.get.result(everything, "validate")
    table, at = result.decision_curve, result.decision_curve["threshold"]
    own = table.assign(model=0.1 - 0.1 * at / (1 - at), treat_all=0.1 - at)
    joint = replace(result.joint, decision_curve=table.assign(model=0.3))
    ax = nb.pl.decision_curve(replace(result, decision_curve=own, joint=joint))
    drawn = np.concatenate([line.get_ydata() for line in ax.lines[:2]])
    assert ax.get_ylim()[0] < drawn.min() < -0.25
    assert ax.get_ylim()[1] > drawn.max() == 0.3
    assert ax.get_xlim()[1] > 0.75


def test_weights_are_drawn_per_standard_deviation(everything):
    top = nb.get.result(everything).genes.sort_values("effect", key=abs, ascending=False).head(8)
    dots = np.vstack([line.get_xydata() for line in nb.pl.weights(everything, n_genes=8).lines[1:3]])
    spread = everything.to_df()[top["gene"]].std(ddof=0).to_numpy()
    assert_allclose(dots[dots[:, 1].argsort(), 0], top["weight"] * spread, rtol=0.02)


def test_the_subnetwork_draws_exactly_the_edges_among_its_genes():
    adata = nb.datasets.simulate(n_samples=40, n_genes=100)
    nb.tl.analyze(adata, "outcome", n_permutations=1, n_repeats=1, protocol="paper", n_jobs=1)
    ax = nb.pl.subnetwork(adata, n_genes=25)
    at = {tuple(text.xy): text.get_text() for text in ax.texts}
    drawn = {frozenset(at[tuple(end)] for end in chord.vertices[::2]) for chord in ax.collections[0].get_paths()}
    edges = nb.get.network(adata).subgraph(list(at.values())).edges()
    assert len(at) == 25
    assert drawn == set(map(frozenset, edges[["gene_a", "gene_b"]].to_numpy()))


def test_a_joint_test_shows_each_gene_s_largest_change(everything):
    table = pd.DataFrame({"Coef1": [1.0, 0.5, np.nan], "Coef2": [-2.0, 0.1, np.nan], "P.Value": [0.0, 0.1, np.nan]})
    table["adj.P.Val"] = table["P.Value"]
    joint = replace(nb.get.result(everything, "differential_expression"), table=table)
    assert [text.xy for text in nb.pl.volcano(joint).texts] == [(-2.0, 300.0), (0.5, 1.0)]


def test_a_label_that_starts_with_an_underscore_is_in_the_legend(everything):
    assert "_hidden" in texts(nb.pl.roc(everything, "classes").get_legend().get_texts())


@pytest.mark.parametrize(
    ("name", "key", "field"),
    [
        ("duplicates", "find_duplicates", "table"),
        ("enrichment", "enrich", "table"),
        ("subnetwork", "analyze", "edges"),
    ],
)
def test_an_empty_result_says_so(everything, name, key, field):
    result = nb.get.result(everything, key)
    ax = getattr(nb.pl, name)(replace(result, **{field: getattr(result, field).head(0)}))
    assert not ax.axison
    assert "no " in ax.texts[0].get_text().lower()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("roc", {"key": "survival"}, "needs a target with classes"),
        ("survival", {}, "needs a follow-up time"),
        ("null", {"key": "pca"}, "cannot draw a PrincipalComponents.*tl.permutation_test"),
        ("forest", {"key": "absent"}, "no result 'absent'"),
        ("stability", {"key": "analyze"}, "Run `tl.stability`"),
        ("weights", {"n_genes": 0}, "number of genes is 0"),
        ("volcano", {"fdr": 5}, "fdr is 5"),
        ("pca", {"kind": "scree"}, "Use 'scores' or 'variance'"),
        ("pca", {"color": "age"}, "60 levels"),
    ],
)
def test_a_wrong_request_is_explained_and_leaves_no_figure(everything, name, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(nb.pl, name)(everything, **options)
    assert plt.get_fignums() == []
