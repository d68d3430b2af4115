format: 1
title: Rated difficulty from gaze (SB-SAT)
description: >-
  95 readers read four SAT passages and rated the difficulty of each from 0 to 3 (Ahn et al., 2020). Gaze is known
  page by page only. The folds are EyeBench's, with their validation part added to training.

data:
  corpus: sbsat

annotate: {language: en, parser: none}
ratings:
  full_comprehension: 0.8  # Four of five questions; few readers had all five right.

notebooks: [22_ratings]
