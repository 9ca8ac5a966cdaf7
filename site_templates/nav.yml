title: {{ title }}
append_unmatched: true
nav:
{% for entry in entries %}
  - {{ entry }}
{% endfor %}
