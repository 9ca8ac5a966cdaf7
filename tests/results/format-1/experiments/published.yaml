scores: published.csv
