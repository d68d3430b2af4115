format: 1
title: Interference in agreement and reflexives (Jäger et al., 2020)
description: >-
  181 readers read 48 sentences in a 2 × 2 × 2, in the replication of Dillon et al. (2013) by Jäger, Mertzen, Van
  Dyke and Vasishth. The data is a row per trial, for the verb or the reflexive, from the R package lingpsych (MIT
  licence). The authors fitted Bayesian models with nested contrasts; these are crossed and frequentist. The two
  dependencies are measured on different words, so their main effect says little.

data:
  files: public:lingpsych/df_dillonrep.rda
  missing: {acc: -1}       # No question was asked.
  recode:
    cond:
      a: {dependency: agreement, grammar: good, attractor: match}
      b: {dependency: agreement, grammar: good, attractor: mismatch}
      c: {dependency: agreement, grammar: bad, attractor: mismatch}
      d: {dependency: agreement, grammar: bad, attractor: match}
      e: {dependency: reflexive, grammar: good, attractor: match}
      f: {dependency: reflexive, grammar: good, attractor: mismatch}
      g: {dependency: reflexive, grammar: bad, attractor: mismatch}
      h: {dependency: reflexive, grammar: bad, attractor: match}

factors:
  dependency: [agreement, reflexive]
  grammar: [good, bad]
  attractor: [match, mismatch]
measures: [gaze, tfd, regression_out]

notebooks: [11_effects, 10_quality, 12_methods]
