title: "Khan 2025: heart disease in the Cleveland cohort"
citation: "Khan S. Biomed J Sci Tech Res 2025;60. doi:10.26717/BJSTR.2025.60.009439."
own_datasets: [cleveland]

choices:
  - The paper's one 70/30 split is redrawn without stratifying, 500 times for untuned models, 20 times for tuned
    ones and the ANN, 5 times for Tables 6 and 8, and 10 times for the CNN. Quick effort has 30, 4, 2 and no CNN.
  - In the rerun, backward elimination runs once on all rows, as the paper reports one set of features. It
    tests each nominal feature whole, by Wald's test.
  - Untuned models have scikit-learn's and XGBoost's defaults, so the SVM has an RBF kernel and naive Bayes is
    Gaussian.
  - The paper lists no tuning grids. Those here are small, and are searched by AUC in five inner folds (three
    at quick effort), which also calibrate.
  - The ANN's layer sizes and both networks' training settings are this package's defaults.

methods:
  selector:
    All features: none
    Backward elimination: {backward_p: {test: wald}}
  classifier:
    Logistic regression: logistic
    k-NN: knn
    SVM: svm_rbf
    Naive Bayes: gaussian_nb
    Decision tree: cart
    Random forest: {random_forest: {trees: 100}}
    XGBoost: xgboost
    Logistic regression, tuned:
      logistic:
        <<: &calibrated {calibrate: [none, platt, isotonic], inner_folds: {quick: 3, full: 5}}
        tune: {c: [0.01, 0.1, 1, 10]}
    k-NN, tuned: {knn: {<<: *calibrated, tune: {k: [5, 11, 21, 41]}}}
    SVM, tuned: {svm_rbf: {<<: *calibrated, tune: {c: [0.25, 1, 4], gamma: [scale, 0.01]}}}
    Naive Bayes, tuned: {gaussian_nb: *calibrated}
    Decision tree, tuned: {cart: {<<: *calibrated, tune: {depth: [3, 5], min_leaf: [5, 15]}}}
    Random forest, tuned:
      random_forest: {<<: *calibrated, trees: 100, tune: {min_leaf: {quick: [1, 15], full: [1, 5, 15]}}}
    XGBoost, tuned:
      xgboost: {<<: *calibrated, tune: {quick: {depth: [2], rate: [0.05, 0.3]}, full: {depth: [2, 4], rate: [0.05, 0.3]}}}
    ANN: ann
    CNN: {cnn: {layers: [2, 3, 4, 5]}}

parts:
  splits:
    as_published: &eliminated_once {select_on_all_rows: true}
    validation: {holdout: 0.3, stratify: false, repeats: {quick: 30, full: 500}, nested: false}
    impute: mode
    grids:
      - &untuned
        selectors: &both [All features, Backward elimination]
        classifiers: [Logistic regression, k-NN, SVM, Naive Bayes, Decision tree, Random forest, XGBoost]
  tuned_splits:
    as_published: *eliminated_once
    validation: {holdout: 0.3, stratify: false, repeats: {quick: 4, full: 20}, nested: false}
    impute: mode
    grids:
      - &tuned
        selectors: *both
        classifiers:
          - Logistic regression, tuned
          - k-NN, tuned
          - SVM, tuned
          - Naive Bayes, tuned
          - Decision tree, tuned
          - Random forest, tuned
          - XGBoost, tuned
      - &ann {selectors: *both, classifiers: [ANN]}
  training_folds: # `nested` gives the ten folds of each training part; no winner is chosen from them
    as_published: *eliminated_once
    validation: {holdout: 0.3, stratify: false, repeats: {quick: 2, full: 5}, folds: 10, nested: true}
    impute: mode
    grids: [*untuned, *tuned]
  leak_free:
    validation: {folds: 5, repeats: {quick: 2, full: 5}, nested: false}
    impute: mode
    grids: [*untuned, *tuned, *ann]
  cnn_splits:
    quick: null
    full:
      as_published: {}
      validation: {holdout: 0.3, stratify: false, repeats: 10, nested: false}
      impute: mode
      grids: &cnn [{classifiers: [CNN]}]
  cnn_leak_free:
    quick: null
    full: {validation: {folds: 5, repeats: 1, nested: false}, impute: mode, grids: *cnn}
  test_set:
    test_set: true
    validation: {nested: false}
    impute: mode
    grids: [*tuned]

published:
  table_2:
    age: {Patients: 303, Mean: 54.36, SD: 9.0, Minimum: 29.0, Median: 56.24, Maximum: 77.0}
    trestbps: {Mean: 131.62, Minimum: 94.5}
    chol: {Mean: 246.26}
    thalach: {Mean: 149.64, SD: 23.0, Minimum: 71.0, Maximum: 202.0}
    ca: {Mean: 0.72, SD: 2.0, Minimum: 0.0, Maximum: 4.0}
  chi_squared: {value: 23.35, df: 4}
  features: [sex, cp, trestbps, thalach, oldpeak, slope, ca]
  unnamed_metric: {SVM: 88, Naive Bayes: 88, XGBoost: 87}
  ann: {accuracy: 72}
  cnn: {3: {accuracy: 91, precision: 96}}
