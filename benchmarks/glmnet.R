# Usage: Rscript glmnet.R FOLDER MODEL. Scores the folds that models.py wrote there, and prints the CPU seconds.
suppressMessages(library(glmnet))
setwd(commandArgs(TRUE)[1])
model <- commandArgs(TRUE)[2]
samples <- read.csv("samples.csv")
x <- matrix(readBin("values.bin", "double", file.size("values.bin") / 8), nrow(samples), byrow = TRUE)
# With follow-up times, the label is the event.
family <- if (is.null(samples$time)) "binomial" else "cox"
y <- if (family == "cox") cbind(time = samples$time, status = samples$label) else cbind(samples$label)

# Genes keep their own variances, and the penalty is the path's smallest, so the model is never empty.
expert_scores <- function(test) {
  fit <- glmnet(x[!test, ], y[!test, ], family = family, alpha = 0, standardize = FALSE)
  predict(fit, x[test, ], s = min(fit$lambda))
}

default_scores <- function(test, alpha) {
  # Inner folds keep each donor whole, and balance the classes.
  donors <- unique(samples[!test, c("group", "label")])
  donors <- donors[order(donors$label, runif(nrow(donors))), ]
  inner <- match(samples$group[!test], donors$group) %% 5 + 1
  fit <- cv.glmnet(x[!test, ], y[!test, ], family = family, alpha = alpha, foldid = inner)
  predict(fit, x[test, ], s = "lambda.min")
}

set.seed(0)
start <- proc.time()[["user.self"]]
scores <- sapply(grep("^repeat", names(samples), value = TRUE), function(column) {
  scored <- numeric(nrow(x))
  for (fold in unique(samples[[column]])) {
    test <- samples[[column]] == fold
    scored[test] <- suppressWarnings(
      switch(model, expert = expert_scores(test), ridge = default_scores(test, 0), lasso = default_scores(test, 1))
    )
  }
  scored
})
write.csv(scores, "scores.csv", row.names = FALSE)
cat(proc.time()[["user.self"]] - start)
