# Simulates a small cohort and writes it with R's results, so that the tests need no R.
# From the repository's root: Rscript tests/reference/metrics.R
packages <- c("pROC", "rms", "survival", "glmnet", "jsonlite")
for (name in packages) suppressPackageStartupMessages(library(name, character.only = TRUE))
set.seed(2019)

n <- 400
horizon <- 360
d <- data.frame(age = round(rnorm(n, 64, 9)), nodes = rnbinom(n, 0.8, mu = 3), margin = rbinom(n, 1, 0.3),
                grade = sample(0:2, n, TRUE), noise = round(rnorm(n), 2))
d$examined <- d$nodes + rpois(n, 18)
truth <- with(d, -1.9 + 0.2 * nodes + 0.8 * margin + 0.45 * grade - 0.03 * (age - 64))
d$y <- rbinom(n, 1, plogis(truth))
d$risk <- pmin(pmax(round(plogis(0.4 + 1.3 * truth + rnorm(n, 0, 0.5)), 2), 0.01), 0.99)  # tied and miscalibrated
d$stage <- findInterval(d$nodes, c(1, 3, 7))
d$weight <- round(rexp(n), 2) * rbinom(n, 1, 0.9)
# Whole months, so that recurrences (1), deaths (2), losses (0) and the horizon share days.
times <- 30 * ceiling(cbind(rexp(n, 1 / 800), rexp(n, exp(truth) / 500), rexp(n, 1 / 1500)) / 30)
d$days <- apply(times, 1, min)
d$status <- ifelse(times[, 2] == d$days, 1, ifelse(times[, 3] == d$days, 2, 0))
exact <- glm.control(epsilon = 1e-13, maxit = 100)
logistic <- function(formula, data, w = rep(1, nrow(data))) {
  glm(formula, quasibinomial, cbind(data, w = w), weights = w, control = exact)
}
out <- list(versions = c(list(R = as.character(getRversion())), sapply(packages, packageDescription,
                                                                       fields = "Version", simplify = FALSE)),
            horizon = horizon)

curves <- lapply(d[c("risk", "stage")], function(score) roc(d$y, score, levels = 0:1, direction = "<"))
out$false_positive_rates <- seq(0, 1, 0.02)
out$roc <- lapply(curves, function(curve) list(
  delong = as.numeric(ci.auc(curve, method = "delong"))[c(2, 1, 3)],
  sensitivities = coords(curve, 1 - out$false_positive_rates, input = "specificity", ret = "sensitivity")[[1]]
))
paired <- roc.test(curves$risk, curves$stage, method = "delong", paired = TRUE)
out$paired <- unname(c(-diff(paired$estimate), paired$conf.int))

checked <- val.prob(d$risk, d$y, pl = FALSE)
out$performance <- list(
  auc = as.numeric(auc(curves$risk)), brier = checked[["Brier"]], calibration_slope = checked[["Slope"]],
  scaled_brier = 1 - checked[["Brier"]] / mean((d$y - mean(d$y))^2),
  calibration_intercept = coef(logistic(y ~ offset(qlogis(risk)), d))[[1]],
  log_loss = -mean(dbinom(d$y, 1, d$risk, log = TRUE)),
  observed = mean(d$y), expected = mean(d$risk), observed_expected = sum(d$y) / sum(d$risk)
)
out$weighted_fit <- unname(coef(logistic(y ~ age + nodes + margin + offset(qlogis(risk)), d, d$weight)))

# Four knots with 100 events or more, otherwise three.
out$spline <- lapply(list(list(n, c(0.05, 0.35, 0.65, 0.95)), list(150, c(0.1, 0.5, 0.9))), function(case) {
  part <- transform(head(d, case[[1]]), lp = qlogis(risk))
  spline_knots <<- unname(quantile(part$lp, case[[2]]))  # rms looks for it globally
  fit <- robcov(lrm(y ~ rcs(lp, spline_knots), part, x = TRUE, y = TRUE, eps = 1e-10))
  x <- seq(quantile(part$risk, 0.01), quantile(part$risk, 0.99), length.out = 50)
  at <- predict(fit, data.frame(lp = qlogis(x)), se.fit = TRUE)
  band <- lapply(c(y = 0, low = -1, high = 1), function(side) {
    unname(plogis(at$linear.predictors + side * qnorm(0.975) * at$se.fit))
  })
  list(rows = case[[1]], band = c(list(x = x), band))
})

# Pearson's statistic over both outcomes in each tenth of risk.
tenth <- cut(d$risk, unique(quantile(d$risk, 0:10 / 10)), include.lowest = TRUE)
expected <- rowsum(cbind(d$risk, 1 - d$risk), tenth)
statistic <- sum((rowsum(cbind(d$y, 1 - d$y), tenth) - expected)^2 / expected)
out$hosmer_lemeshow <- c(statistic, nrow(expected) - 2, pchisq(statistic, nrow(expected) - 2, lower.tail = FALSE))

# Losses move half a day later, so that on a tied day the events come first.
followed <- survfit(Surv(days + 0.5 * (status == 0), status == 0) ~ 1, d)
chance <- stepfun(followed$time, c(1, followed$surv))(pmin(d$days, horizon))
w <- ifelse(d$status == 0 & d$days < horizon, 0, 1 / chance)
timed <- transform(d, y = as.numeric(status == 1 & days < horizon))
incidence <- survfit(Surv(days, factor(status, 0:2)) ~ 1, d)
out$censoring_weights <- w
out$censored <- list(
  observed = summary(incidence, times = horizon - 1)$pstate[, incidence$states == "1"],
  auc = concordance(y ~ risk, timed[w > 0, ], weights = w[w > 0])$concordance,
  brier = sum(w * (timed$y - timed$risk)^2) / n,
  calibration_intercept = coef(logistic(y ~ offset(qlogis(risk)), timed, w))[[1]],
  calibration_slope = coef(logistic(y ~ qlogis(risk), timed, w))[[2]]
)

out$mann_whitney <- lapply(d[c("age", "nodes", "noise")], function(x) wilcox.test(x ~ d$y, exact = FALSE)$p.value)
out$chi_square <- lapply(d[c("margin", "grade", "stage")], function(x) chisq.test(x, d$y)$p.value)

out$net_columns <- c("age", "nodes", "margin", "grade", "noise", "examined")
out$strengths <- c(0.5, 0.1, 0.03, 0.01, 0.001, 0.0001)
cases <- expand.grid(mix = c(0, 0.3, 1), weighted = c(FALSE, TRUE), limited = c(FALSE, TRUE))
out$nets <- lapply(seq_len(nrow(cases)), function(i) with(cases[i, ], {
  signs <- limited * c(1, 1, -1, 1, 0, -1)  # age and margin are held against their true direction
  fit <- glmnet(as.matrix(d[out$net_columns]), d$y, "binomial", weights = if (weighted) d$weight else rep(1, n),
                alpha = mix, lambda = out$strengths, thresh = 1e-18,
                lower.limits = ifelse(signs > 0, 0, -Inf), upper.limits = ifelse(signs < 0, 0, Inf))
  list(mix = mix, weighted = weighted, signs = signs, path = unname(t(as.matrix(coef(fit)))))
}))

# The simulation of Riley, Van Calster and Collins (2021), with evenly spaced quantiles for its random draws.
out$cox_snell <- lapply(list(c(0.05, 0.65), c(0.29, 0.8), c(0.5, 0.95)), function(case) {
  sizes <- round(2e5 * c(1 - case[1], case[1]))
  y <- rep(0:1, sizes)
  fit <- glm(y ~ I(qnorm(c(ppoints(sizes[1]), ppoints(sizes[2]))) + y * sqrt(2) * qnorm(case[2])), binomial)
  list(rate = case[1], auc = case[2], value = 1 - exp((fit$deviance - fit$null.deviance) / length(y)))
})

write.csv(d, "tests/reference/metrics_cohort.csv", row.names = FALSE, quote = FALSE)
write_json(out, "tests/reference/metrics.json", auto_unbox = TRUE, digits = I(12), pretty = TRUE)
