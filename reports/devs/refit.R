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

model <- "target FFD"
d <- rows[complete.cases(rows[c("ffd", "participant", "item", "token", "sound", "Zipf")]), ]
d <- d[which(d[["region"]] == "target"), ]
coded <- data.frame(
  y = as.numeric(d[["ffd"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  sound_group = d[["sound"]],
  sound_standard = (d[["sound"]] == "standard") - 0.333333333333,
  sound_deviant = (d[["sound"]] == "deviant") - 0.333333333333,
  Zipf_z = (as.numeric(d[["Zipf"]]) - 4.73353621592) / 0.81212607331
)
fit <- lmer(log(y) ~ 1 + sound_standard + sound_deviant + Zipf_z + sound_standard:Zipf_z + sound_deviant:Zipf_z + (1 | reader) + (1 + Zipf_z || reader:sound_group) + (1 | item) + (1 + Zipf_z || item:sound_group) + (1 | word), coded, control = linear)
test("sound: standard \U{2212} absent", c("sound_standard" = 1))
test("sound: deviant \U{2212} standard", c("sound_standard" = -1, "sound_deviant" = 1))
test("Zipf", c("Zipf_z" = 1.23133591))
test("(sound: standard \U{2212} absent) \U{d7} (Zipf)", c("sound_standard:Zipf_z" = 1.23133591))
test("(sound: deviant \U{2212} standard) \U{d7} (Zipf)", c("sound_standard:Zipf_z" = -1.23133591, "sound_deviant:Zipf_z" = 1.23133591))
test("Zipf, at sound absent", c("Zipf_z" = 1.23133591, "sound_standard:Zipf_z" = -0.410445304, "sound_deviant:Zipf_z" = -0.410445304))
test("Zipf, at sound standard", c("Zipf_z" = 1.23133591, "sound_standard:Zipf_z" = 0.820890609, "sound_deviant:Zipf_z" = -0.410445304))
test("Zipf, at sound deviant", c("Zipf_z" = 1.23133591, "sound_standard:Zipf_z" = -0.410445304, "sound_deviant:Zipf_z" = 0.820890609))

model <- "target gaze duration"
d <- rows[complete.cases(rows[c("gaze", "participant", "item", "token", "sound", "Zipf")]), ]
d <- d[which(d[["region"]] == "target"), ]
coded <- data.frame(
  y = as.numeric(d[["gaze"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  sound_group = d[["sound"]],
  sound_standard = (d[["sound"]] == "standard") - 0.333333333333,
  sound_deviant = (d[["sound"]] == "deviant") - 0.333333333333,
  Zipf_z = (as.numeric(d[["Zipf"]]) - 4.73353621592) / 0.81212607331
)
fit <- lmer(log(y) ~ 1 + sound_standard + sound_deviant + Zipf_z + sound_standard:Zipf_z + sound_deviant:Zipf_z + (1 + Zipf_z || reader) + (1 + Zipf_z || reader:sound_group) + (1 + Zipf_z || item) + (1 + Zipf_z || item:sound_group) + (1 | word), coded, control = linear)
test("sound: standard \U{2212} absent", c("sound_standard" = 1))
test("sound: deviant \U{2212} standard", c("sound_standard" = -1, "sound_deviant" = 1))
test("Zipf", c("Zipf_z" = 1.23133591))
test("(sound: standard \U{2212} absent) \U{d7} (Zipf)", c("sound_standard:Zipf_z" = 1.23133591))
test("(sound: deviant \U{2212} standard) \U{d7} (Zipf)", c("sound_standard:Zipf_z" = -1.23133591, "sound_deviant:Zipf_z" = 1.23133591))
test("Zipf, at sound absent", c("Zipf_z" = 1.23133591, "sound_standard:Zipf_z" = -0.410445304, "sound_deviant:Zipf_z" = -0.410445304))
test("Zipf, at sound standard", c("Zipf_z" = 1.23133591, "sound_standard:Zipf_z" = 0.820890609, "sound_deviant:Zipf_z" = -0.410445304))
test("Zipf, at sound deviant", c("Zipf_z" = 1.23133591, "sound_standard:Zipf_z" = -0.410445304, "sound_deviant:Zipf_z" = 0.820890609))

model <- "target TFD"
d <- rows[complete.cases(rows[c("tfd", "participant", "item", "token", "sound", "Zipf")]), ]
d <- d[which(d[["region"]] == "target"), ]
coded <- data.frame(
  y = as.numeric(d[["tfd"]]),
  reader = d[["participant"]],
  item = d[["item"]],
  word = d[["token"]],
  sound_group = d[["sound"]],
  sound_standard = (d[["sound"]] == "standard") - 0.333333333333,
  sound_deviant = (d[["sound"]] == "deviant") - 0.333333333333,
  Zipf_z = (as.numeric(d[["Zipf"]]) - 4.75815154693) / 0.817130078554
)
fit <- lmer(log(y) ~ 1 + sound_standard + sound_deviant + Zipf_z + sound_standard:Zipf_z + sound_deviant:Zipf_z + (1 + Zipf_z || reader) + (1 | reader:sound_group) + (1 | item) + (0 + Zipf_z | item:sound_group) + (1 | word) + (1 | word:sound_group), coded, control = linear)
test("sound: standard \U{2212} absent", c("sound_standard" = 1))
test("sound: deviant \U{2212} standard", c("sound_standard" = -1, "sound_deviant" = 1))
test("Zipf", c("Zipf_z" = 1.22379536))
test("(sound: standard \U{2212} absent) \U{d7} (Zipf)", c("sound_standard:Zipf_z" = 1.22379536))
test("(sound: deviant \U{2212} standard) \U{d7} (Zipf)", c("sound_standard:Zipf_z" = -1.22379536, "sound_deviant:Zipf_z" = 1.22379536))
test("Zipf, at sound absent", c("Zipf_z" = 1.22379536, "sound_standard:Zipf_z" = -0.407931787, "sound_deviant:Zipf_z" = -0.407931787))
test("Zipf, at sound standard", c("Zipf_z" = 1.22379536, "sound_standard:Zipf_z" = 0.815863574, "sound_deviant:Zipf_z" = -0.407931787))
test("Zipf, at sound deviant", c("Zipf_z" = 1.22379536, "sound_standard:Zipf_z" = -0.407931787, "sound_deviant:Zipf_z" = 0.815863574))

print(effects, digits = 5, row.names = FALSE, width = 200)
