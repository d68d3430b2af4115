# Fits this report's final models again in lmerTest, and prints the same tests.
# Run it in the folder that holds {{ rows_file }}: Rscript refit.R
# Factors are centred columns of 0 and 1, and numbers are z-scores. Each test weights coefficients.
suppressMessages(library(lmerTest))

rows <- read.csv("{{ rows_file }}", colClasses = "character", check.names = FALSE,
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
{% for model in models %}

model <- {{ model.name }}
d <- rows[complete.cases(rows[c({{ model.needed }})]), ]
{% for filter in model.filters %}
d <- d[which({{ filter }}), ]
{% endfor %}
coded <- data.frame(
{% for name, code in model.columns.items() %}
  {{ name }} = {{ code }}{{ "," if not loop.last }}
{% endfor %}
)
{% if model.is_logistic %}
fit <- glmer({{ model.formula }}, coded, binomial, control = logistic)
{% else %}
fit <- lmer({{ model.formula }}, coded, control = linear)
{% endif %}
{% for name, weights in model.tests.items() %}
test({{ name }}, c({{ weights }}))
{% endfor %}
{% endfor %}

print(effects, digits = 5, row.names = FALSE, width = 200)
