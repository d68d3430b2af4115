format: 1
title: Length, frequency, surprisal and their spill-over (OneStop)
description: >-
  Three readers of twelve news paragraphs from OneStop Eye Movements (Berzak et al.; CC BY 4.0, texts CC BY-SA 4.0).
  Three readers are enough to show the analysis, but too few to say much about readers in general.

data:
  files: public:onestop/ia.csv
  columns:
    item: [article_id, paragraph_id]
    surprisal: gpt2_surprisal
  surprisal_unit: nats

annotate: {language: en, parser: none}

measures: [gaze, tfd]
covariates: [length, frequency, surprisal]
spillover: 2

notebooks: [16_regression]
