title: "Umar et al. 2021: death from hepatitis"
citation: >-
  Umar R, Boukar MM, Adeshina S, Dane S. Machine learning approaches for optimal parameter selection for
  hepatitis disease classification. J Res Med Dent Sci 2021;9(7):526-535.
own_datasets: [hepatitis]

choices:
  - The paper's one 80/20 split is redrawn 500 times (30 at quick effort), without stratifying, as in scikit-learn.
  - Blanks are filled by median and mode, and columns standardised. These steps and selection use training rows.
  - Chi-square discretises numbers, as the text describes. It keeps nine features, as in the paper's Table 2;
    the text says both nine and ten.
  - The features in that table look more like the choice of scikit-learn's chi2, shown as "Chi-square of counts".
    That statistic depends on how a column is coded. Binary ones count as 1 and 2, as in the UCI file.
  - The genetic algorithm has a population of 20. Fitness is the accuracy of logistic regression in three
    folds of the training rows, and its choice serves all three classifiers.
  - The classifiers have scikit-learn's defaults, so the SVM has an RBF kernel and naive Bayes is Gaussian.

methods:
  selector:
    All features: none
    Chi-square: {chi2: {k: 9}}
    Chi-square of counts: {chi2: {k: 9, variant: counts, first_code: 1}}
    Genetic algorithm:
      genetic: {generations: 10, population: 20, classifier: logistic, metric: accuracy, folds: 3}
    PCA: {pca: {k: 2}}
  classifier:
    Logistic regression: logistic
    SVM: svm_rbf
    Naive Bayes: gaussian_nb
    Majority class: majority

parts:
  as_published:
    as_published: {}
    validation: {holdout: 0.2, stratify: false, repeats: {quick: 30, full: 500}, nested: false}
    grids: &grids
      - selectors: [All features, Chi-square, Genetic algorithm, PCA, Chi-square of counts]
        classifiers: [Logistic regression, SVM, Naive Bayes]
      - classifiers: [Majority class]
  leak_free:
    validation: {folds: 5, repeats: {quick: 2, full: 10}, nested: false}
    grids: *grids

published:
  table_2:
    Chi-square: [age, malaise, spiders, ascites, bilirubin, alk_phosphate, sgot, albumin, histology]
    Genetic algorithm: [age, sex, steroid, fatigue, anorexia, alk_phosphate, sgot, albumin, protime]
  accuracy:
    Chi-square: {Logistic regression: 92}
