site_name: reportgen
site_description: Compare models from a short YAML file, and publish a site that reviewers can check.
use_directory_urls: false  # The site then also works from a folder, without a server.

theme:
  name: material
  font: false  # No request leaves the site.
  icon:
    logo: material/chart-box-outline
  features:
    - content.code.copy
    - navigation.indexes
    - navigation.prune
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

plugins:
  - search
  - awesome-nav

markdown_extensions:
  - admonition
  - attr_list
  - md_in_html
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

# `reportgen build` writes these.
extra_css: [results/reportgen.css]
extra_javascript: [results/reportgen.js]
