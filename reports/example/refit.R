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
rows[["frequency"]] <- rows[["log(1 + frequency)"]]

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
model <- "NR FFD"
d <- rows[complete.cases(rows[c("ffd", "participant", "item", "token", "group", "frequency", "pos", "length")]), ]
d <- d[which(d[["task"]] == "NR"), ]
coded <- data.frame(
  y = as.numeric(d[["ffd"]]),
  reader = d[["participant"]],
  word = d[["token"]],
  pos_group = d[["pos"]],
  group_Cantonese = (d[["group"]] == "Cantonese") - 0.5,
  frequency_z = (as.numeric(d[["frequency"]]) - 9.3612381351) / 0.753825882791,
  pos_ADP = (d[["pos"]] == "ADP") - 0.0198687910028,
  pos_ADV = (d[["pos"]] == "ADV") - 0.0867853795689,
  pos_DET = (d[["pos"]] == "DET") - 0.0751640112465,
  pos_NOUN = (d[["pos"]] == "NOUN") - 0.271227741331,
  pos_NUM = (d[["pos"]] == "NUM") - 0.0425492033739,
  pos_PART = (d[["pos"]] == "PART") - 0.106841611996,
  pos_PRON = (d[["pos"]] == "PRON") - 0.154264292409,
  pos_VERB = (d[["pos"]] == "VERB") - 0.184067478913,
  length_z = (as.numeric(d[["length"]]) - 1.40674789128) / 0.55167146841
)
fit <- lmer(log(y) ~ 1 + group_Cantonese + frequency_z + pos_ADP + pos_ADV + pos_DET + pos_NOUN + pos_NUM + pos_PART + pos_PRON + pos_VERB + length_z + (1 | reader) + (1 | word), coded, control = linear)
test("group: Cantonese \U{2212} Mandarin", c("group_Cantonese" = 1))
test("frequency", c("frequency_z" = 1.32656628))
test("pos: ADP \U{2212} ADJ", c("pos_ADP" = 1))
test("pos: ADV \U{2212} ADJ", c("pos_ADV" = 1))
test("pos: DET \U{2212} ADJ", c("pos_DET" = 1))
test("pos: NOUN \U{2212} ADJ", c("pos_NOUN" = 1))
test("pos: NUM \U{2212} ADJ", c("pos_NUM" = 1))
test("pos: PART \U{2212} ADJ", c("pos_PART" = 1))
test("pos: PRON \U{2212} ADJ", c("pos_PRON" = 1))
test("pos: VERB \U{2212} ADJ", c("pos_VERB" = 1))
test("length", c("length_z" = 1.81267304))
})

try({
model <- "NR SFD"
d <- rows[complete.cases(rows[c("sfd", "participant", "item", "token", "group", "frequency", "pos", "length")]), ]
d <- d[which(d[["task"]] == "NR"), ]
coded <- data.frame(
  y = as.numeric(d[["sfd"]]),
  reader = d[["participant"]],
  word = d[["token"]],
  pos_group = d[["pos"]],
  group_Cantonese = (d[["group"]] == "Cantonese") - 0.5,
  frequency_z = (as.numeric(d[["frequency"]]) - 9.27543143336) / 0.719148739625,
  pos_ADP = (d[["pos"]] == "ADP") - 0.0143843498274,
  pos_ADV = (d[["pos"]] == "ADV") - 0.096087456847,
  pos_DET = (d[["pos"]] == "DET") - 0.0477560414269,
  pos_NOUN = (d[["pos"]] == "NOUN") - 0.327387802071,
  pos_NUM = (d[["pos"]] == "NUM") - 0.0391254315305,
  pos_PART = (d[["pos"]] == "PART") - 0.0920598388953,
  pos_PRON = (d[["pos"]] == "PRON") - 0.139240506329,
  pos_VERB = (d[["pos"]] == "VERB") - 0.182968929804,
  length_z = (as.numeric(d[["length"]]) - 1.55638665132) / 0.604613860783
)
fit <- lmer(log(y) ~ 1 + group_Cantonese + frequency_z + pos_ADP + pos_ADV + pos_DET + pos_NOUN + pos_NUM + pos_PART + pos_PRON + pos_VERB + length_z + (1 | reader) + (1 | word), coded, control = linear)
test("group: Cantonese \U{2212} Mandarin", c("group_Cantonese" = 1))
test("frequency", c("frequency_z" = 1.39053292))
test("pos: ADP \U{2212} ADJ", c("pos_ADP" = 1))
test("pos: ADV \U{2212} ADJ", c("pos_ADV" = 1))
test("pos: DET \U{2212} ADJ", c("pos_DET" = 1))
test("pos: NOUN \U{2212} ADJ", c("pos_NOUN" = 1))
test("pos: NUM \U{2212} ADJ", c("pos_NUM" = 1))
test("pos: PART \U{2212} ADJ", c("pos_PART" = 1))
test("pos: PRON \U{2212} ADJ", c("pos_PRON" = 1))
test("pos: VERB \U{2212} ADJ", c("pos_VERB" = 1))
test("length", c("length_z" = 1.65394819))
})

try({
model <- "NR TFD"
d <- rows[complete.cases(rows[c("tfd", "participant", "item", "token", "group", "frequency", "pos", "length")]), ]
d <- d[which(d[["task"]] == "NR"), ]
coded <- data.frame(
  y = as.numeric(d[["tfd"]]),
  reader = d[["participant"]],
  word = d[["token"]],
  pos_group = d[["pos"]],
  group_Cantonese = (d[["group"]] == "Cantonese") - 0.5,
  frequency_z = (as.numeric(d[["frequency"]]) - 9.3612381351) / 0.753825882791,
  pos_ADP = (d[["pos"]] == "ADP") - 0.0198687910028,
  pos_ADV = (d[["pos"]] == "ADV") - 0.0867853795689,
  pos_DET = (d[["pos"]] == "DET") - 0.0751640112465,
  pos_NOUN = (d[["pos"]] == "NOUN") - 0.271227741331,
  pos_NUM = (d[["pos"]] == "NUM") - 0.0425492033739,
  pos_PART = (d[["pos"]] == "PART") - 0.106841611996,
  pos_PRON = (d[["pos"]] == "PRON") - 0.154264292409,
  pos_VERB = (d[["pos"]] == "VERB") - 0.184067478913,
  length_z = (as.numeric(d[["length"]]) - 1.40674789128) / 0.55167146841
)
fit <- lmer(log(y) ~ 1 + group_Cantonese + frequency_z + pos_ADP + pos_ADV + pos_DET + pos_NOUN + pos_NUM + pos_PART + pos_PRON + pos_VERB + length_z + (1 | reader) + (1 | word), coded, control = linear)
test("group: Cantonese \U{2212} Mandarin", c("group_Cantonese" = 1))
test("frequency", c("frequency_z" = 1.32656628))
test("pos: ADP \U{2212} ADJ", c("pos_ADP" = 1))
test("pos: ADV \U{2212} ADJ", c("pos_ADV" = 1))
test("pos: DET \U{2212} ADJ", c("pos_DET" = 1))
test("pos: NOUN \U{2212} ADJ", c("pos_NOUN" = 1))
test("pos: NUM \U{2212} ADJ", c("pos_NUM" = 1))
test("pos: PART \U{2212} ADJ", c("pos_PART" = 1))
test("pos: PRON \U{2212} ADJ", c("pos_PRON" = 1))
test("pos: VERB \U{2212} ADJ", c("pos_VERB" = 1))
test("length", c("length_z" = 1.81267304))
})

try({
model <- "TSR FFD"
d <- rows[complete.cases(rows[c("ffd", "participant", "item", "token", "group", "frequency", "pos", "length")]), ]
d <- d[which(d[["task"]] == "TSR"), ]
coded <- data.frame(
  y = as.numeric(d[["ffd"]]),
  reader = d[["participant"]],
  word = d[["token"]],
  pos_group = d[["pos"]],
  group_Cantonese = (d[["group"]] == "Cantonese") - 0.5,
  frequency_z = (as.numeric(d[["frequency"]]) - 9.34956575456) / 0.750448693166,
  pos_ADP = (d[["pos"]] == "ADP") - 0.0228421643887,
  pos_ADV = (d[["pos"]] == "ADV") - 0.0889346564314,
  pos_DET = (d[["pos"]] == "DET") - 0.0754540348249,
  pos_NOUN = (d[["pos"]] == "NOUN") - 0.270923048118,
  pos_NUM = (d[["pos"]] == "NUM") - 0.0451226362104,
  pos_PART = (d[["pos"]] == "PART") - 0.100542969481,
  pos_PRON = (d[["pos"]] == "PRON") - 0.144542220558,
  pos_VERB = (d[["pos"]] == "VERB") - 0.19303501217,
  length_z = (as.numeric(d[["length"]]) - 1.41022280472) / 0.554890047964
)
fit <- lmer(log(y) ~ 1 + group_Cantonese + frequency_z + pos_ADP + pos_ADV + pos_DET + pos_NOUN + pos_NUM + pos_PART + pos_PRON + pos_VERB + length_z + (1 | reader) + (1 | word), coded, control = linear)
test("group: Cantonese \U{2212} Mandarin", c("group_Cantonese" = 1))
test("frequency", c("frequency_z" = 1.33253613))
test("pos: ADP \U{2212} ADJ", c("pos_ADP" = 1))
test("pos: ADV \U{2212} ADJ", c("pos_ADV" = 1))
test("pos: DET \U{2212} ADJ", c("pos_DET" = 1))
test("pos: NOUN \U{2212} ADJ", c("pos_NOUN" = 1))
test("pos: NUM \U{2212} ADJ", c("pos_NUM" = 1))
test("pos: PART \U{2212} ADJ", c("pos_PART" = 1))
test("pos: PRON \U{2212} ADJ", c("pos_PRON" = 1))
test("pos: VERB \U{2212} ADJ", c("pos_VERB" = 1))
test("length", c("length_z" = 1.80215883))
})

try({
model <- "TSR SFD"
d <- rows[complete.cases(rows[c("sfd", "participant", "item", "token", "group", "frequency", "pos", "length")]), ]
d <- d[which(d[["task"]] == "TSR"), ]
coded <- data.frame(
  y = as.numeric(d[["sfd"]]),
  reader = d[["participant"]],
  word = d[["token"]],
  pos_group = d[["pos"]],
  group_Cantonese = (d[["group"]] == "Cantonese") - 0.5,
  frequency_z = (as.numeric(d[["frequency"]]) - 9.25676462244) / 0.711415828775,
  pos_ADP = (d[["pos"]] == "ADP") - 0.0134983127109,
  pos_ADV = (d[["pos"]] == "ADV") - 0.0888638920135,
  pos_DET = (d[["pos"]] == "DET") - 0.066366704162,
  pos_NOUN = (d[["pos"]] == "NOUN") - 0.320022497188,
  pos_NUM = (d[["pos"]] == "NUM") - 0.0382452193476,
  pos_PART = (d[["pos"]] == "PART") - 0.0849268841395,
  pos_PRON = (d[["pos"]] == "PRON") - 0.129358830146,
  pos_VERB = (d[["pos"]] == "VERB") - 0.179415073116,
  length_z = (as.numeric(d[["length"]]) - 1.55005624297) / 0.614056410596
)
fit <- lmer(log(y) ~ 1 + group_Cantonese + frequency_z + pos_ADP + pos_ADV + pos_DET + pos_NOUN + pos_NUM + pos_PART + pos_PRON + pos_VERB + length_z + (1 | reader) + (1 | word), coded, control = linear)
test("group: Cantonese \U{2212} Mandarin", c("group_Cantonese" = 1))
test("frequency", c("frequency_z" = 1.40564767))
test("pos: ADP \U{2212} ADJ", c("pos_ADP" = 1))
test("pos: ADV \U{2212} ADJ", c("pos_ADV" = 1))
test("pos: DET \U{2212} ADJ", c("pos_DET" = 1))
test("pos: NOUN \U{2212} ADJ", c("pos_NOUN" = 1))
test("pos: NUM \U{2212} ADJ", c("pos_NUM" = 1))
test("pos: PART \U{2212} ADJ", c("pos_PART" = 1))
test("pos: PRON \U{2212} ADJ", c("pos_PRON" = 1))
test("pos: VERB \U{2212} ADJ", c("pos_VERB" = 1))
test("length", c("length_z" = 1.62851488))
})

try({
model <- "TSR TFD"
d <- rows[complete.cases(rows[c("tfd", "participant", "item", "token", "group", "frequency", "pos", "length")]), ]
d <- d[which(d[["task"]] == "TSR"), ]
coded <- data.frame(
  y = as.numeric(d[["tfd"]]),
  reader = d[["participant"]],
  word = d[["token"]],
  pos_group = d[["pos"]],
  group_Cantonese = (d[["group"]] == "Cantonese") - 0.5,
  frequency_z = (as.numeric(d[["frequency"]]) - 9.34956575456) / 0.750448693166,
  pos_ADP = (d[["pos"]] == "ADP") - 0.0228421643887,
  pos_ADV = (d[["pos"]] == "ADV") - 0.0889346564314,
  pos_DET = (d[["pos"]] == "DET") - 0.0754540348249,
  pos_NOUN = (d[["pos"]] == "NOUN") - 0.270923048118,
  pos_NUM = (d[["pos"]] == "NUM") - 0.0451226362104,
  pos_PART = (d[["pos"]] == "PART") - 0.100542969481,
  pos_PRON = (d[["pos"]] == "PRON") - 0.144542220558,
  pos_VERB = (d[["pos"]] == "VERB") - 0.19303501217,
  length_z = (as.numeric(d[["length"]]) - 1.41022280472) / 0.554890047964
)
fit <- lmer(log(y) ~ 1 + group_Cantonese + frequency_z + pos_ADP + pos_ADV + pos_DET + pos_NOUN + pos_NUM + pos_PART + pos_PRON + pos_VERB + length_z + (1 | reader) + (1 | word), coded, control = linear)
test("group: Cantonese \U{2212} Mandarin", c("group_Cantonese" = 1))
test("frequency", c("frequency_z" = 1.33253613))
test("pos: ADP \U{2212} ADJ", c("pos_ADP" = 1))
test("pos: ADV \U{2212} ADJ", c("pos_ADV" = 1))
test("pos: DET \U{2212} ADJ", c("pos_DET" = 1))
test("pos: NOUN \U{2212} ADJ", c("pos_NOUN" = 1))
test("pos: NUM \U{2212} ADJ", c("pos_NUM" = 1))
test("pos: PART \U{2212} ADJ", c("pos_PART" = 1))
test("pos: PRON \U{2212} ADJ", c("pos_PRON" = 1))
test("pos: VERB \U{2212} ADJ", c("pos_VERB" = 1))
test("length", c("length_z" = 1.80215883))
})

try({
model <- "NR skipping"
d <- rows[complete.cases(rows[c("skipped", "participant", "item", "token", "group", "frequency", "pos", "length")]), ]
d <- d[which(d[["task"]] == "NR"), ]
coded <- data.frame(
  y = as.numeric(d[["skipped"]]),
  reader = d[["participant"]],
  word = d[["token"]],
  pos_group = d[["pos"]],
  group_Cantonese = (d[["group"]] == "Cantonese") - 0.5,
  frequency_z = (as.numeric(d[["frequency"]]) - 9.38915177631) / 0.760845813871,
  pos_ADP = (d[["pos"]] == "ADP") - 0.0253968253968,
  pos_ADV = (d[["pos"]] == "ADV") - 0.0857142857143,
  pos_DET = (d[["pos"]] == "DET") - 0.0825396825397,
  pos_NOUN = (d[["pos"]] == "NOUN") - 0.247619047619,
  pos_NUM = (d[["pos"]] == "NUM") - 0.0444444444444,
  pos_PART = (d[["pos"]] == "PART") - 0.111111111111,
  pos_PRON = (d[["pos"]] == "PRON") - 0.152380952381,
  pos_VERB = (d[["pos"]] == "VERB") - 0.193650793651,
  length_z = (as.numeric(d[["length"]]) - 1.34603174603) / 0.526425763226
)
fit <- glmer(y ~ 1 + group_Cantonese + frequency_z + pos_ADP + pos_ADV + pos_DET + pos_NOUN + pos_NUM + pos_PART + pos_PRON + pos_VERB + length_z + (1 | reader) + (1 | word), coded, binomial, control = logistic)
covariance <- logistic_covariance(fit)
working <- working_model(fit)
test("group: Cantonese \U{2212} Mandarin", c("group_Cantonese" = 1))
test("frequency", c("frequency_z" = 1.31432674))
test("pos: ADP \U{2212} ADJ", c("pos_ADP" = 1))
test("pos: ADV \U{2212} ADJ", c("pos_ADV" = 1))
test("pos: DET \U{2212} ADJ", c("pos_DET" = 1))
test("pos: NOUN \U{2212} ADJ", c("pos_NOUN" = 1))
test("pos: NUM \U{2212} ADJ", c("pos_NUM" = 1))
test("pos: PART \U{2212} ADJ", c("pos_PART" = 1))
test("pos: PRON \U{2212} ADJ", c("pos_PRON" = 1))
test("pos: VERB \U{2212} ADJ", c("pos_VERB" = 1))
test("length", c("length_z" = 1.89960308))
})

try({
model <- "TSR skipping"
d <- rows[complete.cases(rows[c("skipped", "participant", "item", "token", "group", "frequency", "pos", "length")]), ]
d <- d[which(d[["task"]] == "TSR"), ]
coded <- data.frame(
  y = as.numeric(d[["skipped"]]),
  reader = d[["participant"]],
  word = d[["token"]],
  pos_group = d[["pos"]],
  group_Cantonese = (d[["group"]] == "Cantonese") - 0.5,
  frequency_z = (as.numeric(d[["frequency"]]) - 9.38915177631) / 0.760845813871,
  pos_ADP = (d[["pos"]] == "ADP") - 0.0253968253968,
  pos_ADV = (d[["pos"]] == "ADV") - 0.0857142857143,
  pos_DET = (d[["pos"]] == "DET") - 0.0825396825397,
  pos_NOUN = (d[["pos"]] == "NOUN") - 0.247619047619,
  pos_NUM = (d[["pos"]] == "NUM") - 0.0444444444444,
  pos_PART = (d[["pos"]] == "PART") - 0.111111111111,
  pos_PRON = (d[["pos"]] == "PRON") - 0.152380952381,
  pos_VERB = (d[["pos"]] == "VERB") - 0.193650793651,
  length_z = (as.numeric(d[["length"]]) - 1.34603174603) / 0.526425763226
)
fit <- glmer(y ~ 1 + group_Cantonese + frequency_z + pos_ADP + pos_ADV + pos_DET + pos_NOUN + pos_NUM + pos_PART + pos_PRON + pos_VERB + length_z + (1 | reader) + (1 | word), coded, binomial, control = logistic)
covariance <- logistic_covariance(fit)
working <- working_model(fit)
test("group: Cantonese \U{2212} Mandarin", c("group_Cantonese" = 1))
test("frequency", c("frequency_z" = 1.31432674))
test("pos: ADP \U{2212} ADJ", c("pos_ADP" = 1))
test("pos: ADV \U{2212} ADJ", c("pos_ADV" = 1))
test("pos: DET \U{2212} ADJ", c("pos_DET" = 1))
test("pos: NOUN \U{2212} ADJ", c("pos_NOUN" = 1))
test("pos: NUM \U{2212} ADJ", c("pos_NUM" = 1))
test("pos: PART \U{2212} ADJ", c("pos_PART" = 1))
test("pos: PRON \U{2212} ADJ", c("pos_PRON" = 1))
test("pos: VERB \U{2212} ADJ", c("pos_VERB" = 1))
test("length", c("length_z" = 1.89960308))
})

print(effects, digits = 5, row.names = FALSE, width = 200)
