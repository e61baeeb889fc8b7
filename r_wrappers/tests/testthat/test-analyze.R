test_that("on the ALL data, nick_analyze equals tl.analyze for the same seed", {
  needs("python", "ALL", "Biobase")
  utils::data("ALL", package = "ALL", envir = environment())
  leukaemia <- ALL[1:1000, grepl("^B", ALL$BT) & ALL$mol.biol %in% c("BCR/ABL", "NEG")]
  edges <- data.frame(a = rownames(leukaemia), b = rownames(leukaemia)[(1:1000 * 7) %% 1000 + 1])
  fit <- nick_analyze(leukaemia, "mol.biol", edges, n_permutations = 5, rng = 3, n_repeats = 1, n_jobs = 1)

  # Python gets the data by a route that shares nothing with the bridge.
  withr::local_dir(withr::local_tempdir())
  writeBin(c(Biobase::exprs(leukaemia)), "values")
  utils::write.csv(data.frame(id = colnames(leukaemia), mol.biol = leukaemia$mol.biol), "samples", row.names = FALSE)
  utils::write.csv(edges, "edges", row.names = FALSE)
  text <- reticulate::py_run_string(local = TRUE, "
import anndata, numpy as np, pandas as pd, nickbio as nb
edges, samples = pd.read_csv('edges'), pd.read_csv('samples', dtype=str).set_index('id')
adata = anndata.AnnData(np.fromfile('values').reshape(79, 1000), obs=samples, var=edges.set_index('a')[[]])
nb.pp.add_network(adata, nb.Network.from_edges(edges))
nb.tl.analyze(adata, 'mol.biol', n_permutations=5, rng=3, n_repeats=1, n_jobs=1)
text = nb.get.result(adata, 'analyze').to_json()
")$text
  expected <- jsonlite::fromJSON(text)
  expect_identical(names(fit), names(expected))
  for (name in c("auc", "auc_ci", "auc_nick", "auc_no_network", "network_p", "verdict", "n_samples", "n_edges")) {
    expect_equal(fit[[name]], expected[[name]], tolerance = 1e-10, label = name)
  }
  expect_equal(fit$network_test$null, expected$network_test$null, tolerance = 1e-10)
  expect_equal(fit$signature$weights, expected$signature$weights, tolerance = 1e-10)
})

test_that("a result serves other verbs after saveRDS", {
  path <- withr::local_tempfile()
  saveRDS(analysis(), path)
  fit <- readRDS(path)
  expect_output(print(fit), "AUC")
  expect_output(print(summary(fit)), fit$verdict)
  expect_identical(as.data.frame(fit), fit$genes)
  expect_error(as.data.frame(fit, table = "gens"), "Choose from: genes")

  new <- nick_simulate(n_samples = 40, n_genes = 100, effect = 0.8, rng = 1)
  score <- predict(fit, new)$score
  positive <- new$samples$outcome == 1
  validation <- nick_validate(new, "outcome", cohort(), fit, harmonize = "none")
  expect_equal(validation$auc, mean(outer(score[positive], score[!positive], ">")))

  expect_equal(nick_validate(new, "outcome", fit, harmonize = "none")$auc, validation$auc)
  published <- with(as.data.frame(fit$signature), data.frame(gene, weight = weight * spread))
  both <- nick_validate(new, "outcome", list(ours = fit, theirs = published))$comparison
  expect_equal(both[[1]], c("ours", "theirs"))
  expect_equal(both$difference[2], 0)
  expect_error(nick_validate(new, "outcome", new, fit), "not the data", class = "nick_signature_error")
  other <- nick_simulate(n_samples = 60, n_genes = 100, effect = 0.8, rng = 2)
  expect_error(nick_validate(new, "outcome", other, fit), "not the data", class = "nick_signature_error")
  expect_equal(nick_validate(new, "outcome", cohort()[100:1, 60:1], fit, harmonize = "none")$auc, validation$auc)

  sets <- list(top = summary(fit$signature, n = 10)$gene, single = "G100")
  found <- nick_enrich(cohort(), sets, analysis = fit, n_top = 10, min_size = 1)$table
  expect_equal(found$overlap[match(names(sets), found$gene_set)], c(10, 0))
})

test_that("a vector of one stays a vector where Python wants one", {
  expect_equal(quick(nick_compare, cohort(), "outcome", models = "svm")$table$model, "svm")
  labelled <- quick(nick_compare, cohort(), "outcome", models = c(plain = "svm", networked = "nick"))
  expect_equal(labelled$table$model, c("plain", "networked"))
  expect_equal(quick(nick_sweep, cohort(), "outcome", parameter = "n_genes", values = 20)$table$value, 20)
  controls <- function(given) quick(nick_controls, cohort(), "outcome", covariates = given, n_permutations = 0)
  expect_equal(controls("time")$covariates, controls(cohort()$samples["time"])$covariates)
})

test_that("coef gives the weights that score, and confint the stored intervals", {
  fit <- analysis()
  scores <- drop(coef(fit) %*% as.matrix(cohort())[names(coef(fit)), ])
  expect_equal(diff(unname(scores)), diff(predict(fit, cohort())$score))
  expect_equal(confint(fit)["auc", ], c(`2.5 %` = fit$auc_ci[1], `97.5 %` = fit$auc_ci[2]))
  expect_error(confint(fit, level = 0.9), "95%", class = "nick_argument_error")
  expect_match(toBibtex(citation("nickbio")), "10.1089/cmb.2012.0065", fixed = TRUE, all = FALSE)
})

test_that("a named list of networks gives the result of those networks in the data", {
  real <- cohort()$networks$network
  chain <- data.frame(from = rownames(real)[-1], to = rownames(real)[-100])
  analyze <- function(...) quick(nick_analyze, ..., target = cohort()$samples$outcome, n_permutations = 3)
  listed <- analyze(as.matrix(cohort()), network = list(network = real, chain = chain))
  added <- analyze(nick_add_network(cohort(), chain, "chain"), network_key = c("network", "chain"))
  expect_equal(listed$network_test$networks, added$network_test$networks)
  expect_setequal(listed$network_test$networks$network, c("network", "chain"))
})
