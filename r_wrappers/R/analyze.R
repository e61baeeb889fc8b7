#' Fit a model, estimate how well it predicts, and test whether the network helps
#'
#' The main analysis. It prepares the values as [nick_prepare()] does, leaves out unlabelled samples and genes with
#' more than 20% missing, and fits all that sees the outcome inside the training folds. Do not choose the genes by the
#' outcome beforehand: that would flatter every estimate.
#'
#' @inheritParams nick_arguments
#' @param covariates Clinical factors to cross-validate alone and with expression: names of columns of the sample
#'   data, or a data frame. [nick_analyze()] saves that joint model too, and adjusts the hazard ratio for them.
#' @param at For survival, the time at which risks are judged; by default a round one near the median time.
#' @param risk_groups For survival, how many groups of equal size to freeze the cut-offs of: 2 or 3.
#' @param sensitivity For two classes, set the threshold so that it finds this share of the positive class out of fold.
#' @param model The model to save, by one of the names in [nick_compare()]. One that has no weights on the genes gives
#'   no signature.
#' @param borrow What other cohorts learnt about the same question: a list of results, signatures, analysis folders,
#'   files, or data frames of `gene` with `weight` or `direction`. The result's `borrowing` says whether it helps.
#'   Only a folder that the command line wrote holds the data by which single shared patients are found.
#'   `"tcga"` or `"tcga:BRCA"` is [nick_tcga_prior()].
#' @param gene_sets The pathways to test: GMT files, or a named list of gene ids; `FALSE` for none. By default human
#'   and mouse genes get MSigDB's hallmarks and Reactome.
#' @param signature_size Also fit a signature of this many genes.
#' @param reference_genes Make the short signature's score relative to steady genes: how many to choose inside each
#'   fold, or their names.
#' @param ... `null` and `early_stop` as in [nick_permutation_test()], `batch` as in [nick_controls()],
#'   `controls = TRUE` to run those, and the [shared arguments][nick_arguments].
#' @return A [nick_result] with the names of `results.json`, among them:
#' * `verdict`: `"helps"`, `"no evidence"` or `"hurts"`, and `network_p`. Without a network these and
#'   `auc_nick` are absent;
#' * `auc` (the nested estimate for the saved model) and `auc_ci`, `auc_nick` (the network model that the verdict
#'   tests) and `auc_no_network`. For survival `c_index` stands for `auc`, and for a number `r2`;
#' * `overall_score` and `overall_ci`, if `auc` is within the levels of a column that may be a batch. If that column is
#'   biology, say so with `biology = "column"`;
#' * `n_samples`, `n_genes`, `n_edges`;
#' * where they apply, `hazard_ratio` (per standard deviation of the score), `adjusted_hazard_ratio`, `sensitivity`,
#'   `specificity`, `brier`, `calibration_slope`, `mean_predicted` and `observed_rate`. Their intervals are in
#'   `cross_validation$measures`;
#' * `pathways`, each pathway's test against the outcome, the strongest first;
#' * `genes`, a table of weights, and `signature`, which [predict()][predict.nick_signature] uses.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 200)
#' fit <- nick_analyze(cohort, "outcome", n_permutations = 19, n_repeats = 1, n_jobs = 1)
#' fit
#' head(as.data.frame(fit))
#' @export
nick_analyze <- function(x, target, network = NULL, n_permutations = NULL, rng = NULL, n_repeats = NULL,
                         protocol = NULL, positive = NULL, negative = NULL, groups = NULL, covariates = NULL,
                         signature_size = NULL, model = NULL, borrow = NULL, at = NULL, risk_groups = NULL,
                         sensitivity = NULL, reference_genes = NULL, gene_sets = NULL, ...) {
  forward("tl.analyze")
}

#' Estimate how well a model predicts new samples
#'
#' `nick_cross_validate()` scores one model. `nick_compare()` scores several on identical folds, with paired
#' differences from the first. `nick_sweep()` scores NICK along beta or the number of selected genes; its best score
#' is optimistic, so report that of [nick_analyze()].
#'
#' @inheritParams nick_arguments
#' @param model,models Names of models: `"default"`, `"nick"`, `"nick_ridge"`, `"nick_tuned"`, `"svm"` (no network),
#'   `"spectral"`, `"netprop"`, `"hypergene"`, `"pinnaclez"`, `"svm_poly"`, `"knn"`, `"cluster"`, `"adaboost"`,
#'   `"naive_bayes"`, `"ridge"`, `"lasso"` or `"elastic_net"`.
#' @param scheme `"kfold"`, `"random"`, `"holdout"` or `"loo"`.
#' @param select How many genes to keep by t-test inside each fold.
#' @param parameter,values `"beta"` or `"n_genes"`, and the values to try.
#' @return A [nick_result]: for one model `score`, `ci` and out-of-fold `predictions`; otherwise a `table`.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 200)
#' nick_cross_validate(cohort, "outcome", n_repeats = 1, n_jobs = 1)$score
#' models <- c("svm", "nick", "netprop")
#' nick_compare(cohort, "outcome", models = models, n_repeats = 1, n_jobs = 1)$table
#' nick_sweep(cohort, "outcome", values = c(0.1, 1, 10), n_repeats = 1, n_jobs = 1)$table
#' @export
nick_cross_validate <- function(x, target, network = NULL, model = NULL, scheme = NULL, n_repeats = NULL, ...) {
  forward("tl.cross_validate")
}

#' @rdname nick_cross_validate
#' @export
nick_compare <- function(x, target, network = NULL, models = NULL, select = NULL, n_repeats = NULL, ...) {
  forward("tl.compare")
}

#' @rdname nick_cross_validate
#' @export
nick_sweep <- function(x, target, network = NULL, parameter = NULL, values = NULL, n_repeats = NULL, ...) {
  forward("tl.sweep")
}

#' Test whether the network helps
#'
#' The real network is scored against random networks and against none, on the same folds. The verdict is `"helps"`
#' if p is at most 0.05, the score exceeds that without a network, and its interval excludes chance; `"hurts"` if the
#' interval of the difference from no network lies below 0; and otherwise `"no evidence"`.
#'
#' @inheritParams nick_arguments
#' @param model A model that uses the network, by one of the names in [nick_compare()].
#' @param null `"degree"` (the default) permutes gene names among genes of similar degree, `"shuffle"` (the paper's)
#'   among all linked genes, and `"rewire"` swaps edges.
#' @param early_stop Stop once 20 random networks have done as well as the real one.
#' @return A [nick_result] with `observed`, `null` (a score for each random network), `p_value` and `verdict`.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 200)
#' nick_permutation_test(cohort, "outcome", n_permutations = 19, n_repeats = 1, n_jobs = 1)
#' @export
nick_permutation_test <- function(x, target, network = NULL, n_permutations = NULL, rng = NULL, model = NULL,
                                  null = NULL, early_stop = NULL, ...) {
  forward("tl.permutation_test")
}

#' Question a signature
#'
#' `nick_controls()` asks whether clinical factors, batches, random genes or chance would predict as well.
#' `nick_stability()` measures how far halves of the cohort agree on the top genes, beside no network and shuffled
#' ones. `nick_short_signature()` fits a signature of few genes, chosen inside the folds, and estimates what that
#' costs against the full model.
#'
#' @inheritParams nick_arguments
#' @inheritParams nick_analyze
#' @param batch A column of the sample data, or a vector. If it tracks the outcome, samples are compared within a batch
#'   only. By default batches are found, also under unknown names, and `FALSE` turns that off. Add
#'   `biology = "column"` for a column that is no batch.
#' @param n_genes The length of the gene lists.
#' @return A [nick_result]. That of `nick_short_signature()` works with [predict()][predict.nick_signature].
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 200)
#' plate <- rep(1:2, 60)
#' nick_controls(cohort, "outcome", batch = plate, n_permutations = 5, n_repeats = 1, n_jobs = 1)
#' nick_stability(cohort, "outcome", n_permutations = 3, n_jobs = 1)
#' nick_short_signature(cohort, "outcome", n_genes = 20, n_repeats = 1, n_jobs = 1)
#' @export
nick_controls <- function(x, target, network = NULL, covariates = NULL, batch = NULL, n_genes = NULL,
                          n_permutations = NULL, ...) {
  forward("tl.controls")
}

#' @rdname nick_controls
#' @export
nick_stability <- function(x, target, network = NULL, n_genes = NULL, n_permutations = NULL, ...) {
  forward("tl.stability")
}

#' @rdname nick_controls
#' @export
nick_short_signature <- function(x, target, network = NULL, n_genes = NULL, reference_genes = NULL, ...) {
  forward("tl.short_signature")
}

#' Validate on other cohorts
#'
#' `nick_validate()` scores the frozen model of an analysis on another cohort or platform, leaving out patients that
#' were in the training data. `nick_leave_one_cohort_out()` trains on all cohorts but one, for each in turn.
#' `nick_find_duplicates()` finds samples that are the same patient.
#'
#' For several cohorts, give `x` as a named list of data sets, and any settings of their own as
#' `per_cohort = list(oslo = list(target = "relapse", time = "months"))`. `nick_validate()` then pools them, and its
#' result has the table `cohorts`.
#'
#' @inheritParams nick_arguments
#' @param training,analysis The result of [nick_analyze()], a signature or its path, or a published data frame of
#'   `gene` and `weight`; or a list of these, to compare with the first. Or else the data that the analysis ran on,
#'   which is checked, and then its result. Only that, or a folder that the command line wrote, shows shared patients.
#' @param covariates Columns of the sample data, or a data frame, to adjust the hazard ratio for; by default those of
#'   training.
#' @param at For survival, the time at which risks are judged.
#' @param harmonize `"zscore"` moves each gene to its training mean and spread, `"center"` only to its mean, and
#'   `"none"` leaves it.
#' @param probes A mapping as for [nick_collapse_probes()].
#' @param cohort Each sample's cohort: a column of the sample data, or a vector.
#' @param reference Another data set to search. By default the samples of `x` are compared with each other.
#' @return A [nick_result]. That of `nick_validate()` has `auc`, `auc_ci`, `n_samples` and `n_overlap`; the clinical
#'   figures of [nick_analyze()], with their intervals in `measures`; the `comparison` of several signatures; and a
#'   `recalibrated` signature for single patients like these.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 200)
#' training <- cohort[, 1:70]
#' fit <- nick_analyze(training, "outcome", n_permutations = 5, n_repeats = 1, n_jobs = 1)
#' nick_validate(cohort[, 71:120], "outcome", fit)$auc
#' nick_validate(cohort[, 61:120], "outcome", training, fit)
#' nick_find_duplicates(cohort[, 61:120], training)$table
#' site <- rep(c("A", "B"), each = 60)
#' nick_leave_one_cohort_out(cohort, "outcome", cohort = site, n_jobs = 1)$table
#' @export
nick_validate <- function(x, target, training = NULL, analysis = NULL, harmonize = NULL, probes = NULL,
                          covariates = NULL, at = NULL, ...) {
  if (is.null(training)) {
    training <- analysis
    analysis <- NULL
  }
  is_saved <- function(source) is_string(source) || holds_signature(source)
  sources <- if (is.object(training) || !is.null(dim(training))) list(training) else as.list(training)
  are_models <- length(sources) && all(vapply(sources, function(one) is_saved(one) || is.data.frame(one), TRUE))
  if (if (is.null(analysis)) !are_models else is_saved(training)) {
    fail("Give the result of nick_analyze(), alone or after the data that it ran on.")
  }
  if (is.null(analysis)) training <- structure(sources, class = "nick_sources")
  forward("tl.validate")
}

#' @rdname nick_validate
#' @export
nick_leave_one_cohort_out <- function(x, target, network = NULL, cohort = NULL, ...) forward("tl.leave_one_cohort_out")

#' @rdname nick_validate
#' @export
nick_find_duplicates <- function(x, reference = NULL, ...) forward("tl.find_duplicates")

#' Score new samples, or explain one score
#'
#' `nick_predict()` gives the scores of [predict()][predict.nick_signature], and can also map the probes of another
#' table. `nick_contributions()` splits one sample's score into each gene's part.
#'
#' @inheritParams nick_arguments
#' @inheritParams predict.nick_signature
#' @inheritParams nick_validate
#' @param signature A signature, a result that holds one, or the path of a `signature.json`.
#' @param sample The name of a sample.
#' @return A [nick_result] with a `table`.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 100)
#' fit <- nick_short_signature(cohort[, -(1:4)], "outcome", n_genes = 10, n_repeats = 1, n_jobs = 1)
#' nick_predict(cohort[, 1:4], fit)$table
#' summary(nick_contributions(cohort, fit, colnames(cohort)[1]))
#' @export
nick_predict <- function(x, signature, probes = NULL, scale = NULL, allow_missing = NULL, at = NULL,
                         expression_only = NULL, ...) {
  forward("tl.predict")
}

#' @rdname nick_predict
#' @export
nick_contributions <- function(x, signature, sample, ...) forward("tl.contributions")
