# The reference values of test_fit_methods.py and test_power.py. Usage: Rscript lme4_user.R
suppressMessages({library(lmerTest); library(emmeans)})
emm_options(lmer.df = "satterthwaite")
d <- read.csv("mixed_data.csv")
d$a <- factor(d$a, c("low", "high"))
d$sound <- factor(d$sound, c("none", "tone", "noise"))
tight <- list(rhoend = 1e-9, maxfun = 1e6)
linear <- function(formula, reml = TRUE) eval(bquote(lmer(.(formula), d, REML = .(reml), control = lmerControl("bobyqa", optCtrl = tight))))
logistic <- function(formula) glmer(formula, d, binomial, glmerControl("bobyqa", optCtrl = tight, tolPwrss = 1e-13))
values <- NULL
keep <- function(name, numbers) values <<- rbind(values, data.frame(name, value = signif(c(as.matrix(numbers)), 9)))

new <- data.frame(reader = c(3, 24, 7), item = c(1, 2, 20), a = "high", x = c(100, 500, 1200), block = c(2, 6, 1),
                  trial = 1:3, text = c(0, 4, 2), line = c(3, 0, 1), sound = c("noise", "none", "tone"))
models <- list(
  scaled = linear(gappy ~ a * scale(x) + scale(trial, scale = FALSE) + (a | reader) + (1 | item)),
  curved = linear(log(rt + 1) ~ poly(x, 3) + factor(block) + I(x * trial / 1000) + offset(trial / 100) + (trial || reader)),
  nested = linear(log(rt) ~ sound + (1 | reader) + (1 | reader:sound) + (1 | text / line), reml = FALSE),
  binary = logistic(skipped ~ sound + offset(x / 1000) + (a | reader) + (1 | item))
)
for (name in names(models)) {
  fit <- models[[name]]
  keep(paste(name, "estimates"), fixef(fit))
  keep(paste(name, "covariance"), vcov(fit))
  keep(paste(name, "criteria"), c(AIC(fit), BIC(fit)))
  keep(paste(name, "readers"), t(ranef(fit)$reader))
  keep(paste(name, "predictions"), predict(fit, new))
  keep(paste(name, "typical"), predict(fit, new, re.form = NA))
}
keep("curved f", anova(models$curved)[["F value"]])

pairs_of <- function(grid, ...) summary(contrast(grid, "revpairwise"), infer = TRUE, ...)
fit <- linear(log(rt) ~ sound * a + (1 | reader) + (1 | reader:sound) + (1 | item))
grid <- emmeans(fit, ~ sound | a)
for (method in c("tukey", "holm")) keep(method, pairs_of(grid, adjust = method)$p.value)
keep("ms means", summary(grid, type = "response")[c("response", "SE", "lower.CL", "upper.CL")])
keep("ms differences", pairs_of(regrid(grid), adjust = "none")[c("estimate", "lower.CL", "upper.CL")])
keep("ms ratios", pairs_of(grid, adjust = "none", type = "response")[c("ratio", "lower.CL", "upper.CL")])
grid <- emmeans(models$binary, ~sound, data = d)
keep("binary means", summary(grid, type = "response")$prob)
keep("binary differences", pairs_of(regrid(grid), adjust = "none")[c("estimate", "asymp.LCL", "asymp.UCL")])

set.seed(1)
fit <- lmer(y ~ a + (1 | reader) + (1 | item), d)
keep("bootstrap", confint(fit, method = "boot", nsim = 4000, quiet = TRUE)[c(4, 5, 1, 2, 3), ])

# Power by a plain loop, for a new Latin square that has the pilot's variances.
power <- function(pilot, effect, readers, items, repeats) {
  rows <- expand.grid(reader = 1:readers, item = 1:items)
  rows$A <- (rows$reader + rows$item) %% 2 - 0.5
  by <- function(unit) MASS::mvrnorm(max(rows[[unit]]), c(0, 0), VarCorr(pilot)[[unit]])[rows[[unit]], ]
  mean(replicate(repeats, suppressMessages(suppressWarnings({
    random <- by("reader") + by("item")
    expected <- fixef(pilot)[1] + random[, 1] + (effect + random[, 2]) * rows$A
    if (isLMM(pilot)) {
      rows$y <- rnorm(nrow(rows), expected, sigma(pilot))
      fit <- lmer(y ~ A + (A | reader) + (A | item), rows)
    } else {
      rows$skipped <- rbinom(nrow(rows), 1, plogis(expected))
      fit <- glmer(skipped ~ A + (A | reader) + (A | item), rows, binomial)
    }
    tests <- coef(summary(fit))
    tests["A", ncol(tests)] < 0.05
  }))))
}
keep("linear power", power(linear(y ~ A + (A | reader) + (A | item)), 0.15, 16, 30, 3000))
keep("logistic power", power(logistic(skipped ~ A + (A | reader) + (A | item)), 0.6, 30, 16, 1000))
write.csv(values, "lme4_user.csv", row.names = FALSE, quote = FALSE)
