test_that("gene sets come as a list or as files, and their tests survive the way back to Python", {
  sets <- list(`ER+/HER2-` = paste0("G", 1:10), other = paste0("G", 51:70))
  fit <- quick(nick_analyze, cohort(), "outcome", network = FALSE, gene_sets = sets)
  expect_setequal(fit$pathways$pathway, names(sets))
  paths <- c(withr::local_tempfile(fileext = ".gmt"), withr::local_tempfile(fileext = ".gmt"))
  for (k in 1:2) writeLines(paste(c(names(sets)[k], "na", sets[[k]]), collapse = "\t"), paths[k])
  from_files <- quick(nick_analyze, cohort(), "outcome", network = FALSE, gene_sets = paths)
  expect_equal(from_files$pathways$p_value, fit$pathways$p_value)
  found <- nick_enrich(cohort(), sets, analysis = fit)$table
  expect_equal(sort(found$p_value), fit$pathways$p_value)
})
