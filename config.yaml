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
      - adasyn
      - smote_enn
      - oversample
      - undersample
      - class_weight
      - metacost: {ratio: [10, 50, 100, 150, 200]}
      - threshold: {ratio: [10, 50, 100, 150, 200]}
    validation: {folds: 5, repeats: 2, seed: 0, nested: true}

  # The five papers at quick effort. Three run on stand-ins for their patients; papers.yaml runs all in full.
  desuky2016: {design: desuky2016, datasets: [hepatitis], effort: quick}
  umar2021: {design: umar2021, datasets: [hepatitis], effort: quick}
  khan2025:
    design: khan2025
    datasets: [cleveland]
    validation: {external: [hungarian, switzerland, va]}
    effort: quick
  hamidi2018: {design: hamidi2018, datasets: [heart], effort: quick}
  aziida2019: {design: aziida2019, datasets: [hepatitis], effort: quick}
