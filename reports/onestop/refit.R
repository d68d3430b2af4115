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

model <- "FFD"
d <- rows[complete.cases(rows[c("ffd", "participant", "item", "token", "difficulty_level")]), ]
coded <- data.frame(
  y = as.numeric(d[["ffd"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  difficulty_level_Adv = (d[["difficulty_level"]] == "Adv") - 0.5
)
fit <- lmer(log(y) ~ 1 + difficulty_level_Adv + (1 | reader) + (1 | item) + (1 | word), coded, control = linear)
test("difficulty_level: Adv \U{2212} Ele", c("difficulty_level_Adv" = 1))

model <- "gaze duration"
d <- rows[complete.cases(rows[c("gaze", "participant", "item", "token", "difficulty_level")]), ]
coded <- data.frame(
  y = as.numeric(d[["gaze"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  difficulty_level_Adv = (d[["difficulty_level"]] == "Adv") - 0.5
)
fit <- lmer(log(y) ~ 1 + difficulty_level_Adv + (1 | reader) + (1 | item) + (1 | word), coded, control = linear)
test("difficulty_level: Adv \U{2212} Ele", c("difficulty_level_Adv" = 1))

model <- "go-past time"
d <- rows[complete.cases(rows[c("go_past", "participant", "item", "token", "difficulty_level")]), ]
coded <- data.frame(
  y = as.numeric(d[["go_past"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  difficulty_level_Adv = (d[["difficulty_level"]] == "Adv") - 0.5
)
fit <- lmer(log(y) ~ 1 + difficulty_level_Adv + (1 | reader) + (1 | item) + (1 | word), coded, control = linear)
test("difficulty_level: Adv \U{2212} Ele", c("difficulty_level_Adv" = 1))

model <- "TFD"
d <- rows[complete.cases(rows[c("tfd", "participant", "item", "token", "difficulty_level")]), ]
coded <- data.frame(
  y = as.numeric(d[["tfd"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  difficulty_level_Adv = (d[["difficulty_level"]] == "Adv") - 0.5
)
fit <- lmer(log(y) ~ 1 + difficulty_level_Adv + (1 + difficulty_level_Adv | reader) + (1 | item) + (1 | word), coded, control = linear)
test("difficulty_level: Adv \U{2212} Ele", c("difficulty_level_Adv" = 1))

model <- "skipping"
d <- rows[complete.cases(rows[c("skipped", "participant", "item", "token", "difficulty_level")]), ]
coded <- data.frame(
  y = as.numeric(d[["skipped"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  difficulty_level_Adv = (d[["difficulty_level"]] == "Adv") - 0.5
)
fit <- glmer(y ~ 1 + difficulty_level_Adv + (1 | reader) + (1 | item) + (1 | word), coded, binomial, control = logistic)
test("difficulty_level: Adv \U{2212} Ele", c("difficulty_level_Adv" = 1))

print(effects, digits = 5, row.names = FALSE, width = 200)
