# The peer for markers.py. Arguments: a CSV of markers, y and fold_* columns; the CSV to write; "ranger" or "caret".
suppressMessages({library(caret); library(ranger)})
words <- commandArgs(TRUE)
table <- read.csv(words[1])
folds <- table[startsWith(names(table), "fold_")]
x <- as.matrix(table[startsWith(names(table), "x")])
y <- factor(table$y, 0:1, c("no", "yes"))
set.seed(1)
if (words[3] == "ranger") {
  write.csv(sapply(folds, function(fold) {
    risk <- numeric(length(y))
    for (held in split(seq_along(y), fold)) {
      forest <- ranger(x = x[-held, ], y = y[-held], probability = TRUE, num.trees = 500)
      risk[held] <- predict(forest, x[held, ])$predictions[, "yes"]
    }
    risk
  }), words[2], row.names = FALSE)
} else {
  filtering <- system.time({
    varied <- setdiff(seq_len(ncol(x)), nearZeroVar(x))
    kept <- varied[-findCorrelation(cor(x[, varied]), 0.95)]
  })[["elapsed"]]
  index <- unlist(lapply(folds, function(fold) lapply(unique(fold), function(k) which(fold != k))), recursive = FALSE)
  control <- trainControl("cv", index = index, classProbs = TRUE, summaryFunction = twoClassSummary,
                          preProcOptions = list(cutoff = 0.95))
  # One setting for the forest and the booster, as EROC uses, and no inner folds: less work than EROC does.
  resampling <- system.time(for (filters in list(NULL, c("nzv", "corr"))) {
    fit <- function(...) train(x, y, ..., preProcess = filters, trControl = control, metric = "ROC")
    fit("glmnet", tuneGrid = expand.grid(alpha = c(0.1, 0.5, 1), lambda = 10^seq(0, -2, length.out = 12)))
    fit("ranger", num.trees = 500, num.threads = 1, tuneGrid = data.frame(
      mtry = round(sqrt(if (is.null(filters)) ncol(x) else length(kept))), splitrule = "gini", min.node.size = 5))
    fit("xgbTree", nthread = 1, verbosity = 0, tuneGrid = data.frame(
      nrounds = 1:10 * 10, max_depth = 2, eta = 0.1, gamma = 0, colsample_bytree = 0.3, min_child_weight = 2, subsample = 0.5))
  })[["elapsed"]]
  write.csv(data.frame(kept = kept - 1), words[2], row.names = FALSE)
  cat("\n", filtering, resampling, "\n")
}
