format: 1
title: Advanced against elementary texts (OneStop)
description: >-
  Three readers of twelve news paragraphs from OneStop Eye Movements (Berzak et al.; CC BY 4.0, texts CC BY-SA
  4.0), from real Data Viewer exports. In this sample each paragraph was read in one version only, advanced (Adv)
  or elementary (Ele), so difficulty varies between items.

data:
  files: public:onestop/ia.csv
  scanpaths: public:onestop/fixations.csv   # One reader has no fixation rows, so the measures come from the areas.
  columns:
    item: [article_id, paragraph_id]
    surprisal: gpt2_surprisal
  surprisal_unit: nats

annotate: {language: en, parser: none}

factors:
  difficulty_level: [Ele, Adv]
labels: {difficulty_level: text difficulty}
measures: [ffd, gaze, go_past, tfd]
excerpt: {texts: 1, reader: l37_1129, trial: 47}

notebooks: [11_effects, 10_quality, 01_data, 21_surprisal_shape, 12_methods]
