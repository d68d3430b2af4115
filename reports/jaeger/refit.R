# Fits this report's final models again in lmerTest, and prints the same tests.
# Run it in the folder that holds refit_rows.csv: Rscript refit.R
# Factors are centred columns of 0 and 1, and numbers are z-scores. Each test weights coefficients.
suppressMessages(library(lmerTest))

rows <- read.csv("refit_rows.csv", colClasses = "character", check.names = FALSE,
                 na.strings = "", encoding = "UTF-8")
# An apostrophe was put before any text that a spreadsheet would take for a formula.
unescaped <- function(text) sub("^'('*[=+@-])", "\\1", text)
rows[] <- lapply(rows, unescaped)
names(rows) <- unescaped(names(rows))

# With its default tolerances, lme4 can stop short of the optimum.
tight <- list(maxfun = 1e6, rhoend = 1e-8)
linear <- lmerControl(optimizer = "bobyqa", optCtrl = tight)
logistic <- glmerControl(optimizer = "bobyqa", optCtrl = tight, tolPwrss = 1e-12)

effects <- NULL
test <- function(effect, weights) {
  sum <- 0 * fixef(fit)
  sum[names(weights)] <- weights
  estimate <- drop(sum %*% fixef(fit))
  se <- sqrt(drop(sum %*% as.matrix(vcov(fit)) %*% sum))
  df <- if (isLMM(fit)) contest1D(fit, sum)$df else Inf
  t <- estimate / se
  effects <<- rbind(effects, data.frame(model, effect, estimate, se, df, t, p = 2 * pt(-abs(t), df)))
}

model <- "gaze duration"
d <- rows[complete.cases(rows[c("gaze", "participant", "item", "token", "dependency", "grammar", "attractor")]), ]
coded <- data.frame(
  y = as.numeric(d[["gaze"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  dependency_reflexive = (d[["dependency"]] == "reflexive") - 0.5,
  grammar_bad = (d[["grammar"]] == "bad") - 0.5,
  attractor_mismatch = (d[["attractor"]] == "mismatch") - 0.5
)
fit <- lmer(log(y) ~ 1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch + (1 | reader) + (0 + dependency_reflexive | reader) + (0 + grammar_bad | reader) + (0 + attractor_mismatch | reader) + (0 + dependency_reflexive:grammar_bad | reader) + (0 + dependency_reflexive:attractor_mismatch | reader) + (0 + grammar_bad:attractor_mismatch | reader) + (0 + dependency_reflexive:grammar_bad:attractor_mismatch | reader) + (1 | item) + (0 + dependency_reflexive | item) + (0 + grammar_bad | item) + (0 + attractor_mismatch | item) + (0 + dependency_reflexive:grammar_bad | item) + (0 + dependency_reflexive:attractor_mismatch | item) + (0 + grammar_bad:attractor_mismatch | item) + (0 + dependency_reflexive:grammar_bad:attractor_mismatch | item), coded, control = linear)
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

model <- "TFD"
d <- rows[complete.cases(rows[c("tfd", "participant", "item", "token", "dependency", "grammar", "attractor")]), ]
coded <- data.frame(
  y = as.numeric(d[["tfd"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  dependency_reflexive = (d[["dependency"]] == "reflexive") - 0.5,
  grammar_bad = (d[["grammar"]] == "bad") - 0.5,
  attractor_mismatch = (d[["attractor"]] == "mismatch") - 0.5
)
fit <- lmer(log(y) ~ 1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch + (1 | reader) + (0 + dependency_reflexive | reader) + (0 + grammar_bad | reader) + (0 + attractor_mismatch | reader) + (0 + dependency_reflexive:grammar_bad | reader) + (0 + dependency_reflexive:attractor_mismatch | reader) + (0 + grammar_bad:attractor_mismatch | reader) + (0 + dependency_reflexive:grammar_bad:attractor_mismatch | reader) + (1 | item) + (0 + dependency_reflexive | item) + (0 + grammar_bad | item) + (0 + attractor_mismatch | item) + (0 + dependency_reflexive:grammar_bad | item) + (0 + dependency_reflexive:attractor_mismatch | item) + (0 + grammar_bad:attractor_mismatch | item) + (0 + dependency_reflexive:grammar_bad:attractor_mismatch | item), coded, control = linear)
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

model <- "regression out"
d <- rows[complete.cases(rows[c("regression_out", "participant", "item", "token", "dependency", "grammar", "attractor")]), ]
coded <- data.frame(
  y = as.numeric(d[["regression_out"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  dependency_reflexive = (d[["dependency"]] == "reflexive") - 0.5,
  grammar_bad = (d[["grammar"]] == "bad") - 0.5,
  attractor_mismatch = (d[["attractor"]] == "mismatch") - 0.5
)
fit <- glmer(y ~ 1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch + (1 | reader) + (0 + dependency_reflexive | reader) + (0 + grammar_bad | reader) + (0 + attractor_mismatch | reader) + (0 + dependency_reflexive:grammar_bad | reader) + (0 + dependency_reflexive:attractor_mismatch | reader) + (0 + grammar_bad:attractor_mismatch | reader) + (0 + dependency_reflexive:grammar_bad:attractor_mismatch | reader) + (1 | item) + (0 + dependency_reflexive | item) + (0 + grammar_bad | item) + (0 + attractor_mismatch | item) + (0 + dependency_reflexive:grammar_bad | item) + (0 + dependency_reflexive:attractor_mismatch | item) + (0 + grammar_bad:attractor_mismatch | item) + (0 + dependency_reflexive:grammar_bad:attractor_mismatch | item), coded, binomial, control = logistic)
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

model <- "skipping"
d <- rows[complete.cases(rows[c("skipped", "participant", "item", "token", "dependency", "grammar", "attractor")]), ]
coded <- data.frame(
  y = as.numeric(d[["skipped"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  dependency_reflexive = (d[["dependency"]] == "reflexive") - 0.5,
  grammar_bad = (d[["grammar"]] == "bad") - 0.5,
  attractor_mismatch = (d[["attractor"]] == "mismatch") - 0.5
)
fit <- glmer(y ~ 1 + dependency_reflexive + grammar_bad + attractor_mismatch + dependency_reflexive:grammar_bad + dependency_reflexive:attractor_mismatch + grammar_bad:attractor_mismatch + dependency_reflexive:grammar_bad:attractor_mismatch + (1 | reader) + (0 + dependency_reflexive | reader) + (0 + grammar_bad | reader) + (0 + attractor_mismatch | reader) + (0 + dependency_reflexive:grammar_bad | reader) + (0 + dependency_reflexive:attractor_mismatch | reader) + (0 + grammar_bad:attractor_mismatch | reader) + (0 + dependency_reflexive:grammar_bad:attractor_mismatch | reader) + (1 | item) + (0 + dependency_reflexive | item) + (0 + grammar_bad | item) + (0 + attractor_mismatch | item) + (0 + dependency_reflexive:grammar_bad | item) + (0 + dependency_reflexive:attractor_mismatch | item) + (0 + grammar_bad:attractor_mismatch | item) + (0 + dependency_reflexive:grammar_bad:attractor_mismatch | item), coded, binomial, control = logistic)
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

print(effects, digits = 5, row.names = FALSE, width = 200)
