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
model <- "gaze duration"
d <- rows[complete.cases(rows[c("gaze", "participant", "item", "token", "dependency", "grammar", "attractor")]), ]
coded <- data.frame(
  y = as.numeric(d[["gaze"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  dependency_reflexive = (d[["dependency"]] == "reflexive") - 0.5,
  grammar_bad = (d[["grammar"]] == "bad") - 0.5,
  attractor_mismatch = (d[["attractor"]] == "mismatch") - 0.5
)
fit <- lmer(log(y) ~ 1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch + (1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch | reader) + (1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch | item), coded, control = linear)
test("dependency: reflexive \U{2212} agreement", c("dependency_reflexive" = 1))
test("grammar: bad \U{2212} good", c("grammar_bad" = 1))
test("attractor: mismatch \U{2212} match", c("attractor_mismatch" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (grammar: bad \U{2212} good)", c("dependency_reflexive:grammar_bad" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (attractor: mismatch \U{2212} match)", c("dependency_reflexive:attractor_mismatch" = 1))
test("(grammar: bad \U{2212} good) \U{d7} (attractor: mismatch \U{2212} match)", c("grammar_bad:attractor_mismatch" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (grammar: bad \U{2212} good) \U{d7} (attractor: mismatch \U{2212} match)", c("dependency_reflexive:grammar_bad:attractor_mismatch" = 1))
test("dependency: reflexive \U{2212} agreement, at grammar good, attractor match", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = -0.5, "dependency_reflexive:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("dependency: reflexive \U{2212} agreement, at grammar good, attractor mismatch", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = -0.5, "dependency_reflexive:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("dependency: reflexive \U{2212} agreement, at grammar bad, attractor match", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = 0.5, "dependency_reflexive:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("dependency: reflexive \U{2212} agreement, at grammar bad, attractor mismatch", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = 0.5, "dependency_reflexive:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("grammar: bad \U{2212} good, at dependency agreement, attractor match", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = -0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("grammar: bad \U{2212} good, at dependency agreement, attractor mismatch", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = -0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("grammar: bad \U{2212} good, at dependency reflexive, attractor match", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = 0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("grammar: bad \U{2212} good, at dependency reflexive, attractor mismatch", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = 0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("attractor: mismatch \U{2212} match, at dependency agreement, grammar good", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = -0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("attractor: mismatch \U{2212} match, at dependency agreement, grammar bad", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = -0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("attractor: mismatch \U{2212} match, at dependency reflexive, grammar good", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = 0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("attractor: mismatch \U{2212} match, at dependency reflexive, grammar bad", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = 0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
})

try({
model <- "TFD"
d <- rows[complete.cases(rows[c("tfd", "participant", "item", "token", "dependency", "grammar", "attractor")]), ]
coded <- data.frame(
  y = as.numeric(d[["tfd"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  dependency_reflexive = (d[["dependency"]] == "reflexive") - 0.5,
  grammar_bad = (d[["grammar"]] == "bad") - 0.5,
  attractor_mismatch = (d[["attractor"]] == "mismatch") - 0.5
)
fit <- lmer(log(y) ~ 1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch + (1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch | reader) + (1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch | item), coded, control = linear)
test("dependency: reflexive \U{2212} agreement", c("dependency_reflexive" = 1))
test("grammar: bad \U{2212} good", c("grammar_bad" = 1))
test("attractor: mismatch \U{2212} match", c("attractor_mismatch" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (grammar: bad \U{2212} good)", c("dependency_reflexive:grammar_bad" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (attractor: mismatch \U{2212} match)", c("dependency_reflexive:attractor_mismatch" = 1))
test("(grammar: bad \U{2212} good) \U{d7} (attractor: mismatch \U{2212} match)", c("grammar_bad:attractor_mismatch" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (grammar: bad \U{2212} good) \U{d7} (attractor: mismatch \U{2212} match)", c("dependency_reflexive:grammar_bad:attractor_mismatch" = 1))
test("dependency: reflexive \U{2212} agreement, at grammar good, attractor match", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = -0.5, "dependency_reflexive:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("dependency: reflexive \U{2212} agreement, at grammar good, attractor mismatch", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = -0.5, "dependency_reflexive:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("dependency: reflexive \U{2212} agreement, at grammar bad, attractor match", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = 0.5, "dependency_reflexive:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("dependency: reflexive \U{2212} agreement, at grammar bad, attractor mismatch", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = 0.5, "dependency_reflexive:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("grammar: bad \U{2212} good, at dependency agreement, attractor match", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = -0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("grammar: bad \U{2212} good, at dependency agreement, attractor mismatch", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = -0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("grammar: bad \U{2212} good, at dependency reflexive, attractor match", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = 0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("grammar: bad \U{2212} good, at dependency reflexive, attractor mismatch", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = 0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("attractor: mismatch \U{2212} match, at dependency agreement, grammar good", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = -0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("attractor: mismatch \U{2212} match, at dependency agreement, grammar bad", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = -0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("attractor: mismatch \U{2212} match, at dependency reflexive, grammar good", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = 0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("attractor: mismatch \U{2212} match, at dependency reflexive, grammar bad", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = 0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
})

try({
model <- "regression out"
d <- rows[complete.cases(rows[c("regression_out", "participant", "item", "token", "dependency", "grammar", "attractor")]), ]
coded <- data.frame(
  y = as.numeric(d[["regression_out"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  dependency_reflexive = (d[["dependency"]] == "reflexive") - 0.5,
  grammar_bad = (d[["grammar"]] == "bad") - 0.5,
  attractor_mismatch = (d[["attractor"]] == "mismatch") - 0.5
)
fit <- glmer(y ~ 1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch + (1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch | reader) + (1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch | item), coded, binomial, control = logistic)
covariance <- logistic_covariance(fit)
working <- working_model(fit)
test("dependency: reflexive \U{2212} agreement", c("dependency_reflexive" = 1))
test("grammar: bad \U{2212} good", c("grammar_bad" = 1))
test("attractor: mismatch \U{2212} match", c("attractor_mismatch" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (grammar: bad \U{2212} good)", c("dependency_reflexive:grammar_bad" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (attractor: mismatch \U{2212} match)", c("dependency_reflexive:attractor_mismatch" = 1))
test("(grammar: bad \U{2212} good) \U{d7} (attractor: mismatch \U{2212} match)", c("grammar_bad:attractor_mismatch" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (grammar: bad \U{2212} good) \U{d7} (attractor: mismatch \U{2212} match)", c("dependency_reflexive:grammar_bad:attractor_mismatch" = 1))
test("dependency: reflexive \U{2212} agreement, at grammar good, attractor match", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = -0.5, "dependency_reflexive:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("dependency: reflexive \U{2212} agreement, at grammar good, attractor mismatch", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = -0.5, "dependency_reflexive:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("dependency: reflexive \U{2212} agreement, at grammar bad, attractor match", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = 0.5, "dependency_reflexive:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("dependency: reflexive \U{2212} agreement, at grammar bad, attractor mismatch", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = 0.5, "dependency_reflexive:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("grammar: bad \U{2212} good, at dependency agreement, attractor match", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = -0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("grammar: bad \U{2212} good, at dependency agreement, attractor mismatch", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = -0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("grammar: bad \U{2212} good, at dependency reflexive, attractor match", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = 0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("grammar: bad \U{2212} good, at dependency reflexive, attractor mismatch", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = 0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("attractor: mismatch \U{2212} match, at dependency agreement, grammar good", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = -0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("attractor: mismatch \U{2212} match, at dependency agreement, grammar bad", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = -0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("attractor: mismatch \U{2212} match, at dependency reflexive, grammar good", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = 0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("attractor: mismatch \U{2212} match, at dependency reflexive, grammar bad", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = 0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
})

try({
model <- "skipping"
d <- rows[complete.cases(rows[c("skipped", "participant", "item", "token", "dependency", "grammar", "attractor")]), ]
coded <- data.frame(
  y = as.numeric(d[["skipped"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  dependency_reflexive = (d[["dependency"]] == "reflexive") - 0.5,
  grammar_bad = (d[["grammar"]] == "bad") - 0.5,
  attractor_mismatch = (d[["attractor"]] == "mismatch") - 0.5
)
fit <- glmer(y ~ 1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch + (1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch | reader) + (1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch | item), coded, binomial, control = logistic)
covariance <- logistic_covariance(fit)
working <- working_model(fit)
test("dependency: reflexive \U{2212} agreement", c("dependency_reflexive" = 1))
test("grammar: bad \U{2212} good", c("grammar_bad" = 1))
test("attractor: mismatch \U{2212} match", c("attractor_mismatch" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (grammar: bad \U{2212} good)", c("dependency_reflexive:grammar_bad" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (attractor: mismatch \U{2212} match)", c("dependency_reflexive:attractor_mismatch" = 1))
test("(grammar: bad \U{2212} good) \U{d7} (attractor: mismatch \U{2212} match)", c("grammar_bad:attractor_mismatch" = 1))
test("(dependency: reflexive \U{2212} agreement) \U{d7} (grammar: bad \U{2212} good) \U{d7} (attractor: mismatch \U{2212} match)", c("dependency_reflexive:grammar_bad:attractor_mismatch" = 1))
test("dependency: reflexive \U{2212} agreement, at grammar good, attractor match", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = -0.5, "dependency_reflexive:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("dependency: reflexive \U{2212} agreement, at grammar good, attractor mismatch", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = -0.5, "dependency_reflexive:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("dependency: reflexive \U{2212} agreement, at grammar bad, attractor match", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = 0.5, "dependency_reflexive:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("dependency: reflexive \U{2212} agreement, at grammar bad, attractor mismatch", c("dependency_reflexive" = 1, "dependency_reflexive:grammar_bad" = 0.5, "dependency_reflexive:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("grammar: bad \U{2212} good, at dependency agreement, attractor match", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = -0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("grammar: bad \U{2212} good, at dependency agreement, attractor mismatch", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = -0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("grammar: bad \U{2212} good, at dependency reflexive, attractor match", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = 0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("grammar: bad \U{2212} good, at dependency reflexive, attractor mismatch", c("grammar_bad" = 1, "dependency_reflexive:grammar_bad" = 0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("attractor: mismatch \U{2212} match, at dependency agreement, grammar good", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = -0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
test("attractor: mismatch \U{2212} match, at dependency agreement, grammar bad", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = -0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("attractor: mismatch \U{2212} match, at dependency reflexive, grammar good", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = 0.5, "grammar_bad:attractor_mismatch" = -0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = -0.25))
test("attractor: mismatch \U{2212} match, at dependency reflexive, grammar bad", c("attractor_mismatch" = 1, "dependency_reflexive:attractor_mismatch" = 0.5, "grammar_bad:attractor_mismatch" = 0.5, "dependency_reflexive:grammar_bad:attractor_mismatch" = 0.25))
})

print(effects, digits = 5, row.names = FALSE, width = 200)
