# Check this file, then build its reports with: gaze-analysis run THIS_FILE
format: 1
title: {{ quoted(title) }}

data:
  # Files or folders, relative to this file.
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
  # join: [readers.csv]    # Side tables, matched on the ids that they share with the data.
{% endif %}
{% if data.long %}
  long: {{ quoted(data.long.model_dump()) }}   # Each row holds one measure.
{% endif %}
{% if data.encoding %}
  encoding: {{ quoted(data.encoding) }}
{% endif %}
  # Your column, or columns, for each of our names that was not recognised. Check them.
  columns:
{% for name, columns in data.columns.items() %}
    {{ quoted(name) }}: {{ quoted(columns) }}
{% endfor %}
{% if has_readers %}
{% if "text" in keys %}
    # text: COLUMN         # The stimulus. Without it, trials with the same words are one text.
{% endif %}
{% if "item" in keys %}
    # item: COLUMN         # What the versions of one text share. Without it, each text is an item.
{% endif %}
  # missing: {COLUMN: -1}  # A code that means no value.
  # keep: {COLUMN: VALUE, OTHER: {below: 1500}}   # Only these trials or words.
{% for name, levels in factors.items() if levels|length > 3 %}
  # If each level of {{ quoted(name) }} stands for several factors, fill this in, and list those below.
  # recode:
  #   {{ quoted(name) }}:
{% for level in levels %}
  #     {{ quoted(level) }}: {FACTOR: LEVEL, OTHER: LEVEL}
{% endfor %}
{% endfor %}
  unfixated: drop          # Or zero, which counts an unfixated word as 0 ms in word means.
  clean:                   # Nothing is removed unless you say so here.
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
# To compute frequency, part of speech and other predictors from the words:
# annotate: {language: en}

{% endif %}
# What you compare, with its levels. The first level is the reference. Several factors are crossed.
# With [], a factor has all of its levels, in sorted order.
factors:
{% for name, levels in factors.items() %}
  {{ quoted(name) }}: {{ quoted(levels) }}{{ "   # " ~ doubts[name] if doubts[name] }}
{% endfor %}
{% for name, (levels, unit) in candidates.items() %}
  # {{ quoted(name) }}: []   # It has {{ levels|length }} levels, and varies between {{ unit }}.
{% endfor %}

# To call a factor, a covariate or an outcome something else in the reports:
# labels: {COLUMN: its name in words}

# Columns whose levels are analysed apart.
by: {{ quoted(by) }}

{% if outcomes %}
# Your own measures, each a duration, count, binary or number.
outcomes:
{% for name in outcomes %}
  {{ quoted(name) }}: duration
{% endfor %}
{% else %}
# In the data: {{ available|join(", ") }}.
measures: {{ quoted(measures) }}
{% if has_readers %}
# outcomes: {COLUMN: duration}   # Your own measures, each a duration, count, binary or number.
{% endif %}
{% endif %}
{% if others %}
# Other columns: {{ quoted(others) }}
{% endif %}

# What the models adjust for. With no factors, these are what is tested.
covariates: {{ quoted(covariates) }}

{% if has_readers %}
# contrasts: {FACTOR: successive}   # Or first, helmert, pairwise, or {NAME: {LEVEL: WEIGHT}}.
# model: {fixed: FACTOR * COLUMN + trial, random: (FACTOR | participant) + (1 | item), transform: log}

# Without regions, all words are analysed.
regions:
  # target: {column: COLUMN, value: target}
  # spillover: {column: COLUMN, value: target, offset: 1}

notebooks: [11_effects, 10_quality, {{ "01_data, " if has_words and measures }}12_methods]
{%- else %}
notebooks: [01_data, 02_comparison, 05_robustness, 12_methods]
{%- endif %}
