# Each entry under `items` is one table or figure of the paper. Its fields are:
#
# - `output` names our table or figure that rebuilds the item. If the paper prints values for the
#   item, they are in <output>.csv in this folder.
# - `keys` lists the columns that identify a row of that file.
# - `rules` gives the rule by which each other column is judged (see `judge` in ../paper.py).
# - `only` restricts the comparison to the rebuilt rows that have these values.
# - `ranked` names the key whose rank order must agree with the paper's.
# - `causes` explains the values that differ. A value gets the note of the first cause whose
#   `where` matches its row. List only causes that have been checked.
# - `remark` is a note on the item for the reader of the report.
# - `given` states the steps of the method that we had to infer.
# - `needs` states what we would need to compute the values that were not run.
# - `not_run` gives the reason why a value was not run, for an item without `needs`.
citation: >-
  Junlin Li, Bo Peng, Yu-Yin Hsu and Emmanuele Chersoni (2023). Comparing and Predicting Eye-tracking Data in
  Mandarin and Cantonese. Data: github.com/CN-Eyetk/MCFIX.
confounds: >-
  The two groups of readers differ in variety, and also in script, translation and age. The published means average over
  the readers. Even a difference that holds is therefore a difference between these two groups on these two texts, and the
  data cannot say what causes it. Punctuation is a further confound. The authors' earlier files show most Cantonese
  punctuation with the next word, and Mandarin punctuation with the previous word. The interest areas of the two texts were
  therefore probably drawn differently, although the files cannot prove it.
terms: &terms >-
  The names clue and jed351 are the paper's, for two GPT-2 language models. The first was trained on Mandarin text, and
  the second was fine-tuned on the Cantonese Wikipedia.
items:
  - item: Figure 1
    output: shaded_text
    title: Fixation heatmaps
    remark: The paper shows two single readers, whose raw fixations were never published. These are mean durations.
    not_run: The raw fixations of its two readers were never published. We shade the text by its mean durations instead.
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
      The paper does not mention trimming. We inferred the step, by trying rules until we got the printed values.
      Its two estimates for NR FFD look misprinted. Its caption speaks of random effects, but its models are plain
      linear ones, as here.
    given: that the authors trimmed outliers
    keys: [task, measure, with_length]
    rules: {estimate: estimate, p: p}
    causes:
      - where: {task: [NR], measure: [ffd]}
        note: >-
          The estimate looks misprinted, because we get its printed p-value exactly. The printed +0.009 is our estimate
          for the model without length.
      - note: We get the printed values only if log durations beyond the box plot's fences are trimmed.
  - item: Figure 3
    output: cubic
    title: Cubic fits over word position
  - item: Table 4
    output: feature_sets
    title: Compositions of features
    keys: [group, embedding, surprisal]
    rules: {features: label}
    remark: *terms
    needs: &embeddings embeddings from the paper's two GPT-2 models
  - item: Table 5
    output: regressor_settings
    title: Regressor settings
    remark: >-
      The authors' settings follow their script where their printed table departs from it. For CatBoost the script sets
      nothing, so we list what we take to be its defaults on a GPU.
    keys: [regressor, parameter]
    rules: {exact: label}
    not_run: Table 5 prints a setting that the authors' script does not make.
    causes:
      - where: {regressor: [mlp]}
        note: The authors' script gives the MLP two layers of five, where the table prints one.
      - where: {regressor: [gbdt]}
        note: The authors' script leaves CatBoost to choose its own learning rate. Ours is the rate that it chooses on a GPU.
  - item: Table 6
    output: regressors
    title: MAE of nine regressors
    keys: [group, measure, embedding, regressor]
    rules: {mae: mae}
    remark: *terms
    given: &task that the task was a predictor and that rows without syllables were left out
    needs: *embeddings
  - item: Table 7
    output: best_models
    title: The best model for each target
    remark: The paper names MSE among its metrics but prints none.
    keys: [group, measure, with_embedding]
    rules: {model: model, embedding: label, mae: mae, r2: fit, pearson: fit, spearman: fit}
    only: {embedding: [none, clue, jed351]}
    given: *task
    needs: *embeddings
  - item: Figure 4
    output: ablation
    title: The usefulness of each feature
    keys: [group, measure, feature]
    rules: {increase: noisy}
    ranked: feature
    remark: Most values are small and noisy, so a verdict on the rank of a feature can change with the regressor settings.
    given: *task
  - item: Figure 5
    output: tukey
    title: Tukey tests by part of speech
    remark: The paper draws Mandarin minus Cantonese; here, as in Table 3, it is Cantonese minus Mandarin.
