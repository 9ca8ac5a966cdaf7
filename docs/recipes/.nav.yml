nav:
  - text-genres.md
  - regression.md
  - learning-curves.md
  - tuning.md
  - own-models.md
  - made-elsewhere.md
  - private-data.md
  - weka-and-skll.md
