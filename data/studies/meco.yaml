format: 1
title: Surprisal and reading in eleven languages (MECO)
description: >-
  Word means from the Multilingual Eye-movement Corpus, with the surprisal that Wilcox et al. (2023) computed from
  four models: multilingual mGPT with long and short context, and monolingual models trained on 30 million tokens
  and on all of their data.

data:
  corpus: meco
  unfixated: zero          # As the published means count them.
  note: >-
    The files give no unit of surprisal. We take mGPT's as bits and the monolingual models' as natural logs,
    since as bits a model trained on 30 million tokens would beat GPT-2. That affects perplexity, but not predictive power.

factors: [group]
measures: [gaze, ffd, tfd]

notebooks: [20_surprisal_power, 21_surprisal_shape]
