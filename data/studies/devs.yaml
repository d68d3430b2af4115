format: 1
title: Deviant sounds during reading (Vasilev et al., 2019)
description: >-
  Forty-eight readers read 120 sentences, and at a target word heard nothing, a standard sound or a deviant one.
  The measures are computed here from the authors' published fixations, for the target words that they kept.

data:
  files: public:devs/raw_fix.Rda
  texts: public:devs/sent.txt
  join: [public:devs/q.Rda, public:devs/freq.txt]   # The answers, and the target words' frequencies.
  columns: {trial: seq, areas: word}
  recode:
    cond: {1: {sound: absent}, 2: {sound: standard}, 3: {sound: deviant}}

factors:
  sound: [absent, standard, deviant]
contrasts: {sound: successive}
regions:
  target: {column: keep}                 # The authors' flag on the fixations of the target word.
measures: [ffd, gaze, tfd]
labels: {Zipf: Zipf frequency}
model: {fixed: sound * Zipf}

notebooks: [11_effects, 13_influence, 10_quality, 12_methods]
