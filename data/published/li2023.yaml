# Each item of the paper, and the output that rebuilds it. The printed values of an output are in
# li2023_<output>.csv, where `keys` identify a row and `rules` say how each other column is judged.
# A cell that is not exact gets the first of the `causes` whose `where` fits it.
citation: >-
  Junlin Li, Bo Peng, Yu-Yin Hsu and Emmanuele Chersoni (2023). Comparing and Predicting Eye-tracking Data in
  Mandarin and Cantonese. Data: github.com/CN-Eyetk/MCFIX.
confounds: >-
  “Holds” means that a stricter analysis shows every comparison that the claim covers, and “fails” that it shows
  the opposite for one. “Inconclusive” is not refuted. By design, variety goes together with script, translation,
  the readers' age and the readers themselves, whom the published means average away. A difference that holds is
  therefore one between these two groups on these two texts; the data cannot say which of those causes it has.
items:
  - item: Figure 1
    output: shaded_text
    title: Fixation heatmaps
    remark: The paper shows two single readers, whose raw fixations were never published. These are mean durations.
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
    remark: The paper's caption speaks of random effects, but its models are plain linear ones, as here.
    keys: [task, measure, with_length]
    rules: {estimate: estimate, p: p}
    causes:
      - where: {task: [NR], measure: [ffd], with_length: [true]}
        note: >-
          Cause unknown. The printed estimate and p-value imply a standard error about a fifth of the one
          that these data give, so one of them may be a misprint.
      - where: {measure: [ffd, tfd]}
        note: >-
          Cause unknown. The same model gives the printed SFD values, and R's lm agrees with ours. Leaving out
          zeros comes nearer for TSR, but no specification tried matches every cell.
  - item: Figure 3
    output: cubic
    title: Cubic fits over word position
  - item: Table 4
    output: feature_sets
    title: Compositions of features
    keys: [group, embedding, surprisal]
    rules: {features: label}
    not_run: &embeddings Needs embeddings from the paper's two GPT-2 models, which this study does not load.
  - item: Table 5
    output: regressor_settings
    title: Regressor settings
    remark: The exact settings follow the authors' script where their printed table departs from it.
    keys: [regressor, parameter]
    rules: {exact: label}
    not_run: The authors' script does not set it.
    causes:
      - note: The authors' script has two layers of five.
  - item: Table 6
    output: regressors
    title: MAE of nine regressors
    keys: [group, measure, embedding, regressor]
    rules: {mae: mae}
    not_run: *embeddings
    causes:
      - where: {regressor: [gbdt]}
        note: &catboost >-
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
    not_run: *embeddings
    causes:
      - note: >-
          The best of many near-equal models changes with the folds. The authors' row order is not recorded,
          their forest was not seeded, and their CatBoost ran on a GPU.
  - item: Figure 4
    output: ablation
    title: Usefulness of each feature
    keys: [group, measure, feature]
    rules: {increase: increase}
    causes:
      - note: >-
          A small difference between two CatBoost fits, which moves with the folds, the seed and the
          settings. The fast settings add to that noise, and the authors' fits ran on a GPU.
  - item: Figure 5
    output: tukey
    title: Tukey tests by part of speech
