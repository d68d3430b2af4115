# Simulates the data and fits the reference models of test_mixed.py. Usage: Rscript mixed.R
suppressMessages(library(lmerTest))
set.seed(1)
d <- expand.grid(reader = 1:24, item = 1:20)
d$a <- factor(c("low", "high")[(d$reader + d$item) %% 2 + 1], c("low", "high"))
d$b <- factor(c("old", "new")[(d$reader %/% 2 + d$item %/% 2) %% 2 + 1], c("old", "new"))
d$pos <- factor(c("VERB", "ADJ", "NOUN")[d$item %% 3 + 1], c("VERB", "ADJ", "NOUN"))
d$x <- round(rnorm(nrow(d), 500, 200))
d$block <- sample(1:6, nrow(d), replace = TRUE)
d$A <- as.numeric(d$a) - 1.5
d$B <- as.numeric(d$b) - 1.5
by_reader <- MASS::mvrnorm(24, c(0, 0), matrix(c(0.04, 0.012, 0.012, 0.04), 2))
mean <- with(d, 0.2 * A + 0.1 * B + 0.15 * A * B + 0.0003 * x + by_reader[reader, 1] + by_reader[reader, 2] * A +
               rnorm(20, 0, 0.15)[item] + rnorm(20, 0, 0.2)[item] * A)
d$y <- round(5 + mean + rnorm(nrow(d), 0, 0.25), 4)
d$flat <- round(d$y - ave(d$y, d$block) + 5, 4)  # Blocks do not differ, so their variance is zero.
d$gappy <- replace(d$y, sample(nrow(d), 90), NA)
d$skipped <- rbinom(nrow(d), 1, plogis(3 * mean - 1))
write.csv(d[setdiff(names(d), c("A", "B"))], "mixed_data.csv", row.names = FALSE, quote = FALSE, na = "")

linear <- function(formula, ...) lmer(formula, d, control = lmerControl(optimizer = "bobyqa"), ...)
fits <- list(
  intercepts = linear(y ~ a + pos + x + (1 | reader) + (1 | item)),
  slopes = linear(y ~ A + (1 + A | reader) + (1 + A | item)),
  uncorrelated = linear(y ~ A + (1 + A || reader) + (1 + A || item)),
  interaction = linear(y ~ A * B + (1 + A | reader) + (1 | item)),
  singular = linear(flat ~ a + (1 | reader) + (1 | block)),
  missing = linear(gappy ~ a + x + (1 | reader) + (1 | item)),
  ml = linear(y ~ a + b + (1 | reader) + (1 | item), REML = FALSE),
  ml_without_b = linear(y ~ a + (1 | reader) + (1 | item), REML = FALSE),
  logistic = glmer(skipped ~ a + pos + (1 | reader) + (1 | item), d, binomial, glmerControl(optimizer = "bobyqa"))
)
rows <- lapply(names(fits), function(name) {
  fit <- fits[[name]]
  k <- coef(summary(fit))
  df <- if (name == "logistic") Inf else k[, "df"]
  v <- as.data.frame(VarCorr(fit))
  data.frame(model = name, term = rownames(k), estimate = k[, 1], se = k[, 2], df, p = k[, ncol(k)],
             low = k[, 1] - qt(0.975, df) * k[, 2], n = nobs(fit), deviance = -2 * as.numeric(logLik(fit)),
             sd_reader = v$sdcor[grepl("reader", v$grp) & v$var1 %in% "(Intercept)" & is.na(v$var2)],
             singular = isSingular(fit), lrt_p = anova(fits$ml_without_b, fits$ml)[2, "Pr(>Chisq)"])
})
write.csv(do.call(rbind, rows), "mixed_fits.csv", row.names = FALSE, quote = FALSE)
