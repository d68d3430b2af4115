# Each item of the paper, and the output that rebuilds it. The printed values of an output are in
# li2023_<output>.csv, where `keys` identify a row and `rules` say how each other column is judged.
# A cell that is not exact gets the first of the `causes` whose `where` fits it.
# `only` limits the rebuilt rows that are compared. `ranked` names the key whose order must agree with the paper's.
# `given` is what it takes for the item to reproduce.
citation: >-
  Junlin Li, Bo Peng, Yu-Yin Hsu and Emmanuele Chersoni (2023). Comparing and Predicting Eye-tracking Data in
  Mandarin and Cantonese. Data: github.com/CN-Eyetk/MCFIX.
confounds: >-
  By design, variety goes together with script, translation, the readers' age and the readers themselves, whom the
  published means average away. Even a difference that holds is therefore one between these two groups on these two
  texts; the data cannot say which of those causes it has. The authors' earlier files show most Cantonese punctuation
  with the word after it and Mandarin punctuation with the word before, so the two texts' areas were probably
  divided differently. The files cannot prove that.
items:
  - item: Figure 1
    output: shaded_text
    title: Fixation heatmaps
    remark: The paper shows two single readers, whose raw fixations were never published. These are mean durations.
    not_run: Its two readers' raw fixations were never published, so we shade the text by its means instead.
  - item: Table 1
    output: annotation
    title: Annotation example
    keys: [position]
    rules: {pos: label, root_distance: count, head_distance: count, depth: count, frequency: moment, length: count}
  - item: Figure 2
    output: length_by_pos
    title: Syllables by part of speech
  - item: Table 2
    output: descriptives
    title: Descriptive statistics
    keys: [task, group, measure]
    rules: {n: count, mean: moment, sd: moment}
  - item: Table 3
    output: linear
    title: The effect of Cantonese on fixation durations
    remark: >-
      The paper does not mention trimming. We inferred the step, by trying rules until the printed values came out.
      Its two estimates for NR FFD look misprinted. Its caption speaks of random effects, but its models are plain
      linear ones, as here.
    given: once outliers are trimmed, a step that we inferred
    keys: [task, measure, with_length]
    rules: {estimate: estimate, p: p}
    causes:
      - where: {task: [NR], measure: [ffd]}
        note: >-
          The two estimates for NR FFD look misprinted. On trimmed values both of their p-values come out, and the
          estimate printed for the model with length is the one that the model without it gives.
      - note: The printed values come out only if log durations beyond the box plot's fences are trimmed.
  - item: Figure 3
    output: cubic
    title: Cubic fits over word position
  - item: Table 4
    output: feature_sets
    title: Compositions of features
    keys: [group, embedding, surprisal]
    rules: {features: label}
    not_run: &embeddings It needs embeddings from the paper's two GPT-2 models, which this study does not load.
  - item: Table 5
    output: regressor_settings
    title: Regressor settings
    remark: The exact settings follow the authors' script where their printed table departs from it.
    keys: [regressor, parameter]
    rules: {exact: label}
    not_run: Table 5 prints a setting that the authors' script does not make.
    causes:
      - where: {regressor: [mlp]}
        note: The authors' script gives the MLP two layers of five, where the table prints one.
      - where: {regressor: [gbdt]}
        note: The authors' script leaves CatBoost to choose its own learning rate.
  - item: Table 6
    output: regressors
    title: MAE of nine regressors
    keys: [group, measure, embedding, regressor]
    rules: {mae: mae}
    not_run: *embeddings
    causes:
      - where: {regressor: [gbdt]}
        note: >-
          The authors trained CatBoost on a GPU, whose defaults and arithmetic differ from the CPU's, and
          their folds depend on a row order that is not recorded.
      - where: {regressor: [rf]}
        note: >-
          The authors' forest was not seeded, and their row order is not recorded. Neither explains a gap of
          several per cent, whose cause is unknown.
      - where: {regressor: [mlp]}
        note: The authors' network was not seeded, and their folds depend on a row order that is not recorded.
      - note: The authors' folds depend on a row order that is not recorded, and library versions differ.
  - item: Table 7
    output: best_models
    title: The best model for each target
    remark: The paper names MSE among its metrics but prints none.
    keys: [group, measure, with_embedding]
    rules: {model: model, embedding: label, mae: mae, r2: fit, pearson: fit, spearman: fit}
    only: {embedding: [none, clue, jed351]}
    not_run: *embeddings
    causes:
      - note: >-
          The best of many near-equal models changes with the folds. The authors' row order is not recorded,
          their forest was not seeded, and their CatBoost ran on a GPU.
  - item: Figure 4
    output: ablation
    title: Usefulness of each feature
    keys: [group, measure, feature]
    rules: {increase: noisy}
    ranked: feature
    causes:
      - where: {feature: [length]}
        note: Length is consistently less useful here than in the paper, for no known reason.
      - note: >-
          Each value is the difference between two CatBoost fits, and moves with the folds and the seed. The
          authors' fits ran on a GPU, on folds that were not recorded.
  - item: Figure 5
    output: tukey
    title: Tukey tests by part of speech
    remark: The paper draws Mandarin minus Cantonese; here, as in Table 3, it is Cantonese minus Mandarin.
