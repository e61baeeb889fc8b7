"""What was done, in the words of a manuscript. Every statement rests on what the result recorded."""

from collections.abc import Sequence
from importlib.metadata import version

from .. import evaluation as results
from .._params import ModelSettings
from ..evaluation._performance._performance import METRIC_NAMES
from ..notes import Note, _samples, _scoring, notes_of
from ..pl._words import outcome_words, time_words
from ._blocks import listed, quoted
from ._heading import origin
from ._names import covariate_words, is_tuned, joint_words, model_title, model_titles
from ._prediction import cut_words

_NICK = (
    "where X holds the prepared expression values and B is the Laplacian of the gene network (NICK; Lavi et al. 2012)"
)
_KERNELS = {
    None: "on the genes, without a network",
    "combinatorial": f"with the network-induced kernel X(I + βB)⁻¹Xᵀ, {_NICK}",
    "normalized": f"with the network-induced kernel X(I + βB)⁻¹Xᵀ, {_NICK}, normalised by degree",
    "equalized": (
        f"with the network-induced kernel X√D(I + βB)⁻¹√DXᵀ, {_NICK}. D, the diagonal of I + βB, gives every "
        "gene the same weight, and edge weights were scaled to a mean weighted degree of 10"
    ),
    "spectral": "on expression filtered by exp(−βB), B being the Laplacian of the gene network",
}
_MEASURES = {
    "auc": "the area under the ROC curve (AUC)",
    "c_index": "Harrell's concordance index (C-index)",
    "r2": "the coefficient of determination (R²)",
}
_NULLS = {
    "shuffle": "shuffling gene names among the linked genes",
    "degree": "shuffling gene names among genes of similar degree",
    "rewire": "rewiring edges so that each gene kept its degree",
}
_HARMONIZED = {
    "zscore": "after each gene was shifted and scaled to its training mean and standard deviation",
    "center": "after each gene was shifted to its training mean",
    "none": "without harmonisation",
}
_SUMMED = {"zscore": "the cohort's z-scores", "center": "the centred values", "none": "the unstandardised values"}
_CORRECTED = "95% intervals corrected for the overlap of training sets (Nadeau and Bengio 2003)"
_BOOTSTRAP = "95% intervals from a bootstrap over patients"
# The paragraphs on performance say these in their place, also for results stored without records.
_DONORS = (_samples.GIVEN_DONORS, _samples.NAMED_DONORS, _samples.ALIKE_DONORS)
_SCORING = (_scoring.LOST_GENES, *_scoring.PUBLISHED_SUMS.values(), _scoring.OVERLAP_LEFT_OUT, _scoring.OVERLAP_KEPT)
_SAID_LATER = {kind.name for kind in (*_DONORS, *_SCORING, *_scoring.HARMONIZED.values())}


def _listed(values: Sequence[float]) -> str:
    return "{" + ", ".join(f"{value:g}" for value in values) + "}"


def _from_notes(notes: Sequence[Note]) -> list[str]:
    return list(filter(None, dict.fromkeys(note.methods() for note in notes)))


def _outcome(result: results.Result) -> str:
    if result.params["horizon"] is None:
        return f"the {outcome_words(result)}" if result.params["time"] else outcome_words(result)
    if result.params.get("censoring_weights", True):
        return f"{outcome_words(result)} (weighting samples by the inverse probability of being uncensored)"
    return f"{outcome_words(result)} (leaving out samples censored earlier)"


def _settings(settings: ModelSettings) -> str:
    betas, Cs = settings["betas"], settings["Cs"]
    sentences = []
    if settings["select"]:
        sentences.append(
            f"In each training set, up to {settings['select']} genes were selected by association with the outcome."
        )
    if settings["normalize"]:
        balance = ", and classes were weighted equally" if settings["balanced"] else ""
        sentences.append(f"The kernel was centred and scaled on each training set{balance}.")
    if is_tuned(settings):
        sentences.append(
            f"β in {_listed(betas)} and C in {_listed(Cs)} were chosen by inner cross-validation within each training "
            "set, taking the least β, and then the C nearest 1, within one standard error of the best setting."
        )
    else:
        beta = f"β = {betas[0]:g} and " if settings["kernel"] else ""
        sentences.append(f"We fixed {beta}C = {Cs[0]:g} in advance.")
    if settings["average"]:
        sentences.append(
            "This fit was averaged with one in which each gene's prior variance was the fourth power of its "
            "correlation with the outcome in the training set."
        )
    if settings["average"] and settings["kernel"]:
        sentences.append("The network entered both only in so far as it raised the training set's marginal likelihood.")
    return " ".join(sentences)


def _model(result: results.Result) -> str:
    params, settings = result.params, result.params.get("model_settings")
    how = f"with the model “{model_title(params, 'auc')}”."
    if settings:
        how = f"by {settings['loss']} {_KERNELS[settings['kernel']]}. {_settings(settings)}"
    variable = params["n_variable_genes"]
    return (
        f"We predicted {_outcome(result)} {how} Genes with more than {params['max_missing']:.0%} missing values were "
        "left out, and other gaps took the gene's mean."
        + (f" At most the {variable:,} most variable genes were used." if variable else "")
    )


def _clinical(result: results.Performance) -> str:
    """The sentences on the figures beyond the metric, each after a space."""
    sentences, strata = [], ", stratified by batch" if result.params.get("batch_columns") else ""
    if result.sensitivity is not None and result.threshold is not None:
        sentences.append(
            f"Sensitivity, specificity and predictive values (with Wilson intervals) refer to a probability above "
            f"{result.threshold:.3g}, {_threshold_rule(result)}."
        )
    if result.hazard_ratios is not None:
        adjusted = ""
        if result.hazard_ratios["model"].nunique() > 1:
            adjusted = f", alone and adjusted for {covariate_words(result)}"
        sentences.append(
            f"The hazard ratio per standard deviation of the score came from Cox regression (Efron's ties{strata})"
            f"{adjusted}, and proportional hazards were checked by a score test (Grambsch and Therneau 1994)."
        )
    if result.survival is not None:
        sentences.append(f"Risk groups were split {cut_words(result)}, and described by Kaplan-Meier curves.")
    if isinstance(result, results.Validation) and result.log_rank_p is not None:
        sentences.append(f"They were compared by the log-rank test{strata}.")
    if result.time_auc is not None:
        sentences.append("The time-dependent AUC (cumulative cases, dynamic controls) was weighted for censoring.")
    if result.brier is not None:
        risks = "Probabilities" if result.at is None else f"Risks of an event by {time_words(result, result.at)}"
        curve = "" if result.decision_curve is None else " and a decision curve (Vickers and Elkin 2006)"
        sentences.append(f"{risks} were assessed by the Brier score, their calibration{curve}.")
    return "".join(f" {sentence}" for sentence in sentences)


def _threshold_rule(result: results.Performance) -> str:
    if isinstance(result, results.Validation):
        return "as frozen in training"
    if wanted := result.params.get("sensitivity"):
        return f"chosen so that these same out-of-fold predictions had a sensitivity of {wanted:.0%}"
    return "fixed in advance" if result.threshold == 0.5 else "the positive class's share"


def _cross_validation(result: results.CrossValidation) -> str:
    n_repeats, n_folds = result.folds["repeat"].nunique(), result.folds["fold"].nunique()
    repeated = f", repeated {n_repeats} times" if n_repeats > 1 else ""
    scheme = {
        "kfold": f"stratified {n_folds}-fold cross-validation{repeated}, with {_CORRECTED}",
        "random": f"{n_repeats} stratified random splits, with {_CORRECTED}",
        "holdout": f"one stratified held-out set, with {_BOOTSTRAP}",
        "loo": f"leave-one-out cross-validation with rebalanced training sets, with {_BOOTSTRAP}",
    }[result.params["scheme"]]
    several = result.roc is not None and result.roc["class"].nunique() > 1
    average = ", averaged over each class against the rest," if several else ""
    donors, batches = "” or “".join(result.params["group_columns"]), "” or “".join(result.params["batch_columns"])
    named = f", or with the same “{donors}”," if donors else ""
    together = (
        "" if result.params["groups"] is False else f" Samples with near-identical profiles{named} stayed in one fold."
    )
    if batches:
        together += (
            f" Samples that differed in “{batches}”, which tracked the outcome or its follow-up, were not compared."
        )
    by_fold = result.params["scheme"] in ("kfold", "random")
    mean = f" It is the mean over the {len(result.folds)} test sets, each scored by itself." if by_fold else ""
    if result.measures is not None and len(result.measures) > 1:
        averaged = ", averaged over repeats" if n_repeats > 1 else ""
        mean += (
            f" The other figures use each sample's out-of-fold prediction{averaged}. As the patients train one "
            "another's models, the variances of these figures were doubled."
        )
    return (
        f"Performance on {result.n_samples:,} samples and {result.n_genes:,} genes was measured by "
        f"{_MEASURES[result.metric]}{average} in {scheme}.{mean}{together}{_clinical(result)}"
    )


def _widened(result: results.Result) -> str:
    if not result.params.get("widened_gains", True):
        return ""
    return " The intervals of differences were widened by the ratio of all samples to those of a training set."


def _network_test(result: results.PermutationTest, setting: str = "", *, across_cohorts: bool = False) -> str:
    stop = " with sequential stopping; Besag and Clifford 1991" if result.stopped_early else ""
    splits, intervals = ("held-out cohorts", _BOOTSTRAP) if across_cohorts else ("folds", _CORRECTED)
    text = (
        f"To test the network ({result.n_edges:,} edges), the mean {METRIC_NAMES[result.metric]}{setting} was compared "
        f"on the same {result.params['n_splits']} {splits} with that of no network, and with those of "
        f"{len(result.null):,} random networks made by {_NULLS[result.params['null']]} (one-sided permutation "
        f"test{stop}). Paired differences have {intervals}.{'' if across_cohorts else _widened(result)}"
    )
    if result.networks is not None:
        text += f" {len(result.networks)} networks were tested, with Bonferroni's correction of p-values and intervals."
    if result.planted_gains is not None and result.detectable_gain is not None:
        text += (
            f" The detectable gain (80% power) was estimated by shifting each of {len(result.planted_gains)} network "
            "modules with a permuted outcome."
        )
    return text


def _controls(result: results.Controls) -> str:
    sentences = []
    if result.covariates is not None:
        sentences.append(
            f"A model of {covariate_words(result)} was cross-validated on the same folds, alone and together with a "
            "pre-validated expression score (Tibshirani and Efron 2002)."
        )
    if result.batch_p is not None:
        sentences.append("The outcome was tested for differences between batches, and predicted from the batch alone.")
    if result.label_null is not None:
        sentences.append(f"Cross-validation was repeated on {len(result.label_null):,} shuffles of the outcome.")
    if result.genes_null is not None:
        sentences.append(
            f"Sets of {result.n_genes} genes selected in each fold were compared with "
            f"{len(result.genes_null):,} random sets."
        )
    return " ".join(sentences)


def _tested(test: results.PermutationTest) -> str:
    settings = test.params["model_settings"]
    if settings and not is_tuned(settings):
        return (
            f" of {settings['loss']} at β = {settings['betas'][0]:g} and C = {settings['Cs'][0]:g}, fixed in advance,"
        )
    return f" of the model “{model_title(test.params, test.metric)}”"


def _markers(result: results.Analysis) -> str:
    if result.genes is None or "statistic" not in result.genes:
        return ""
    return (
        f"Each gene was tested against the outcome {_column_test(result)}. Genes were ranked by |t| × s / (s + m), "
        "where s is the gene's standard deviation and m the median of these."
    )


def _pathways(result: results.Analysis) -> str:
    if result.pathways is None:
        return ""
    source = quoted(result.pathways["collection"].unique())
    if release := result.params.get("pathways"):
        source = f"the hallmarks (Liberzon et al. 2015) and Reactome (Gillespie et al. 2022), as in {release},"
    how = "in the same way" if _markers(result) else _column_test(result)
    return (
        f"Gene sets ({len(result.pathways):,}) from {source} were scored in each sample as the mean of their genes' "
        f"standardised values. The scores were tested against the outcome {how}."
    )


def _column_test(result: results.Analysis) -> str:
    residuals = " on martingale residuals" if result.metric == "c_index" else ""
    batches = ", within batches" if result.params.get("batch_columns") else ""
    return f"by a t-test{residuals}, with the patient as the unit{batches}, and with Benjamini-Hochberg adjustment"


def _analysis(result: results.Analysis) -> list[str]:
    setting = "" if result.beta is None else f" (β = {result.beta:g}, C = {result.C:g})"
    if result.network_share is not None:
        strength = f"at {result.network_share:.0%} of full strength"
        setting = f", and used the network {strength}" if result.network_share else ", and did not use the network"
    final = f" The final model was fitted on all samples{setting}." if result.signature else ""
    parts = (result.borrowing, result.controls, result.stability, result.short_signature)
    return [
        _model(result) + final,
        _cross_validation(result.cross_validation),
        "" if result.network_test is None else _network_test(result.network_test, _tested(result.network_test)),
        f"{_markers(result)} {_pathways(result)}".strip(),
        " ".join(text for part in parts if part is not None for text in methods(part)),
    ]


def _validation(result: results.Validation) -> list[str]:
    fate = "left out" if result.n_overlap else "scored all the same"
    n_shared = result.overlap["sample"].nunique()
    shared = f" {n_shared:,} samples that matched training patients were {fate}." if n_shared else ""
    if not result.overlap_checked:
        shared += " Without the training data, overlap with the training patients could not be checked."
    cohort = f"the cohort “{result.cohort}”" if result.cohort else "another cohort"
    if result.model != "published":
        how, gaps = _HARMONIZED[result.params["harmonize"]], "took their training mean"
    else:
        how, gaps = f"as the weighted sum of {_SUMMED[result.params['harmonize']]}", "counted as 0"
    applied = (
        f"{origin(result)} It was applied unchanged to {result.n_samples:,} samples of {cohort}, {how}. Missing genes "
        f"({result.n_missing_genes:,}) {gaps}.{shared}"
    )
    text = f"Prediction of {_outcome(result)} was measured by {_MEASURES[result.metric]}, with {_BOOTSTRAP}."
    text += _clinical(result)
    if result.covariates is not None:
        text += f" Frozen models of {joint_words(result)}, alone and with expression, were scored likewise."
    if result.comparison is not None:
        text += (
            f" {len(result.comparison)} signatures were compared on the same patients by a paired bootstrap, with "
            "Benjamini-Hochberg adjustment."
        )
    return [applied, text]


def _comparison(result: results.Comparison) -> list[str]:
    pooled = result.params["scheme"] in ("holdout", "loo")
    titles = [f"“{title}”" for title in model_titles(result)]
    settings = [
        f"{title}: {_settings(model['model_settings'])}"
        for title, model in zip(titles, result.params.get("models", []), strict=False)
        if model["model_settings"]
    ]
    text = (
        f"The models {listed(titles)} were compared in predicting {_outcome(result)} on the same "
        f"{result.params['n_splits']:,} splits of {result.n_samples:,} samples, by {_MEASURES[result.metric]}"
        f"{'' if pooled else ', averaged over the test sets,'} with {_BOOTSTRAP if pooled else _CORRECTED}. Paired "
        f"differences from {titles[0]} were tested likewise, and adjusted by the Benjamini-Hochberg method."
    )
    return [text if pooled else text + _widened(result), *settings]


def _cohorts(result: results.CohortValidation) -> list[str]:
    ranks = result.signature is not None and not result.signature.cohort_wide
    values = "on genes ranked within each sample" if ranks else "after genes were standardised within each cohort"
    text = (
        f"Each of {len(result.table)} cohorts was held out in turn, {values}, and scored by "
        f"{_MEASURES[result.metric]} with {_BOOTSTRAP}. Patients who were also in a training cohort were not scored."
    )
    if result.pooled is not None:
        text += (
            " The scores were pooled by random effects (DerSimonian and Laird 1986), with the sampling variance "
            "doubled because the cohorts train one another's models, and a t interval on Satterthwaite's degrees of "
            "freedom."
        )
    if (test := result.network_test) is None:
        return [_model(result), text]
    return [_model(result), text, _network_test(test, _tested(test), across_cohorts=True)]


def _pooled(result: results.PooledValidation) -> list[str]:
    ratios = what = ""
    if result.hazard_ratio is not None:
        ratios = " Hazard ratios per standard deviation of the score came from Cox regression in each cohort."
        what = " and log hazard ratios"
    if result.adjusted_hazard_ratio is not None:
        adjusted = result.cohorts[result.cohorts["covariates"] != ""].itertuples()
        each = "; ".join(f"{row.cohort}: {row.covariates}" for row in adjusted)
        ratios += f" Further models were adjusted for each cohort's covariates ({each})."
    return [
        f"{origin(result)} It was applied unchanged to the cohorts {quoted(result.cohorts['cohort'])}, and judged in "
        f"each by {_MEASURES[result.metric]} with {_BOOTSTRAP}.{ratios} The scores{what} were pooled by random "
        "effects (DerSimonian and Laird 1986), with standard errors taken from those intervals, and a Hartung-Knapp "
        "interval whose variance was never below the conventional one (Knapp and Hartung 2003). Heterogeneity was "
        "measured by I² and tested with Cochran's Q."
    ]


def _borrowing(result: results.Borrowing) -> str:
    averaged = ", scaled to unit spread and averaged" if len(result.sources) > 1 else ""
    tcga = ""
    if result.sources["source"].str.startswith("TCGA (OncoLnc").any():
        tcga = (
            " TCGA's score weighted each gene by the signed square of its Cox z for overall survival (OncoLnc; Anaya "
            "2016), and was whitened against this cohort's covariance without use of the outcome."
        )
    return (
        f"A score was borrowed from {quoted(result.sources['source'])}, applied to z-scores{averaged}. Its weight was "
        "set within each training set, by its association with the outcome there against that of the "
        "cohort's own model. The gain over own data alone, on the same folds, was compared with those of "
        f"{len(result.null):,} random signatures that had the same weights on other genes.{tcga}"
    )


def _differential(result: results.DifferentialExpression | results.GeneSetTest) -> str:
    what = f"({result.tested}; design {result.design})"
    if isinstance(result, results.GeneSetTest):
        test = f"Changes in {result.source} {what} were tested with {result.method} (Ritchie et al. 2015)."
    else:
        tool = f" in {result.method} (Ritchie et al. 2015)" if result.method.startswith("limma") else ""
        size = f", against a log2 fold change of {lfc:.3g}" if (lfc := result.params.get("treat")) else ""
        test = f"Differential expression {what} was tested by empirical Bayes moderated statistics (Smyth 2004)"
        test += f"{tool}{size}."
    if result.notes is None and result.preparation:  # format 2 kept the sentences alone
        return f"{result.preparation} {test}"
    return " ".join([*_from_notes(notes_of(result.notes)), test])


def _paragraph(result: results.Result) -> str:
    match result:
        case results.CrossValidation():
            return f"{_model(result)} {_cross_validation(result)}"
        case results.PermutationTest():
            return f"{_model(result)} {_network_test(result)}"
        case results.Borrowing():
            return _borrowing(result)
        case results.Controls():
            return _controls(result)
        case results.Sweep():
            return (
                f"{_model(result)} "
                f"{'β' if result.parameter == 'beta' else 'The number of selected genes'} was varied over "
                f"{_listed(result.table['value'])} on shared folds, with {_CORRECTED}."
            )
        case results.Stability():
            networks = ""
            if result.null is not None:
                networks = f", with the network, without it and with {len(result.null):,} shuffled networks"
            return (
                f"Stability was the share of the top {result.n_genes} genes on which models of disjoint "
                f"halves of the cohort agreed{networks}."
            )
        case results.ShortSignature():
            return result.methods_words()
        case results.DifferentialExpression() | results.GeneSetTest():
            return _differential(result)
        case results.Enrichment() if "target" in result.params:
            return (
                "Each gene set's score, the mean of its standardised genes, was tested against the outcome, with "
                "Benjamini-Hochberg adjustment."
            )
        case results.Enrichment():
            return (
                f"Gene sets were tested by the hypergeometric test, with the {result.n_universe:,} measured "
                "genes as the universe and Benjamini-Hochberg adjustment."
            )
    return ""


def methods(result: results.Result) -> list[str]:
    """The paragraphs for one result; none for a result that only describes the data."""
    match result:
        case results.Analysis():
            paragraphs = _analysis(result)
        case results.Validation():
            paragraphs = _validation(result)
        case results.Comparison():
            paragraphs = _comparison(result)
        case results.PooledValidation():
            paragraphs = _pooled(result)
        case results.CohortValidation():
            paragraphs = _cohorts(result)
        case _:
            paragraphs = [_paragraph(result)]
    return list(filter(None, paragraphs))


def _opening(result: results.Result, notes: Sequence[Note]) -> str:
    scored = getattr(result, "cross_validation", result)
    size = f" in {n:,} samples" if (n := getattr(result, "n_samples", None)) else ""
    if isinstance(scored, results.Performance):
        notes = [note for note in notes if note.kind not in _SAID_LATER]
    elif isinstance(result, results.CohortValidation):
        size = f" in {len(result.table)} cohorts"
    return " ".join([f"We analysed gene expression{size}.", *_from_notes(notes)])


def manuscript(found: Sequence[results.Result], notes: Sequence[Note]) -> list[str]:
    """The samples and what was done to their data, by the first result's `notes`; then each analysis."""
    paragraphs = list(dict.fromkeys(text for result in found for text in methods(result)))
    if not paragraphs:
        return []
    release = found[0].params.get("versions", {}).get("nickbio", version("nickbio"))
    paragraphs[-1] += f" Analyses used nickbio {release}."
    return [_opening(found[0], notes), *paragraphs]
