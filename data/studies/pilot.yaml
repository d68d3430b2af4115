format: 1
title: From a pilot to a sample size (Levy and Keller, 2013)
description: >-
  Twenty-eight readers read 24 German sentences in Experiment 1 of Levy and Keller (2013), from the R package lingpsych
  (MIT licence). A dative and an adjunct each stood in the main or the subordinate clause. The data is total fixation
  duration at the critical region. Here the experiment serves as a pilot. The smallest effect of 50 ms is our own choice,
  made for this example.

data:
  files: public:lingpsych/df_levykeller13E1.rda

factors:
  dat: [main, sub]
  adj: [main, sub]
labels: {dat: dative, adj: adjunct}
measures: [tfd]
smallest_effect: {tfd: 50}
planning: {readers: [28, 56, 112], items: [24, 48]}

notebooks: [11_effects, 13_influence, 14_power, 12_methods]
