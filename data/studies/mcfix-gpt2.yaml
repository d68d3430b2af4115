format: 1
title: Mandarin and Cantonese reading (Li et al., 2023), with its GPT-2 embeddings
description: >-
  The paper's tables and figures, with the rows of Tables 6 and 7 that need embeddings from its two GPT-2 models.

data:
  corpus: mcfix
  unfixated: zero          # The published means count an unfixated word as 0 ms.
  drop_zero_length: true   # The paper leaves out the rows that its files give no syllables.
  languages: {Mandarin: cmn, Cantonese: yue}

factors:
  group: [Mandarin, Cantonese]
by: [task]
measures: [ffd, sfd, tfd]
covariates: [frequency, pos, length]
trim: true                 # The paper does not mention it, but we get its Table 3 only with it.
excerpt: {texts: 2, first_word: 13, words: 7}   # The words of the paper's Table 1.

prediction:
  data:                    # The authors' script read these earlier files.
    corpus: mcfix-features
    note: >-
      This page uses the authors' earlier files, of February 2023, as their prediction experiment did. These files
      differ a little from the May release behind Tables 2 and 3, and often show Cantonese punctuation with the next word.
    unfixated: zero
    drop_zero_length: true # Inferred: the script keeps these rows, but the printed values fit better without them.
    languages: {Mandarin: cmn, Cantonese: yue}
  split: rows              # As in the paper, although each word has a twin in the other task.
  surprisal:
    Mandarin: [surprisal_clue]
    Cantonese: [surprisal_clue, surprisal_jed351]
  embeddings:
    Mandarin: {clue: uer/gpt2-chinese-cluecorpussmall}
    Cantonese: {clue: uer/gpt2-chinese-cluecorpussmall, jed351: jed351/gpt2_tiny_zh-hk-wiki}

published: li2023
notebooks: [01_data, 02_comparison, 03_prediction, 04_ablation, 07_embeddings, 09_ledger]
