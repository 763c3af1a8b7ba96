title: "Desuky and El Bakrawy 2016: death within a year of thoracic surgery"
citation: >-
  Desuky AS, El Bakrawy LM. Improved prediction of post-operative life expectancy after thoracic surgery.
  Adv Syst Sci Appl 2016;16(2):70-80.
own_datasets: [thoracic]

choices:
  - Every classifier and ranker has WEKA's default options, and handles blanks as it does in WEKA.
  - The rankers keep 13 of 16 attributes, and the same share of any other cohort's.
  - The paper's ten folds are rerun with ten seeds (three at quick effort). They are not WEKA's own folds.
  - The SVM of Table 5 has the PUK kernel, which the paper does not name, and is scored on its training rows.
  - The boosted SVM is ten rounds of AdaBoost.M1 over a linear SVM, with both outcomes weighing the same.

methods:
  selector:
    IG: {info_gain: {fraction: 0.8125}}
    SU: {symmetrical_uncertainty: {fraction: 0.8125}}
    RF: {relieff: {fraction: 0.8125}}
  classifier:
    Naive Bayes: naive_bayes
    Simple logistic: simple_logistic
    Multilayer perceptron: mlp
    J48: c45
    Naive Bayes, boosted: {adaboost: {classifier: naive_bayes}}
    Simple logistic, boosted: {adaboost: {classifier: simple_logistic}}
    Multilayer perceptron, boosted: {adaboost: {classifier: mlp}}
    J48, boosted: {adaboost: {classifier: c45}}
    Majority class: majority
    SVM: svm_puk
    Boosted SVM: {adaboost: {classifier: svm_linear}}
  resampling:
    Class weights: class_weight

parts:
  as_published:
    as_published: {select_on_all_rows: true}
    validation: &ten_folds {folds: 10, repeats: {quick: 3, full: 10}, nested: false}
    impute: none
    grids:
      - &ranked
        selectors: [none, SU, RF, IG]
        classifiers: [Naive Bayes, Simple logistic, Multilayer perceptron, J48]
      - &boosted
        classifiers:
          - Naive Bayes, boosted
          - Simple logistic, boosted
          - Multilayer perceptron, boosted
          - J48, boosted
          - Majority class
  training_rows:
    as_published: {select_on_all_rows: true, score_on_training_rows: true}
    validation: {nested: false}
    impute: none
    grids:
      - &svm {selectors: [IG, SU, RF], classifiers: [SVM]}
      - &boosted_svm {classifiers: [Boosted SVM], resampling: [Class weights]}
  leak_free:
    validation: *ten_folds
    impute: none
    grids: [*ranked, *boosted, *svm, *boosted_svm]

published:
  tables_3_and_4: # accuracy %, F1, AUC
    Naive Bayes:
      Original: [77.74, 0.13, 0.68]
      Boosted: [78.32, 0.12, 0.60]
      SU: [82.12, 0.06, 0.66]
      RF: [77.74, 0.06, 0.66]
      IG: [82.13, 0.07, 0.67]
    Simple logistic:
      Original: [84.55, 0.00, 0.53]
      Boosted: [84.53, 0.00, 0.61]
      SU: [84.68, 0.00, 0.50]
      RF: [84.68, 0.00, 0.50]
      IG: [84.68, 0.00, 0.50]
    Multilayer perceptron:
      Original: [80.91, 0.22, 0.60]
      Boosted: [80.70, 0.18, 0.56]
      SU: [81.27, 0.24, 0.55]
      RF: [81.28, 0.20, 0.58]
      IG: [81.28, 0.24, 0.55]
    J48:
      Original: [84.64, 0.00, 0.50]
      Boosted: [79.34, 0.18, 0.61]
      SU: [84.46, 0.00, 0.50]
      RF: [84.47, 0.02, 0.50]
      IG: [84.47, 0.00, 0.51]
  table_5: # TPR, TNR and G-mean, in %
    Boosted SVM: [60.00, 72.00, 65.73]
    SVM (IG): [44.30, 99.80, 66.49]
    SVM (SU): [44.30, 99.80, 66.49]
    SVM (RF): [51.40, 99.80, 71.62]
