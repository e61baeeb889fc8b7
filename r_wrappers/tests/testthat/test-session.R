test_that("a piped script that used workers ends when the script does", {
  needs("python")
  output <- run_script(c(
    "x <- nick_simulate(n_samples = 60, n_genes = 100, effect = 0.8)",
    "found <- nick_compare(x, 'outcome', models = c('knn', 'ridge'), n_repeats = 1, n_jobs = 2)",
    "writeLines(format(found$table$auc[found$table$model == 'knn']))"
  ))
  expect_null(attr(output, "status"))
  expect_equal(output, format(quick(nick_cross_validate, cohort(), "outcome", model = "knn")$score))
})

test_that("RETICULATE_PYTHON is honoured, and a wrong one gets the remedy", {
  output <- run_script("nick_simulate()", c(RETICULATE_PYTHON = "/no/such/python"))
  expect_match(paste(output, collapse = " "), "/no/such/python.*nick_setup")
})

test_that("each named argument of a wrapper exists in Python", {
  needs("python")
  inspect <- reticulate::import("inspect", convert = FALSE)
  resolve <- reticulate::import("pkgutil", convert = FALSE)$resolve_name
  builtins <- reticulate::import_builtins()
  for (name in getNamespaceExports("nickbio")) {
    wrapper <- getExportedValue("nickbio", name)
    code <- deparse1(body(wrapper))
    for (verb in regmatches(code, regexpr('(?<=forward\\(")[^"]+', code, perl = TRUE))) {
      accepted <- unlist(builtins$list(inspect$signature(resolve(paste0("nickbio:", verb)))$parameters))
      only_in_r <- c("x", "network", "analysis", "result", "results", "file", "...")
      expect_equal(setdiff(as.character(names(formals(wrapper))), c(accepted, only_in_r)), character(), label = name)
    }
  }
})

test_that("asking whether Python is available leaves the session free to start another", {
  needs("python")
  good <- reticulate::py_config()$python
  bare <- withr::local_tempdir()
  expect_true(succeeds(good, c("-m", "venv", "--without-pip", bare)))
  withr::local_dir(bare)
  output <- run_script(
    c(
      "path <- Sys.getenv('PYTHONPATH')", "Sys.unsetenv('PYTHONPATH')", "before <- nick_available()",
      "Sys.setenv(RETICULATE_PYTHON = Sys.getenv('GOOD'), PYTHONPATH = path)", "cat(before, nick_available(), '\\n')"
    ),
    c(RETICULATE_PYTHON = file.path(bare, "bin", "python"), GOOD = good)
  )
  expect_equal(output, "FALSE TRUE ")
})

test_that("the Python side is sought where remotes found this package", {
  withr::local_envvar(R_USER_CONFIG_DIR = withr::local_tempdir())
  github <- list(RemoteType = "github", RemoteUsername = "lab", RemoteRepo = "nickbio", RemoteSha = "abc")
  expect_equal(known_source(github), "git+https://github.com/lab/nickbio@abc")
  expect_equal(known_source(list(RemoteType = "local", RemoteUrl = file.path(tempdir(), "r_wrappers"))), tempdir())
})
