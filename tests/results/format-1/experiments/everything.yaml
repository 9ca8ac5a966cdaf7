data:
  three: {path: table.csv, sizes: [9, all]}
  tags: {path: table.csv, tasks: {one_vs_rest: [a, b]}}
features: {numbers: {columns: [x, y]}}
models:
  bayes: {steps: GaussianNB, sweep: {var_smoothing: [0.5]}}
  tuned: {steps: KNeighborsClassifier, tune: {n_neighbors: [1, 5]}}
  margin: LinearSVC
  failing: MultinomialNB
split: {folds: 2, repeats: 2, groups: author}
slices: site
scores: published.csv
metrics: [accuracy, roc_auc]
publish: {items: true, columns: site}
report: [table, tuning, slices, errors, roc, {projection: {where: {data: three}}}]
