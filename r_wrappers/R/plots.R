#' Figures
#'
#' matplotlib draws each figure, which then appears as an image on the current graphics device. `plot(result)` picks
#' the usual one, and `plot(result, "roc")` any other.
#'
#' | `nick_plot_` | Shows | From |
#' |---|---|---|
#' | `null` | the real network among random ones | [nick_analyze()], [nick_permutation_test()] |
#' | `roc`, `calibration`, `confusion` | classes | [nick_analyze()], [nick_cross_validate()], [nick_validate()] |
#' | `predictions`, `survival` | held-out scores; Kaplan-Meier curves by risk | the same |
#' | `hazard_ratios`, `time_auc` | Cox models; the AUC by time | the same, with a follow-up time |
#' | `decision_curve`, `flow` | net benefit; samples read and scored | the same |
#' | `borrowing` | own data, the borrowed score and both | [nick_analyze()] with `borrow` |
#' | `weights`, `subnetwork` | the strongest genes, and their links | [nick_analyze()] |
#' | `pathways` | the leading pathways in each sample | [nick_analyze()] |
#' | `sweep`, `controls`, `stability`, `short_signature` | those checks | their own function, or [nick_analyze()] |
#' | `panel_sizes` | the score by a panel's size | [nick_short_signature()], or [nick_analyze()] |
#' | `comparison`, `forest` | models; held-out cohorts | [nick_compare()], [nick_leave_one_cohort_out()] |
#' | `duplicates`, `contributions` | matched samples; one score | [nick_find_duplicates()], [nick_contributions()] |
#' | `volcano`, `enrichment` | genes; gene sets | [nick_limma()]; [nick_enrich()], [nick_camera()] |
#' | `pca`, `clusters` | samples in two dimensions | [nick_pca()], [nick_cluster()] |
#' | `coexpression`, `boolean_network` | correlation by distance; wiring | [nick_coexpression()], [nick_reveal()] |
#'
#' @param result A [nick_result].
#' @param file Save the figure to this `.pdf`, `.svg` or `.png` file, and do not draw it.
#' @param n_genes,n_sets How many genes or gene sets to show.
#' @param fdr Genes that pass this false discovery rate are coloured.
#' @param kind `"scores"` or `"variance"`.
#' @param color A vector with a level for each sample.
#' @param ambiguous Also draw the inputs of genes that several rules fit.
#' @param cohort,measure For a validation in several cohorts: the cohort to draw, and `"hazard_ratio"` in place of the
#'   score.
#' @return Nothing.
#' @examplesIf nick_available()
#' cohort <- nick_simulate(n_genes = 200, effect = 1)
#' nick_plot_pca(nick_pca(cohort, 2), color = cohort$samples$outcome)
#' plot(nick_differential_expression(cohort, ~outcome), file = tempfile(fileext = ".pdf"))
#' @name nick_plots
NULL

# Python gives the pixels row by row, packed as R's graphics devices hold them.
draw <- function(image) {
  if (!is.null(image)) {
    raster <- structure(image$pixels, dim = c(image$height, image$width), class = "nativeRaster")
    margins <- graphics::par(mar = rep(0, 4))
    on.exit(graphics::par(margins))
    graphics::plot.new()
    graphics::plot.window(c(0, image$width), c(0, image$height), asp = 1, xaxs = "i", yaxs = "i")
    graphics::rasterImage(raster, 0, 0, image$width, image$height)
  }
  invisible()
}

#' @rdname nick_plots
#' @export
nick_plot_null <- function(result, file = NULL) draw(forward("pl.null"))

#' @rdname nick_plots
#' @export
nick_plot_roc <- function(result, file = NULL) draw(forward("pl.roc"))

#' @rdname nick_plots
#' @export
nick_plot_calibration <- function(result, file = NULL) draw(forward("pl.calibration"))

#' @rdname nick_plots
#' @export
nick_plot_confusion <- function(result, file = NULL) draw(forward("pl.confusion"))

#' @rdname nick_plots
#' @export
nick_plot_predictions <- function(result, file = NULL) draw(forward("pl.predictions"))

#' @rdname nick_plots
#' @export
nick_plot_survival <- function(result, file = NULL, cohort = NULL) draw(forward("pl.survival"))

#' @rdname nick_plots
#' @export
nick_plot_hazard_ratios <- function(result, file = NULL) draw(forward("pl.hazard_ratios"))

#' @rdname nick_plots
#' @export
nick_plot_time_auc <- function(result, file = NULL) draw(forward("pl.time_auc"))

#' @rdname nick_plots
#' @export
nick_plot_decision_curve <- function(result, file = NULL) draw(forward("pl.decision_curve"))

#' @rdname nick_plots
#' @export
nick_plot_flow <- function(result, file = NULL) draw(forward("pl.flow"))

#' @rdname nick_plots
#' @export
nick_plot_borrowing <- function(result, file = NULL) draw(forward("pl.borrowing"))

#' @rdname nick_plots
#' @export
nick_plot_weights <- function(result, n_genes = NULL, file = NULL) draw(forward("pl.weights"))

#' @rdname nick_plots
#' @export
nick_plot_subnetwork <- function(result, n_genes = NULL, file = NULL) draw(forward("pl.subnetwork"))

#' @rdname nick_plots
#' @export
nick_plot_pathways <- function(result, n_sets = NULL, file = NULL) draw(forward("pl.pathways"))

#' @rdname nick_plots
#' @export
nick_plot_sweep <- function(result, file = NULL) draw(forward("pl.sweep"))

#' @rdname nick_plots
#' @export
nick_plot_controls <- function(result, file = NULL) draw(forward("pl.controls"))

#' @rdname nick_plots
#' @export
nick_plot_stability <- function(result, file = NULL) draw(forward("pl.stability"))

#' @rdname nick_plots
#' @export
nick_plot_short_signature <- function(result, file = NULL) draw(forward("pl.short_signature"))

#' @rdname nick_plots
#' @export
nick_plot_panel_sizes <- function(result, file = NULL) draw(forward("pl.panel_sizes"))

#' @rdname nick_plots
#' @export
nick_plot_comparison <- function(result, file = NULL) draw(forward("pl.comparison"))

#' @rdname nick_plots
#' @export
nick_plot_forest <- function(result, file = NULL, measure = NULL) draw(forward("pl.forest"))

#' @rdname nick_plots
#' @export
nick_plot_duplicates <- function(result, file = NULL) draw(forward("pl.duplicates"))

#' @rdname nick_plots
#' @export
nick_plot_contributions <- function(result, n_genes = NULL, file = NULL) draw(forward("pl.contributions"))

#' @rdname nick_plots
#' @export
nick_plot_volcano <- function(result, fdr = NULL, n_genes = NULL, file = NULL) draw(forward("pl.volcano"))

#' @rdname nick_plots
#' @export
nick_plot_enrichment <- function(result, n_sets = NULL, file = NULL) draw(forward("pl.enrichment"))

#' @rdname nick_plots
#' @export
nick_plot_coexpression <- function(result, file = NULL) draw(forward("pl.coexpression"))

#' @rdname nick_plots
#' @export
nick_plot_pca <- function(result, kind = NULL, color = NULL, file = NULL) draw(forward("pl.pca"))

#' @rdname nick_plots
#' @export
nick_plot_clusters <- function(result, file = NULL) draw(forward("pl.clusters"))

#' @rdname nick_plots
#' @export
nick_plot_boolean_network <- function(result, ambiguous = NULL, file = NULL) draw(forward("pl.boolean_network"))
