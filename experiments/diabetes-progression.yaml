title: Which model best predicts the course of diabetes?
description: >
  Ten measurements of 442 patients, and how far their diabetes had progressed a year later. The data is that of Efron,
  Hastie, Johnstone and Tibshirani (2004), as it comes with scikit-learn. It is fitted anew in every clone.

data:
  diabetes: {builtin: diabetes, label: Diabetes}

models:
  ridge:
    label: Ridge regression
    steps: [StandardScaler, Ridge]
    tune: {alpha: [0.01, 1, 100, 10000]}
  knn:
    label: Nearest neighbours
    steps: [StandardScaler, {KNeighborsRegressor: {n_neighbors: 15}}]
  tree:
    label: Decision tree
    steps: [DecisionTreeRegressor]
  forest:
    label: Random forest
    steps: [{RandomForestRegressor: {max_features: 0.33}}]

sizes: [25, 50, 100, 200, all]
metrics: [rmse, r2]
