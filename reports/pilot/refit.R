# Fits this report's final models again in lmerTest, and prints the same tests.
# Run it in the report folder: Rscript refit.R
# Factors are centred columns of 0 and 1, and numbers are z-scores. Each test weights coefficients.
suppressMessages(library(lmerTest))

# The participants' rows lie beside the report folder, so that the folder can be published.
file <- file.path(paste0(getwd(), ".private"), "refit_rows.csv")
if (!file.exists(file)) stop(file, " is missing. Build the report again, or ask its authors.")
rows <- read.csv(file, colClasses = "character", check.names = FALSE, na.strings = "",
                 encoding = "UTF-8")
# An apostrophe was put before any text that a spreadsheet would take for a formula.
unescaped <- function(text) sub("^'('*[=+@-])", "\\1", text)
rows[] <- lapply(rows, unescaped)
names(rows) <- unescaped(names(rows))

# lme4's own search can stop at an SD of zero, far from the optimum. This one has no such bound.
unbounded <- function(par, fn, lower, upper, control, ...) {
  # With a condition that has no events, glmer fails at some trial values. Those count as bad.
  worst <- fn(par) + 1e3
  criterion <- function(x) tryCatch(min(fn(x), worst, na.rm = TRUE), error = function(e) worst)
  found <- nlminb(par, criterion, control = list(eval.max = 1e4, iter.max = 1e4))
  found <- minqa::bobyqa(found$par, criterion, control = list(rhobeg = 0.01, rhoend = 1e-7, maxfun = 1e6))
  list(par = found$par, fval = found$fval, conv = found$ierr, message = found$msg)
}
search <- list(optimizer = unbounded, calc.derivs = FALSE, restart_edge = FALSE, boundary.tol = 0,
               check.nobs.vs.nRE = "ignore", check.conv.singular = "ignore")
linear <- do.call(lmerControl, search)
logistic <- do.call(glmerControl, c(search, tolPwrss = 1e-12, nAGQ0initStep = FALSE))

# The covariance of a logistic model's coefficients, from the likelihood's curvature. glmer leaves
# out the SDs' part of it if a fit is singular. A direction without curvature has no part.
logistic_covariance <- function(fit) {
  curvature <- optimHess(c(fit@theta, fixef(fit)), getME(fit, "devfun"))
  sds <- seq_along(fit@theta)
  parts <- eigen(curvature[sds, sds], symmetric = TRUE)
  curved <- parts$values > 1e-3
  across <- curvature[-sds, sds, drop = FALSE] %*% parts$vectors[, curved, drop = FALSE]
  parts <- eigen(curvature[-sds, -sds] - across %*% (t(across) / parts$values[curved]), TRUE)
  2 * parts$vectors %*% (t(parts$vectors) / pmax(parts$values, 1e-4))
}

# A logistic model, linearised at its fitted values and fitted by REML. It gives the tests their df.
working_model <- function(fit) {
  chance <- pmin(pmax(fitted(fit), 1e-6), 1 - 1e-6)
  coded$weight <- chance * (1 - chance)
  coded$y <- qlogis(chance) + (coded$y - fitted(fit)) / coded$weight
  do.call(lmer, list(formula(fit), coded, weights = coded$weight, control = linear))
}

effects <- NULL
keep <- function(effect, estimate, se, df, t, chi2, p) {
  effects <<- rbind(effects, data.frame(model, effect, estimate, se, df, t, chi2, p))
}

test <- function(effect, weights) {
  sum <- 0 * fixef(fit)
  sum[names(weights)] <- weights
  estimate <- drop(sum %*% fixef(fit))
  found <- contest1D(if (isLMM(fit)) fit else working, sum)
  se <- max(found$`Std. Error`, if (!isLMM(fit)) sqrt(sum %*% covariance %*% sum))
  keep(effect, estimate, se, found$df, estimate / se, NA, 2 * pt(-abs(estimate / se), found$df))
}

# An effect that involves a condition without events is infinite, and has a likelihood-ratio test.
# The larger model has the coefficients that the weights name. If one is infinite, df is 2.
ratio <- function(effect, weights, random) {
  refit <- function(fixed) {
    coded$fixed <- fixed
    glmer(as.formula(paste("y ~ 0 + fixed +", random)), coded, binomial, control = logistic)
  }
  columns <- model.matrix(fit)[, names(weights)]
  larger <- refit(columns)
  smaller <- refit(columns %*% qr.Q(qr(weights), complete = TRUE)[, -1])
  chi2 <- 2 * as.numeric(logLik(larger) - logLik(smaller))
  df <- 1 + (max(abs(predict(larger, re.form = NA))) > 12)
  keep(effect, NA, NA, df, NA, chi2, pchisq(chi2, df, lower.tail = FALSE))
}

# Each model is inside try(), so that the others are still fitted if one fails.

try({
model <- "TFD"
d <- rows[complete.cases(rows[c("tfd", "participant", "item", "token", "dat", "adj")]), ]
coded <- data.frame(
  y = as.numeric(d[["tfd"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  dat_sub = (d[["dat"]] == "sub") - 0.5,
  adj_sub = (d[["adj"]] == "sub") - 0.5
)
fit <- lmer(log(y) ~ 1 + dat_sub + adj_sub + dat_sub:adj_sub + (1 + dat_sub + adj_sub + dat_sub:adj_sub | reader) + (1 + dat_sub + adj_sub + dat_sub:adj_sub | item), coded, control = linear)
test("dat: sub \U{2212} main", c("dat_sub" = 1))
test("adj: sub \U{2212} main", c("adj_sub" = 1))
test("(dat: sub \U{2212} main) \U{d7} (adj: sub \U{2212} main)", c("dat_sub:adj_sub" = 1))
test("dat: sub \U{2212} main, at adj main", c("dat_sub" = 1, "dat_sub:adj_sub" = -0.5))
test("dat: sub \U{2212} main, at adj sub", c("dat_sub" = 1, "dat_sub:adj_sub" = 0.5))
test("adj: sub \U{2212} main, at dat main", c("adj_sub" = 1, "dat_sub:adj_sub" = -0.5))
test("adj: sub \U{2212} main, at dat sub", c("adj_sub" = 1, "dat_sub:adj_sub" = 0.5))
})

try({
model <- "skipping"
d <- rows[complete.cases(rows[c("skipped", "participant", "item", "token", "dat", "adj")]), ]
coded <- data.frame(
  y = as.numeric(d[["skipped"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  dat_sub = (d[["dat"]] == "sub") - 0.5,
  adj_sub = (d[["adj"]] == "sub") - 0.5
)
fit <- glmer(y ~ 1 + dat_sub + adj_sub + dat_sub:adj_sub + (1 | reader) + (1 | item), coded, binomial, control = logistic)
covariance <- logistic_covariance(fit)
working <- working_model(fit)
test("dat: sub \U{2212} main", c("dat_sub" = 1))
test("adj: sub \U{2212} main", c("adj_sub" = 1))
test("(dat: sub \U{2212} main) \U{d7} (adj: sub \U{2212} main)", c("dat_sub:adj_sub" = 1))
test("dat: sub \U{2212} main, at adj main", c("dat_sub" = 1, "dat_sub:adj_sub" = -0.5))
test("dat: sub \U{2212} main, at adj sub", c("dat_sub" = 1, "dat_sub:adj_sub" = 0.5))
test("adj: sub \U{2212} main, at dat main", c("adj_sub" = 1, "dat_sub:adj_sub" = -0.5))
test("adj: sub \U{2212} main, at dat sub", c("adj_sub" = 1, "dat_sub:adj_sub" = 0.5))
})

print(effects, digits = 5, row.names = FALSE, width = 200)
