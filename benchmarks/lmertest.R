# Fits the models that FOLDER/models.csv lists, for lmertest.py. Usage: Rscript lmertest.R FOLDER
suppressMessages(library(lmerTest))
setwd(commandArgs(TRUE)[1])
models <- read.csv("models.csv")
tight <- list(rhoend = 1e-9, maxfun = 1e6)

fit <- function(formula, rows, method, is_tight) {
  if (method == "logistic") {
    control <- if (is_tight) glmerControl(optimizer = "bobyqa", optCtrl = tight, tolPwrss = 1e-13) else glmerControl()
    return(glmer(formula, rows, binomial, control))
  }
  control <- if (is_tight) lmerControl(optimizer = "bobyqa", optCtrl = tight) else lmerControl()
  lmer(formula, rows, REML = method == "reml", control = control)
}

for (number in seq_len(nrow(models))) {
  model <- models[number, ]
  rows <- read.csv(model$file, stringsAsFactors = TRUE)
  try(silent = TRUE, {
    time <- system.time(suppressMessages(suppressWarnings({
      fitted <- fit(as.formula(model$formula), rows, model$method, model$is_tight == "True")
      k <- coef(summary(fitted))
    })))
    results <- data.frame(estimate = k[, 1], se = k[, 2], df = if (isLMM(fitted)) k[, "df"] else Inf,
                          deviance = -2 * c(logLik(fitted)), singular = isSingular(fitted),
                          seconds = time[["user.self"]] + time[["sys.self"]])
    write.csv(results, paste0("results_", model$file), row.names = FALSE)
  })
}
