format: 1
title: An example on simulated readers
description: >-
  Simulated readers of twenty parallel Mandarin and Cantonese sentences, to show the analyses at work where
  the truth is known. Planted: longer fixations in Cantonese, on longer and more surprising words and on
  Mandarin nouns; shorter ones in the task TSR and in the last quarter of Cantonese sentences. Nouns and
  sentence ends take back over half of the Cantonese effect, so the overall difference is the smaller.
  The word classes and trees are model-labelled; frequency, neighbourhood and surprisal are made up.

data:
  corpus: simulation
  readers: 24              # In each group.
  unfixated: zero
  languages: {Mandarin: cmn, Cantonese: yue}

factors:
  group: [Mandarin, Cantonese]
by: [task]
measures: [ffd, sfd, tfd]
covariates: [frequency, pos, length]
model: {random: (1 | participant) + (1 | word)}   # As simulated. Real data needs slopes.
ratings: {column: rating, comprehension: comprehension}
prediction: {regressors: [lr, gbdt], folds: 2}   # A demonstration needs no full grid.
power: {readers: [10, 30], effects: [0.05, 0.1], repeats: 60}

notebooks: [01_data, 02_comparison, 03_prediction, 05_robustness, 10_quality, 11_effects, 12_methods]
