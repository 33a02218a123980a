# R's survival results for the cohort that metrics.R wrote. From the repository's root: Rscript tests/reference/survival.R
library(survival)
d <- read.csv("tests/reference/metrics_cohort.csv")
d$event <- d$status == 1
full <- coxph(Surv(days, event) ~ age + nodes + margin + grade + noise + examined, d, control = coxph.control(eps = 1e-11))
days <- c(90, 360, 720)
before <- function(fit) summary(fit, times = days - 0.5)
single <- before(survfit(Surv(days, event) ~ 1, d))
jsonlite::write_json(list(
  survival = as.character(packageVersion("survival")),
  coefficients = unname(coef(full)),
  errors = unname(sqrt(diag(vcov(full)))),
  log_likelihood = full$loglik[2],
  proportional_p = unname(cox.zph(full)$table[, "p"]),
  selected = as.list(coef(step(full, trace = 0))),
  harrell = concordance(Surv(days, event) ~ risk, d, reverse = TRUE)$concordance,
  uno = concordance(Surv(days, event) ~ risk, d, reverse = TRUE, timewt = "n/G2", ymax = 719)$concordance,
  days = days,
  kaplan_meier = 1 - single$surv,
  nelson_aalen = 1 - exp(-single$cumhaz),
  aalen_johansen = before(survfit(Surv(days, factor(status)) ~ 1, d))$pstate[, 2]
), "tests/reference/survival.json", digits = 14, auto_unbox = TRUE, pretty = TRUE)
