title: Are a classifier's defaults good enough
description: |
  After Amancio et al. (2014), who ran nine classifiers of Weka on generated data, at their defaults and at other settings.
  Their generator is not known here. Ours draws 10 Gaussian classes of 40 items, each with its own random covariance.

  scikit-learn stands in for Weka, with Weka's defaults where they matter: one neighbour, and a linear SVM with C = 1, both
  on features scaled to their range. It has no C4.5 and no Bayes net, so an entropy tree and a discretised naive Bayes take
  their places. The perceptron has 10 hidden units and 200 iterations, and seldom converges in them.

data:
  clouds:
    label: Gaussian classes
    generate: gaussian
    classes: 10
    per_class: 40
    dimensions: [2, 3, 4, 6, 8, 10]
    separation: 5
    replicates: 15
  separations:
    label: Examples
    generate: gaussian
    classes: 10
    per_class: 40
    dimensions: 2
    separation: [2, 6, 12]

models:
  bayes:
    label: Naive Bayes
    steps: [GaussianNB]
  binned_bayes:
    label: Discretised naive Bayes
    steps: [{KBinsDiscretizer: {encode: ordinal, strategy: uniform, n_bins: 10}}, {CategoricalNB: {min_categories: 10}}]
  entropy_tree:
    label: Entropy tree
    steps: [{DecisionTreeClassifier: {criterion: entropy, min_samples_leaf: 2}}]
    vary_on: &two_features {data: clouds, dimensions: 2}
    sweep: {min_samples_leaf: [1, 2, 4, 8, 16, 32]}
    sample: &tree_draws
      draws: 100
      params: {min_samples_leaf: {randint: [1, 30]}, ccp_alpha: {loguniform: [0.0001, 0.05]}}
  cart:
    label: CART
    steps: [DecisionTreeClassifier]
    vary_on: *two_features
    sweep: {min_samples_leaf: [1, 2, 4, 8, 16, 32]}
    sample: *tree_draws
  knn:
    label: Nearest neighbours
    steps: [MinMaxScaler, {KNeighborsClassifier: {n_neighbors: 1}}]
    vary_on: *two_features
    sweep: {n_neighbors: [1, 2, 3, 5, 8, 12, 16, 20, 30, 40, 50]}
    sample:
      draws: 100
      params: {n_neighbors: {randint: [1, 50]}, weights: [uniform, distance]}
  logistic:
    label: Logistic regression
    steps: [StandardScaler, {LogisticRegression: {max_iter: 1000}}]
    vary_on: *two_features
    sweep: {C: [0.01, 0.1, 1, 10, 100]}
    sample:
      draws: 100
      params: {C: {loguniform: [0.01, 1000]}}
  perceptron:
    label: Multilayer perceptron
    steps: [StandardScaler, {MLPClassifier: {hidden_layer_sizes: 10, solver: lbfgs}}]
    vary_on: *two_features
    sweep: {hidden_layer_sizes: [2, 5, 10, 20, 40]}
    sample:
      draws: 50
      params: {hidden_layer_sizes: {randint: [2, 30]}, alpha: {loguniform: [0.00001, 10]}, activation: [relu, tanh, logistic]}
  forest:
    label: Random forest
    steps: [RandomForestClassifier]
    vary_on: *two_features
    sweep: {n_estimators: [1, 3, 10, 30, 100, 200]}
    sample:
      draws: 50
      params: {n_estimators: {randint: [1, 100]}, min_samples_leaf: {randint: [1, 20]}, max_features: [1, 2]}
  svm:
    label: SVM
    steps: [MinMaxScaler, {SVC: {kernel: linear, C: 1}}]
    vary_on: *two_features
    sweep: {C: [0.1, 1, 10, 100, 1000], kernel: [linear, rbf, poly]}
    sample:
      draws: 100
      params: {C: {loguniform: [0.1, 1000]}, kernel: [linear, rbf], gamma: {loguniform: [0.1, 100]}}

metrics: [accuracy]
focus: clouds

report:
  - text:
      title: What came out
      text: |
        **Nearest neighbours wins, as in the publication, but not everywhere.** It is first from four features on, and
        the perceptron with two or three. The publication saw its lead grow with more features. Here the lead is largest
        at six, and the SVM has caught up at ten. Another generator can give another winner.

        **Most defaults are nearly the best.** With two features, sweeping one parameter gains 0.03 or less on average.

        **The SVM's is not.** It comes last with two features, at 0.65, and a larger C or another kernel gains 0.11 on
        average and up to 0.18. The publication found more than 20% in some conditions.
  - table:
      title: Accuracy at the defaults
      rows: model
      summary: [mean, deviation, best, worst]
      where: {data: clouds, dimensions: [2, 10]}
  - projection: {title: The data at three separations, where: {data: separations}}
  - curve: {title: Accuracy by the number of features, x: dimensions, where: {data: clouds}}
  - text: |
      The publication found that most random settings beat the default for the SVM and for nearest neighbours. Here 88% do for
      the SVM, but only 48% for nearest neighbours. These shares depend on the ranges that are drawn from, which are ours, and
      stand on the Methods page.
  - tuning: {title: Other settings with two features, where: {data: clouds, dimensions: 2}}
  - compare: {title: With two features, where: {data: clouds, dimensions: 2}}
  - compare: {title: With ten features, where: {data: clouds, dimensions: 10}}
