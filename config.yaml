# The default benchmark. It runs offline, on the bundled cohorts. docs/config.md lists every setting.
results: results

studies:
  comparison:
    datasets: [cleveland, hepatitis]
    selectors: [none, {chi2: {k: 8}}, {pca: {k: 5}}]
    classifiers: [majority, logistic, gaussian_nb, knn, svm_linear, svm_rbf, cart, random_forest, xgboost]
    resampling:
      - none
      - rose
      - smote
      - oversample
      - undersample
      - class_weight
      - metacost: {ratio: [10, 50, 100, 150, 200]}
      - threshold: {ratio: [10, 50, 100, 150, 200]}
    validation: {folds: 5, repeats: 2, seed: 0, nested: true}
