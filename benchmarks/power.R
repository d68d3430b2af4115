# Prints the CPU seconds of one `refit`, for power.py. Usage: Rscript power.R FOLDER FORMULA METHOD
suppressMessages(library(lme4))
given <- commandArgs(TRUE)
rows <- read.csv(file.path(given[1], "rows.csv"))
responses <- read.csv(file.path(given[1], "responses.csv"))
suppressMessages(suppressWarnings({
  formula <- as.formula(given[2])
  fit <- if (given[3] == "logistic") glmer(formula, rows, binomial) else lmer(formula, rows)
  invisible(refit(fit, responses[[1]]))  # The first call loads code, so it is not timed.
  time <- system.time(for (response in responses) refit(fit, response))
}))
cat((time[["user.self"]] + time[["sys.self"]]) / length(responses))
