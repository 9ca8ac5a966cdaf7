title: How many biopsies a classifier needs
description: >
  Sensitivity and specificity for malignant tumours against training size, on the Wisconsin diagnostic data
  (Wolberg, Street and Mangasarian) that comes with scikit-learn. It is fitted anew in every clone.

data:
  breast_cancer: {builtin: breast_cancer, label: Breast cancer}
positive: malignant

models:
  logistic: {label: Logistic regression, steps: [StandardScaler, LogisticRegression]}
  bayes: {label: Naive Bayes, steps: [GaussianNB]}
  tree: {label: Decision tree, steps: [DecisionTreeClassifier]}

split: {method: holdout, test_size: 0.3, repeats: 20}
sizes: [10, 20, 40, 80, 160, all]
metrics: [balanced_accuracy, sensitivity, specificity]
