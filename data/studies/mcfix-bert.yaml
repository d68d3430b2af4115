format: 1
title: Do embeddings help? MCFIX with Chinese BERT
description: >-
  The prediction experiment of Li et al. (2023) with embeddings from bert-base-chinese in place of the paper's
  GPT-2 models. BERT is another model and also sees the words to the right, so the published values with
  embeddings are context here, and no replication.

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
    Mandarin: {bert: google-bert/bert-base-chinese}
    Cantonese: {bert: google-bert/bert-base-chinese}

published: li2023
notebooks: [07_embeddings, 03_prediction]
