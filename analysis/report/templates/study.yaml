# Check this file, then build its reports with: gaze-analysis run THIS_FILE
format: 1
title: {{ quoted(title) }}

data:
  # Your data files or folders. Paths are relative to this file.
{% for key in ["files", "areas", "join", "scanpaths"] if data[key] %}
  {{ key }}:
{% for name in data[key] %}
    - {{ quoted(path(name)) }}
{% endfor %}
{% endfor %}
{% for key in ["texts", "segmentation"] if data[key] %}
  {{ key }}: {{ quoted(path(data[key])) }}
{% endfor %}
{% if not data.join %}
  # join: [readers.csv]    # Extra tables, joined to the data by the id columns that both have.
{% endif %}
{% if data.long %}
  long: {{ quoted(data.long.model_dump()) }}   # Long format, with one measure in each row.
{% endif %}
{% if data.missing %}
  missing: {{ quoted(data.missing) }}
{% endif %}
{% if data.encoding %}
  encoding: {{ quoted(data.encoding) }}
{% endif %}
  # If a column was not recognised, map the standard name to your column here. Check any guesses.
  columns:
{% for name, columns in data.columns.items() %}
    {{ quoted(name) }}: {{ quoted(columns) }}
{% endfor %}
{% if has_readers %}
{% if "text" in keys %}
    # text: COLUMN         # Identifies the stimulus. By default, the same words mean the same text.
{% endif %}
{% if "item" in keys %}
    # item: COLUMN         # Groups the versions of one text. By default, each text is an item.
{% endif %}
{% if not data.missing %}
  # missing: {COLUMN: -1}  # The code for a missing value in that column.
{% endif %}
  # keep: {COLUMN: VALUE, OTHER: {below: 1500}}   # Keep only the trials or words that match.
{% for name, levels in factors.items() if levels|length > 3 %}
  # If each level of {{ quoted(name) }} is a combination of several factors, fill in this table.
  # Then list the new factors under `factors`.
  # recode:
  #   {{ quoted(name) }}:
{% for level in levels %}
  #     {{ quoted(level) }}: {FACTOR: LEVEL, OTHER: LEVEL}
{% endfor %}
{% endfor %}
  unfixated: drop          # Use zero to count an unfixated word as 0 ms in word means.
  clean:                   # Optional exclusions. Uncomment a line to apply it.
{% if data.clean.keep_strays %}
    keep_strays: true
{% endif %}
    # readers: [NAME]
    # accuracy: 0.75
    # sds: 3
    # limits: {ffd: [80, 800], gaze: [80, 1200]}
{% if has_fixations %}
    # merge: {below: 80, pixels: 15}
    # fixations: [80, 800]
    # blinks: {column: CURRENT_FIX_BLINK_AROUND, within: 1}
{% endif %}
{% endif %}

{% if has_words %}
# Uncomment the next line to compute each word's frequency, part of speech and other predictors.
# annotate: {language: en}

{% endif %}
# The factors to compare, each with its levels. The first level is the reference.
# Write [] to use all of a factor's levels, in sorted order. Several factors are crossed.
factors:
{% for name, levels in factors.items() %}
  {{ quoted(name) }}: {{ quoted(levels) }}{{ "   # " ~ doubts[name] if doubts[name] }}
{% endfor %}
{% for name, (levels, unit) in candidates.items() %}
  # {{ quoted(name) }}: []   # Its {{ levels|length }} levels vary between {{ unit }}.
{% endfor %}

# Uncomment the next line to rename a factor, a covariate or an outcome in the reports.
# labels: {COLUMN: its name in words}

# Each level of these columns is analysed separately.
by: {{ quoted(by) }}

{% if outcomes %}
# Your own measures. Give each a kind: duration, count, binary or number.
outcomes:
{% for name in outcomes %}
  {{ quoted(name) }}: duration
{% endfor %}
{% else %}
# The measures to analyse. The data has {{ available|join(", ") }}.
measures: {{ quoted(measures) }}
{% if has_readers %}
# outcomes: {COLUMN: duration}   # Your own measures: duration, count, binary or number.
{% endif %}
{% endif %}
{% if others %}
# Other columns in the data: {{ quoted(others) }}
{% endif %}

# The columns that the models adjust for. If there are no factors, their effects are tested.
covariates: {{ quoted(covariates) }}
# spillover: 1   # Adds the covariates of the previous word. The page 16_regression lists their effects.

{% if has_readers %}
# contrasts: {FACTOR: successive}   # Or use first, helmert, pairwise, or {NAME: {LEVEL: WEIGHT}}.
# model: {fixed: FACTOR * COLUMN + trial, random: (FACTOR | participant) + (1 | item), transform: log}

# primary: {measures: [MEASURE]}   # The tests chosen in advance. The rest is exploratory.
# smallest_effect: {MEASURE: 10}   # In ms. It gives equivalence tests, and the page 14_power needs it.

# The regions of interest. If you list none, all words are analysed.
regions:
  # target: {column: COLUMN, value: target}
  # spillover: {column: COLUMN, value: target, offset: 1}

# Before you publish, add 13_influence. It refits the models without each reader and item, which takes minutes.
notebooks: [11_effects, 10_quality, {{ "01_data, " if has_words and measures }}12_methods]
{%- else %}
notebooks: [01_data, 02_comparison, 05_robustness, 12_methods]
{%- endif %}
