format: 1
title: From n-grams to GPT-Neo (UCL corpus)
description: >-
  Word means for 205 English sentences of the UCL corpus, with the surprisal that de Varda, Marelli and Amenta
  gathered from twelve models, and that of our grammar from the GUM treebank. The parts of speech are model-labelled.

data:
  corpus: ucl
  unfixated: zero          # As the published means count them.

annotate: {language: en, parser: none, grammar: public:gum}
measures: [gaze, ffd, go_past]
covariates: [length, frequency, surprisal_GPT2]
spillover: 1
labels: {surprisal_GPT2: GPT-2 surprisal}

notebooks: [20_surprisal_power, 21_surprisal_shape, 16_regression]
