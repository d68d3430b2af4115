"""The analysis of an experiment, with mixed models that generalise over readers and items.

results.py          has `reader_effects`, which fits a model for each measure and region
plan.py             decides what to fit and test, and on which scale
centring.py         turns factors and covariates into centred numeric columns
random_effects.py   chooses the random effects, and simplifies them if necessary
hypotheses.py       writes contrasts and interactions as weighted sums of predictions
model.py            fits and tests the model of one measure
averages.py         gives the observed means in each condition
quality.py          describes each reader's data, its outliers and its reliability
suspects.py         lists the readers and trials that the researcher should look at
"""
