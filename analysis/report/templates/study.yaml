# Check this file, then build its reports with: gaze-analysis run THIS_FILE
format: 1
title: {{ quoted(title) }}

data:
  # Files or folders, relative to this file.
{% for key in ["files", "areas", "scanpaths"] if data[key] %}
  {{ key }}:
{% for name in data[key] %}
    - {{ quoted(path(name)) }}
{% endfor %}
{% endfor %}
{% if data.segmentation %}
  segmentation: {{ quoted(path(data.segmentation)) }}
{% endif %}
{% if data.encoding %}
  encoding: {{ quoted(data.encoding) }}
{% endif %}
  # Your column, or columns, for each of our names that was not recognised.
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
  unfixated: drop          # Or zero, which counts an unfixated word as 0 ms in word means.
  clean:                   # Nothing is removed unless you say so here.
    # readers: [NAME]
    # limits: {ffd: [80, 800], gaze: [80, 1200]}
{% if has_fixations %}
    # fixations: [80, 800]
{% endif %}
{% endif %}

# To compute frequency, part of speech and other predictors from the words:
# annotate: {language: en}

# What you compare, with its levels. The first level is the reference. Several factors are crossed.
factors:
{% for name, levels in factors.items() %}
  {{ quoted(name) }}: {{ quoted(levels) }}{{ "   # " ~ doubts[name] if doubts[name] }}
{% endfor %}
{% for name, (levels, unit) in candidates.items() %}
  # {{ quoted(name) }}: {{ quoted(levels) }}   # Varies between {{ unit }}.
{% endfor %}

# Columns whose levels are analysed apart.
by: {{ quoted(by) }}

# In the data: {{ available|join(", ") }}.
measures: {{ quoted(measures) }}

# What the models adjust for. With no factors, these are what is tested.
covariates: {{ quoted(covariates) }}

{% if has_readers %}
# Without regions, all words are analysed.
regions:
  # target: {column: COLUMN, value: target}
  # spillover: {column: COLUMN, value: target, offset: 1}

notebooks: [11_effects, 10_quality, 01_data, 12_methods]
{%- else %}
notebooks: [01_data, 02_comparison, 05_robustness, 12_methods]
{%- endif %}
