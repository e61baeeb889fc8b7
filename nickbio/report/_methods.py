"""What was done, in the words of a manuscript, and the works that it cites."""

from collections.abc import Iterable, Sequence
from typing import Any

from .. import evaluation as results
from ..evaluation._performance import METRIC_NAMES

_REFERENCES = {
    "Besag and Clifford 1991": ("Besag J, Clifford P (1991). Sequential Monte Carlo p-values. Biometrika 78:301–304."),
    "Lavi et al. 2012": (
        "Lavi O, Dror G, Shamir R (2012). Network-induced classification kernels for gene expression "
        "profile analysis. J Comput Biol 19:694–709. doi:10.1089/cmb.2012.0065"
    ),
    "Law et al. 2014": (
        "Law CW, Chen Y, Shi W, Smyth GK (2014). voom: precision weights unlock linear model analysis tools "
        "for RNA-seq read counts. Genome Biol 15:R29. doi:10.1186/gb-2014-15-2-r29"
    ),
    "Nadeau and Bengio 2003": (
        "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52:239–281. "
        "doi:10.1023/A:1024068626366"
    ),
    "Ritchie et al. 2015": (
        "Ritchie ME, Phipson B, Wu D, Hu Y, Law CW, Shi W, Smyth GK (2015). limma powers differential "
        "expression analyses for RNA-sequencing and microarray studies. Nucleic Acids Res 43:e47. "
        "doi:10.1093/nar/gkv007"
    ),
    "Robinson and Oshlack 2010": (
        "Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression analysis "
        "of RNA-seq data. Genome Biol 11:R25. doi:10.1186/gb-2010-11-3-r25"
    ),
    "Smyth 2004": (
        "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression "
        "in microarray experiments. Stat Appl Genet Mol Biol 3:Article 3. doi:10.2202/1544-6115.1027"
    ),
    "Tibshirani and Efron 2002": (
        "Tibshirani R, Efron B (2002). Pre-validation and inference in microarrays. Stat Appl Genet Mol "
        "Biol 1:Article 1. doi:10.2202/1544-6115.1000"
    ),
}
_NICK = "where X holds log-scale expression and B is the Laplacian of the gene network (NICK; Lavi et al. 2012)"
_KERNELS = {
    None: "on the genes, without a network",
    "combinatorial": f"with the network-induced kernel X(I + βB)⁻¹Xᵀ, {_NICK}",
    "normalized": f"with the network-induced kernel X(I + βB)⁻¹Xᵀ, {_NICK}, normalised by degree",
    "equalized": (
        f"with the network-induced kernel XD^½(I + βB)⁻¹D^½Xᵀ, {_NICK}. D, the diagonal of I + βB, gives every "
        "gene the same say, and edge weights were scaled to a mean weighted degree of 10"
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
_CORRECTED = "95% intervals corrected for the overlap of training sets (Nadeau and Bengio 2003)"
_BOOTSTRAP = "95% intervals from a bootstrap over patients"


def _listed(values: Sequence[float]) -> str:
    return "{" + ", ".join(f"{value:g}" for value in values) + "}"


def _outcome(params: dict[str, Any]) -> str:
    target = f"“{params['target']}”"
    if params["horizon"] is not None:
        return f"{target} by time {params['horizon']:g} (leaving out samples censored earlier)"
    return f"the time to {target}" if params["time"] else target


def _settings(settings: dict[str, Any]) -> str:
    betas, Cs = settings["betas"], settings["Cs"]
    sentences = []
    if settings["select"]:
        sentences.append(
            f"In each training set, up to {settings['select']} genes were selected by association with the outcome."
        )
    if settings["normalize"]:
        balance = ", and classes were weighted equally" if settings["balanced"] else ""
        sentences.append(f"The kernel was centred and scaled on each training set{balance}.")
    if len(betas) * len(Cs) > 1:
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
    how = f"with the model “{params['model']}”."
    if settings:
        how = f"by {settings['loss']} {_KERNELS[settings['kernel']]}. {_settings(settings)}"
    variable = params["n_variable_genes"]
    return (
        f"We predicted {_outcome(params)} {how} Genes with more than {params['max_missing']:.0%} missing values were "
        "left out, and other gaps took the gene's mean."
        + (f" At most the {variable:,} most variable genes were used." if variable else "")
    )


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
    donors, batches = ("” or “".join(result.params[key]) for key in ("group_columns", "batch_columns"))
    named = f", or with the same “{donors}”," if donors else ""
    together = (
        "" if result.params["groups"] is False else f" Samples with near-identical profiles{named} stayed in one fold."
    )
    if batches:
        together += f" Samples that differed in “{batches}”, which tracked the outcome, were not compared."
    return (
        f"Performance on {result.n_samples:,} samples and {result.n_genes:,} genes was measured by "
        f"{_MEASURES[result.metric]}{average} in {scheme}.{together}"
    )


def _network_test(result: results.PermutationTest, setting: str = "") -> str:
    stop = " with sequential stopping; Besag and Clifford 1991" if result.stopped_early else ""
    text = (
        f"To test the network ({result.n_edges:,} edges), the cross-validated "
        f"{METRIC_NAMES[result.metric]}{setting} was compared on the same {result.params['n_splits']} folds "
        f"with that of no network, and with those of {len(result.null):,} random networks made by "
        f"{_NULLS[result.params['null']]} (one-sided permutation test{stop}). The paired difference has a "
        "corrected 95% interval (Nadeau and Bengio 2003)."
    )
    if result.networks is not None:
        text += f" {len(result.networks)} networks were tested, with Bonferroni's correction of p-values and intervals."
    if result.planted_gains is not None:
        text += (
            f" The detectable gain (80% power) was estimated by shifting each of {len(result.planted_gains)} network "
            "modules with a permuted outcome."
        )
    return text


def _controls(result: results.Controls) -> str:
    sentences = []
    if result.covariates is not None:
        sentences.append(
            "Covariates were cross-validated alone and together with a pre-validated expression score "
            "(Tibshirani and Efron 2002)."
        )
    if result.batch_p is not None:
        sentences.append("The outcome was compared between batches by the Kruskal-Wallis test.")
    if result.label_null is not None:
        sentences.append(f"Cross-validation was repeated on {len(result.label_null):,} shuffles of the outcome.")
    if result.genes_null is not None:
        sentences.append(
            f"Sets of {result.n_genes} genes selected in each fold were compared with "
            f"{len(result.genes_null):,} random sets."
        )
    return " ".join(sentences)


def _analysis(result: results.Analysis) -> str:
    tested, settings = result.network_test.params["model"], result.network_test.params["model_settings"]
    fixed = f" of the model “{tested}”"
    if settings and len(settings["betas"]) * len(settings["Cs"]) == 1:
        fixed = (
            f" of {settings['loss']} at β = {settings['betas'][0]:g} and C = {settings['Cs'][0]:g}, fixed in advance,"
        )
    setting = "" if result.beta is None else f" (β = {result.beta:g}, C = {result.C:g})"
    final = [f"The final model was fitted on all samples{setting}."] if result.signature else []
    sentences = [
        _model(result),
        _cross_validation(result.cross_validation),
        *final,
        _network_test(result.network_test, fixed),
    ]
    parts = (result.controls, result.stability, result.short_signature)
    return " ".join(sentences + [methods(part) for part in parts if part is not None])


def _validation(result: results.Validation) -> str:
    training = result.params["training"]
    fate = "left out" if result.n_overlap else "scored all the same"
    n_shared = result.overlap["sample"].nunique()
    shared = f" {n_shared:,} samples that matched training patients were {fate}." if n_shared else ""
    return (
        f"A linear model of “{training['target']}” trained on "
        f"{training['n_samples']:,} samples was applied unchanged to {result.n_samples:,} samples of "
        f"another cohort, {_HARMONIZED[result.params['harmonize']]}. Missing genes "
        f"({result.n_missing_genes:,}) took their training mean.{shared} Prediction of "
        f"{_outcome(result.params)} was measured by {_MEASURES[result.metric]}, with {_BOOTSTRAP}."
    )


def _comparison(result: results.Comparison) -> str:
    intervals = _BOOTSTRAP if result.params["scheme"] in ("holdout", "loo") else _CORRECTED
    return (
        f"The models {', '.join(result.table['model'])} were compared in predicting "
        f"{_outcome(result.params)} on the same {result.params['n_splits']:,} splits of "
        f"{result.n_samples:,} samples, by {_MEASURES[result.metric]} with {intervals}. Paired differences "
        f"from {result.reference} were tested likewise, and adjusted by the Benjamini-Hochberg method."
    )


def methods(result: results.Result) -> str:
    """The sentences for one result; none for a result that only describes the data."""
    match result:
        case results.Analysis():
            return _analysis(result)
        case results.Validation():
            return _validation(result)
        case results.CrossValidation():
            return f"{_model(result)} {_cross_validation(result)}"
        case results.PermutationTest():
            return f"{_model(result)} {_network_test(result)}"
        case results.Comparison():
            return _comparison(result)
        case results.Controls():
            return _controls(result)
        case results.CohortValidation():
            return (
                f"{_model(result)} Each of {len(result.table)} cohorts was held out in "
                "turn, after genes were standardised within each cohort, and scored by "
                f"{_MEASURES[result.metric]} with {_BOOTSTRAP}."
            )
        case results.Sweep():
            return (
                f"{_model(result)} "
                f"{'β' if result.parameter == 'beta' else 'The number of selected genes'} was varied over "
                f"{_listed(result.table['value'])} on shared folds, with {_CORRECTED}."
            )
        case results.Stability():
            return (
                f"Stability was the share of the top {result.n_genes} genes on which models of disjoint "
                f"halves of the cohort agreed, with the network, without it and with {len(result.null):,} "
                "shuffled networks."
            )
        case results.ShortSignature():
            return f"A signature of {result.n_genes} genes was cross-validated, with selection in each fold."
        case results.DifferentialExpression():
            tool = f" in {result.method} (Ritchie et al. 2015)" if result.method.startswith("limma") else ""
            size = f", against a log2 fold change of {lfc:.3g}" if (lfc := result.params.get("treat")) else ""
            return (
                f"{result.preparation or ''} Differential expression ({result.tested}; design {result.design}) was "
                f"tested by empirical Bayes moderated statistics (Smyth 2004){tool}{size}."
            ).strip()
        case results.GeneSetTest():
            return (
                f"{result.preparation or ''} Changes in {result.source} ({result.tested}; design {result.design}) "
                f"were tested with {result.method} (Ritchie et al. 2015)."
            ).strip()
        case results.Enrichment():
            return (
                f"Gene sets were tested by the hypergeometric test, with the {result.n_universe:,} measured "
                "genes as the universe and Benjamini-Hochberg adjustment."
            )
    return ""


def references(paragraphs: Iterable[str]) -> list[str]:
    text = " ".join(paragraphs)
    return [reference for short, reference in _REFERENCES.items() if short in text]
