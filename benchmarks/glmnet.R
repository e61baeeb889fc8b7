# Usage: Rscript glmnet.R FOLDER. Scores the folds that models.py wrote there with cv.glmnet.
suppressMessages(library(glmnet))
setwd(commandArgs(TRUE)[1])
samples <- read.csv("samples.csv")
x <- matrix(readBin("values.bin", "double", file.size("values.bin") / 8), nrow(samples), byrow = TRUE)
set.seed(0)
for (model in c("ridge", "lasso")) {
  start <- proc.time()[["user.self"]]
  scores <- sapply(grep("^repeat", names(samples), value = TRUE), function(column) {
    scored <- numeric(nrow(x))
    for (fold in unique(samples[[column]])) {
      test <- samples[[column]] == fold
      # Inner folds keep each donor whole, and balance the classes.
      donors <- unique(samples[!test, c("group", "label")])
      donors <- donors[order(donors$label, runif(nrow(donors))), ]
      inner <- match(samples$group[!test], donors$group) %% 5 + 1
      fit <- suppressWarnings(
        cv.glmnet(x[!test, ], samples$label[!test], family = "binomial", alpha = 1 * (model == "lasso"), foldid = inner)
      )
      scored[test] <- predict(fit, x[test, ], s = "lambda.min")
    }
    scored
  })
  write.csv(cbind(scores, seconds = proc.time()[["user.self"]] - start), paste0(model, ".csv"), row.names = FALSE)
}
