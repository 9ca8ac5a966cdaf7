data: visits.csv
models: [GaussianNB]
split: {folds: 3}
