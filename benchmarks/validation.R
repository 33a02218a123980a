# The peer for validation.py: the same measures and 1,000 bootstraps in pROC and rms. Prints seconds, then the slope's interval.
suppressMessages({library(pROC); library(rms)})
patients <- read.csv(commandArgs(TRUE)[1])
measures <- function(risk, outcome) {
  found <- val.prob(risk, outcome, pl = FALSE, smooth = FALSE)
  intercept <- lrm.fit(y = outcome, offset = qlogis(risk))$coefficients
  rate <- mean(outcome)
  c(found[c("Slope", "Brier")], intercept, rate, mean(risk), rate / mean(risk), 1 - found[["Brier"]] / (rate * (1 - rate)),
    -mean(dbinom(outcome, 1, risk, log = TRUE)))
}
set.seed(1)
seconds <- system.time({
  ci.auc(roc(patients$outcome, patients$risk, quiet = TRUE))
  resampled <- replicate(1000, with(patients[sample(nrow(patients), replace = TRUE), ], measures(risk, outcome)))
  limits <- apply(resampled, 1, quantile, c(0.025, 0.975))
})[["elapsed"]]
cat(seconds, limits[, 1], "\n")
