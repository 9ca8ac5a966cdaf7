# Publishes the site on every push. In the repository's settings, set Pages > Source to "GitHub Actions".
# Commit experiments/results/: the site is made from it, so the data can stay private.
name: Pages

on:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: {{ "${{ steps.deploy.outputs.page_url }}" }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install reportgen
        env:
          # The name reportgen on PyPI belongs to another project, so this is a git URL.
          REPORTGEN_SOURCE: {{ source | quoted if source else "${{ vars.REPORTGEN_SOURCE }}" }}
        run: pip install "reportgen @ ${REPORTGEN_SOURCE:?Set this variable to git+https://HOST/OWNER/reportgen}"
      - run: reportgen build && mkdocs build --strict
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v5
