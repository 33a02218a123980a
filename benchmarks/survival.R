# The peers for survival.py. Arguments: a CSV of predictors, days, event and fold_* columns; the CSV of scores to write.
suppressMessages({library(survival); library(ranger)})
paths <- commandArgs(TRUE)
table <- read.csv(paths[1])
folds <- table[startsWith(names(table), "fold_")]
patients <- table[setdiff(names(table), names(folds))]
scores <- list()
seconds <- c()
for (name in names(folds)) for (fold in unique(folds[[name]])) {
  held <- folds[[name]] == fold
  for (peer in c("cox", "ranger")) if (is.null(scores[[paste(peer, name)]])) scores[[paste(peer, name)]] <- numeric(length(held))
  cox <- coxph(Surv(days, event) ~ ., patients[!held, ])
  seconds <- c(seconds, system.time(
    forest <- ranger(Surv(days, event) ~ ., patients[!held, ], num.trees = 300, min.node.size = 40, num.threads = 1,
                     oob.error = FALSE, seed = fold + 1, verbose = FALSE)
  )[["elapsed"]])
  scores[[paste("cox", name)]][held] <- predict(cox, patients[held, ])
  scores[[paste("ranger", name)]][held] <- rowSums(predict(forest, patients[held, ], num.threads = 1)$chf)
}
write.csv(as.data.frame(scores), paths[2], row.names = FALSE)
cat(median(seconds), "\n")
