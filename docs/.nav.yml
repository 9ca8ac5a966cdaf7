nav:
  - Home: index.md
  - results
  - tutorial.md
  - recipes
  - reference
  - architecture.md
