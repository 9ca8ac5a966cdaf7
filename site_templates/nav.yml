title: {{ title }}
append_unmatched: true
nav:
  - index.md
{% for name, target in entries if target != "index.md" %}
  - {{ name }}: {{ target }}
{% endfor %}
