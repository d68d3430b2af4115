# Simulates the data and fits the reference models of test_mixed.py. Usage: Rscript mixed.R
suppressMessages({library(lmerTest); library(emmeans)})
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

d$sound <- factor(c("none", "tone", "noise")[(d$reader + d$item) %% 3 + 1], c("none", "tone", "noise"))
d$trial <- ave(runif(nrow(d)), d$reader, FUN = rank)
d$text <- (d$item - 1) %/% 4
d$line <- (d$item - 1) %% 4  # Each text has the same four numbers.
level <- as.numeric(d$sound)
log_rt <- with(d, y + 0.05 * level + matrix(rnorm(72, 0, 0.15), 24)[cbind(reader, level)] + rnorm(6, 0, 0.1)[block] +
                 rnorm(5, 0, 0.2)[text + 1] + rnorm(24, -0.01, 0.015)[reader] * trial)
d$rt <- round(exp(log_rt))
d$uneven <- replace(d$rt, runif(nrow(d)) < d$reader / 32 + 0.05 * level, NA)  # Some readers keep two rows.
d$rare <- rbinom(nrow(d), 1, plogis(4 * mean - 4.2))
write.csv(d, "mixed_data.csv", row.names = FALSE, quote = FALSE, na = "")

# lme4's default tolerances leave errors near 1e-4, and these do not.
tight <- list(rhoend = 1e-9, maxfun = 1e6)
fit <- function(formula, method) {
  formula <- as.formula(formula)
  if (method == "logistic")
    return(glmer(formula, d, binomial, glmerControl(optimizer = "bobyqa", optCtrl = tight, tolPwrss = 1e-13)))
  lmer(formula, d, REML = method == "reml", control = lmerControl(optimizer = "bobyqa", optCtrl = tight))
}
models <- read.csv(strip.white = TRUE, text = "model, method, formula
  intercepts,     reml,     y ~ a + pos + x + (1 | reader) + (1 | item)
  slopes,         reml,     y ~ A + (1 + A | reader) + (1 + A | item)
  uncorrelated,   reml,     y ~ A + (1 + A || reader) + (1 + A || item)
  interaction,    reml,     y ~ A * B + (1 + A | reader) + (1 | item)
  singular,       reml,     flat ~ a + (1 | reader) + (1 | block)
  maximal,        reml,     y ~ A * B + (A * B | reader) + (A * B | item)
  zero_slope,     reml,     y ~ A * B + (A * B || reader) + (A * B || item)
  missing,        reml,     gappy ~ a + x + (1 | reader) + (1 | item)
  three_levels,   reml,     log(rt) ~ sound * pos + (sound | reader) + (1 | item)
  unbalanced,     reml,     log(uneven) ~ sound * a + trial + (a | reader) + (1 | item)
  three_units,    reml,     log(rt) ~ a + (a | reader) + (a | item) + (1 | block)
  nested_units,   reml,     log(rt) ~ a + (1 | text / line) + (1 | reader) + (1 | reader:sound)
  one_unit,       reml,     log(rt) ~ log(trial) * a + (trial | reader)
  nested_effects, reml,     log(rt) ~ sound / a + (1 | reader) + (0 + A | reader) + (1 | item)
  no_intercept,   reml,     log(rt) ~ 0 + sound + a:trial + (0 + a | reader) + (1 | item)
  pairs,          reml,     log(rt) ~ (a + b + sound)^2 - a:b + (1 | reader)
  factor_bars,    reml,     log(rt) ~ sound + (sound || reader) + (1 | item)
  diagonal,       reml,     log(rt) ~ sound + diag(1 + sound | reader) + (1 | item)
  ml,             ml,       y ~ a + b + (a | reader) + (1 | item)
  logistic,       logistic, skipped ~ a + pos + (1 | reader) + (1 | item)
  logistic_slope, logistic, skipped ~ A + (A | reader) + (A || item)
  rare,           logistic, rare ~ a + (1 | reader) + (1 | item)
  logistic_zero,  logistic, rare ~ A + (A || reader) + (A || item) + (1 | block)
  logistic_alone, logistic, skipped ~ sound + (1 | reader)")
fits <- setNames(Map(fit, models$formula, models$method), models$model)
save_for_each <- function(file, names, table) {
  rows <- lapply(names, function(name) data.frame(model = name, table(fits[[name]])))
  write.csv(do.call(rbind, rows), file, row.names = FALSE, quote = FALSE, na = "")
}

write.csv(cbind(models, n = sapply(fits, nobs), deviance = sapply(fits, function(fit) -2 * logLik(fit)),
                parameters = sapply(fits, function(fit) attr(logLik(fit), "df")), singular = sapply(fits, isSingular)),
          "mixed_models.csv", row.names = FALSE, quote = FALSE)
save_for_each("mixed_coefficients.csv", names(fits), function(fit) {
  k <- coef(summary(fit))
  if (isGLMM(fit) && isSingular(fit)) {  # glmer takes all SDs as known here. Allow for those above zero.
    x <- c(fit@theta, fixef(fit))
    free <- c(fit@theta > 1e-4, rep(TRUE, nrow(k)))
    deviance <- glmer(formula(fit), d, binomial, glmerControl(tolPwrss = 1e-13), devFunOnly = TRUE)
    curvature <- optimHess(x[free], function(part) deviance(replace(x, free, part)))
    k[, 2] <- tail(sqrt(2 * diag(solve(curvature))), nrow(k))
    k[, 4] <- 2 * pnorm(-abs(k[, 1] / k[, 2]))
  }
  data.frame(term = rownames(k), estimate = k[, 1], se = k[, 2], df = if (isLMM(fit)) k[, "df"] else Inf, p = k[, ncol(k)])
})
save_for_each("mixed_variances.csv", c("slopes", "three_levels", "one_unit", "logistic_slope"), function(fit) {
  setNames(as.data.frame(VarCorr(fit))[c("grp", "var1", "var2", "sdcor")], c("unit", "term", "other", "value"))
})
save_for_each("mixed_f_tests.csv", c("intercepts", "three_levels", "unbalanced", "one_unit", "pairs"), function(fit) {
  f <- anova(fit)
  data.frame(term = rownames(f), f = f$`F value`, df1 = f$NumDF, df2 = f$DenDF, p = f$`Pr(>F)`)
})

emm_options(lmer.df = "satterthwaite")
answers <- list(
  means = emmeans(fits$unbalanced, "sound"),
  means_at = emmeans(fits$one_unit, c("a", "trial"), at = list(trial = c(2, 10))),
  means_of_a_log = emmeans(fits$one_unit, "a"),
  means_of_numbers = emmeans(fits$interaction, "A"),
  differences = contrast(emmeans(fits$unbalanced, "sound", by = "a"), "revpairwise"),
  logistic_means = emmeans(fits$logistic, "pos")
)
rows <- lapply(names(answers), function(name) {
  k <- summary(answers[[name]])
  data.frame(question = name, estimate = k[[attr(k, "estName")]], se = k$SE, df = k$df)
})
write.csv(do.call(rbind, rows), "mixed_means.csv", row.names = FALSE, quote = FALSE)

fits$without_b <- fit("y ~ a + (a | reader) + (1 | item)", "ml")
fits$without_pos <- fit("skipped ~ a + (1 | reader) + (1 | item)", "logistic")
pairs <- list(c("uncorrelated", "slopes"), c("without_b", "ml"), c("without_pos", "logistic"))
rows <- lapply(pairs, function(pair) {
  k <- anova(fits[[pair[1]]], fits[[pair[2]]])[2, ]
  data.frame(model = pair[2], smaller = deparse1(formula(fits[[pair[1]]])), chi2 = k$Chisq, df = k$Df, p = k$`Pr(>Chisq)`)
})
write.csv(do.call(rbind, rows), "mixed_ratios.csv", row.names = FALSE, quote = FALSE)
