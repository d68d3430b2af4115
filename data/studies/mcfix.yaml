format: 1
title: Mandarin and Cantonese reading (Li et al., 2023), rebuilt
description: >-
  The paper compares readers of two varieties of Chinese in two reading tasks, and predicts their reading times.
  We rebuilt it from the authors' data.

data:
  corpus: mcfix
  note: >-
    This page uses the May 2023 release, which has no surprisal. Each word takes the authors' value from their
    earlier files, in which Cantonese punctuation often counts with the word after instead of the word before.
    The surprisal is from two GPT-2 language models, which the paper calls clue (Mandarin) and jed351 (Cantonese).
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
  layout: true             # The text was shown in lines of equally wide characters.
  surprisal:
    Mandarin: [surprisal_clue]
    Cantonese: [surprisal_clue, surprisal_jed351]

published: li2023
notebooks:
  - 00_paper
  - 01_data
  - 02_comparison
  - 03_prediction
  - 04_ablation
  - 05_robustness
  - 06_unseen
  - 08_model
  - 20_surprisal_power
  - 21_surprisal_shape
  - 09_ledger
