"""Analyse an experiment with mixed models that generalise over readers and items.

results.py          defines `reader_effects`, which fits a model for each measure and region
plan.py             decides what to fit and test, and on which scale
centring.py         turns factors and covariates into centred numeric columns
random_effects.py   chooses the random effects, and simplifies them if necessary
hypotheses.py       writes contrasts and interactions as weighted sums of predictions
model.py            fits and tests the model of one measure
quality.py          checks each reader's data, and lists suspect readers and trials
"""
