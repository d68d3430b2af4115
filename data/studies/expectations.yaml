format: 1
title: Expectations from a grammar (Levy, 2011)
description: >-
  The three models of Levy's paper: surprisal from a probabilistic grammar, a parser that keeps few analyses, and a
  reader who is unsure of the words. Its small examples are rebuilt or reconstructed. Its corpora are not available, so
  the grammar comes from part of the GUM treebank (Zeldes, 2017; CC BY), and the reading times from the UCL corpus.

data:
  corpus: ucl
  unfixated: zero          # As the published means count them.

annotate: {language: en, parser: none, grammar: public:gum}
measures: [gaze, ffd, go_past]

notebooks: [23_expectations]
