data: texts.csv
positive: travel
split: {folds: 2}
