"""Analyse an experiment with mixed models that generalise over readers and items.

reader_effects.py   fits a model for each measure and region
results.py          holds the tables of those models, and offers the further analyses
plan.py             decides what to fit and test, and on which scale
centring.py         turns factors and covariates into centred numeric columns
random_effects.py   chooses the random effects, and simplifies them if necessary
hypotheses.py       writes contrasts and interactions as weighted sums of predictions
model.py            fits and tests the model of one measure
correction.py       corrects p-values, and keeps primary and exploratory tests apart
nulls.py            gives equivalence tests and Bayes factors
influence.py        refits without each reader and item
own_effects.py      computes each reader's own effects
spillover.py        adds earlier words' covariates, and fits a corpus regression
power.py            simulates new experiments, from a pilot or from a design of planned.py
resizing.py         gives a design other numbers of readers and items
quality.py          checks each reader's data, and lists suspect readers and trials
"""
