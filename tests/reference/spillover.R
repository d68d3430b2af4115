# The reference values of test_spillover.py. Usage: Rscript spillover.R UCL_FILE ONESTOP_FILE
# The files are ucl/all_measures.csv and onestop/ia.csv, from data/sources.csv.
suppressMessages(library(lmerTest))
files <- commandArgs(TRUE)
control <- lmerControl("bobyqa", optCtrl = list(rhoend = 1e-9, maxfun = 1e6))
covariates <- c("length", "frequency", "surprisal")

slopes <- function(corpus, d, response, random, lags, back) {
  terms <- NULL
  for (name in covariates) for (lag in 0:lags) {
    term <- paste0(name, lag)
    d[[term]] <- d[[name]][match(paste(d$text, d$position - lag), paste(d$text, d$position))]
    terms <- c(terms, term)
  }
  d <- na.omit(d[!d$is_last, ])
  sds <- sapply(d[terms], sd)
  d[terms] <- scale(d[terms], scale = FALSE)
  k <- coef(summary(lmer(as.formula(paste(response, "~", paste(c(terms, random), collapse = "+"))), d, control = control)))
  ms <- k[terms, 1] * back(k[1, 1])
  data.frame(corpus, term = terms, n = nrow(d), ms, ms_per_sd = ms * sds, t = k[terms, 4], df = k[terms, 3])
}

u <- read.csv(files[1], na.strings = c("", "NA"))
ucl <- data.frame(text = u$sent_id, position = u$context_length + 1, gaze = u$RTfirstpass, length = u$length,
                  frequency = log1p(exp(u$Subtlex_log10) / 51), surprisal = u$s_GPT2 / log(2),
                  type = tolower(gsub("^[[:punct:]]+|[[:punct:]]+$", "", u$word)))
ucl$is_last <- ucl$position == ave(ucl$position, ucl$text, FUN = max)

o <- read.csv(files[2], encoding = "UTF-8")
onestop <- data.frame(reader = o$participant_id, item = paste(o$article_id, o$paragraph_id), position = o$IA_ID,
                      text = paste(o$participant_id, o$TRIAL_INDEX), tfd = replace(o$IA_DWELL_TIME, o$IA_DWELL_TIME == 0, NA),
                      length = o$word_length_no_punctuation, frequency = o$wordfreq_frequency, surprisal = o$gpt2_surprisal,
                      is_last = grepl("[.!?]\\W*$", o$IA_LABEL, perl = TRUE))

write.csv(rbind(
  slopes("ucl", ucl, "gaze", "(1 | text) + (1 | type)", 1, function(intercept) 1),
  slopes("onestop", onestop, "log(tfd)", "(1 | reader) + (1 | item)", 2, exp)
), "spillover.csv", row.names = FALSE, quote = FALSE)
