title: Six classifiers on four classic data sets
description: >
  A first example, on the data that comes with scikit-learn. It is fitted anew in every clone.

data:
  iris: {builtin: iris, label: Iris}
  wine: {builtin: wine, label: Wine}
  breast_cancer: {builtin: breast_cancer, label: Breast cancer}
  digits: {builtin: digits, label: Digits}

models:
  logistic: {label: Logistic regression, steps: [StandardScaler, {LogisticRegression: {max_iter: 1000}}]}
  svm: {label: SVM with RBF kernel, steps: [StandardScaler, SVC]}
  bayes: {label: Naive Bayes, steps: [GaussianNB]}
  knn: {label: Nearest neighbours, steps: [StandardScaler, KNeighborsClassifier]}
  tree: {label: Decision tree, steps: [DecisionTreeClassifier]}
  forest: {label: Random forest, steps: [RandomForestClassifier]}

metrics: [accuracy, f1]
