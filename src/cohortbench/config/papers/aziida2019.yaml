title: "Aziida 2019: mortality after acute coronary syndrome"
citation: >-
  Aziida N. Survival versus non-survival prediction after acute coronary syndrome in Malaysian population using
  machine learning technique. MSc dissertation, University of Malaya, 2019.

choices:
  - The available text stops before the methods, so the design follows the abstract, the scope and the lists of
    tables and figures. All the settings below are choices.
  - The rerun is a stratified 70/30 split, redrawn five times (three at quick effort), with every step
    learning from the training part. ROSE is applied after selection.
  - The SVM of Table 4.3 has an RBF kernel. It and LVQ rank a feature by the AUC lost when it is shuffled.
  - Forests have R's 500 trees (50 at quick effort). Each classifier has one option tuned by AUC in three inner
    folds, over two or three values; at quick effort, forests are not tuned. Logistic regression is unpenalised.
  - Backward selection drops the tail of a ranking, at ten geometric sizes, and keeps the size with the best AUC
    of the cell's own classifier, without ROSE. Forests are scored out of bag, the others in three inner folds.
  - RFE, Boruta, the dendrogram and the genetic algorithm give a subset, which a forest ranks for backward
    selection.
  - RFE and Boruta use forests of 100 trees (50 at quick effort). Boruta has 50 runs (25), and keeps an
    undecided feature whose median importance beats the best shadow's.
  - The dendrogram is cut into half as many clusters as there are features, and each keeps one.
  - The genetic algorithm has a population of 50 and 40 generations (20 and 10), judged by naive Bayes's AUC.
  - The chosen model has the highest leak-free AUC in the development rows.
  - The self-organising map is a square of at most 10 by 10 nodes, with 6 or more patients per node on average
    (15 for your own data).

methods:
  classifier:
    RF:
      random_forest:
        quick: {trees: 50}
        full: {trees: 500, tune: {min_leaf: [1, 15]}, inner_folds: 3}
    SVM: {svm_rbf: {tune: {c: [0.25, 1]}, inner_folds: 3}}
    SVM, linear: {svm_linear: {tune: {c: [0.25, 1]}, inner_folds: 3}}
    SVM, polynomial: {svm_poly: {scale: standard, gamma: scale, tune: {c: [0.25, 1]}, inner_folds: 3}}
    LR: &logistic {logistic: {c: 1.0e+8}}
    EN: {elastic_net: {tune: {penalty: [0.1, 0.03, 0.01]}, inner_folds: 3}}
    DT: {cart: {min_leaf: 7, tune: {depth: [3, 5, 8]}, inner_folds: 3}}
  selector:
    all features: none
    RF, SBS: &along_forest
      backward:
        <<: &search {classifier: same, folds: 3}
        ranking: {importance: {classifier: {random_forest: {trees: {quick: 50, full: 500}}}}}
    SVM, SBS: {backward: {<<: *search, ranking: {importance: {classifier: svm_rbf}}}}
    LR, SBS: {backward: {<<: *search, ranking: {importance: {classifier: *logistic}}}}
    EN, SBS: {backward: {<<: *search, ranking: {importance: {classifier: elastic_net}}}}
    DT, SBS: {backward: {<<: *search, ranking: {importance: {classifier: {cart: {min_leaf: 7}}}}}}
    LVQ, SBS: {backward: {<<: *search, ranking: lvq}}
    RFE: &rfe {rfe: {classifier: {random_forest: {trees: &trees {quick: 50, full: 100}}}}}
    Boruta: &boruta {boruta: {trees: *trees, runs: {quick: 25, full: 50}, tentative: median}}
    CD: cluster
    GA: &genetic {genetic: {population: {quick: 20, full: 50}, generations: {quick: 10, full: 40}}}
    RFE, SBS: {chain: {steps: [*rfe, *along_forest]}}
    Boruta, SBS: {chain: {steps: [*boruta, *along_forest]}}
    CD, SBS: {chain: {steps: [cluster, *along_forest]}}
    GA, SBS: {chain: {steps: [*genetic, *along_forest]}}
  resampling:
    ROSE: rose

parts:
  as_published:
    as_published: {}
    validation: {holdout: 0.3, repeats: {quick: 3, full: 5}, nested: false}
    grids: &grids
      - &ranked
        selectors: [all features, "RF, SBS", "SVM, SBS", "LR, SBS", "EN, SBS", "DT, SBS"]
        classifiers: [RF, SVM, LR, EN, DT]
        resampling: [ROSE]
      - &others
        selectors: ["LVQ, SBS", RFE, "RFE, SBS", Boruta, "Boruta, SBS", CD, "CD, SBS", GA, "GA, SBS"]
        classifiers: [RF, SVM]
        resampling: [ROSE]
      - {classifiers: ["SVM, linear", "SVM, polynomial"], resampling: [ROSE]}
  leak_free:
    validation: {folds: 5, repeats: 2, nested: false}
    grids: *grids
  test_set: # any pair may turn out to be the chosen one; only that one is shown
    test_set: true
    validation: {nested: false}
    grids: [*ranked, *others]

published:
  auc_range: [0.62, 0.795]
  best:
    model: RF on 5 features
    auc: 0.795
    features: [age, triglycerides, creatinine, troponin, total cholesterol]
  against_timi: [0.75, 0.60]
