title: "Hamidi and Daraei 2018: cost-sensitive diagnosis of myocardial infarction"
citation: >-
  Hamidi H, Daraei A. A novel two-step feature selection based cost sensitive myocardial infarction prediction
  model. Int J Comput Intell Syst 2018;11(1):861-872. doi:10.2991/ijcis.11.1.65.

choices:
  - Relief is ReliefF with ten neighbours.
  - The printed crossover and mutation rates, 0.00271 and 0.6, look transposed, and are used the other way round.
  - The paper names no fitness for its genetic algorithm. Here it is the accuracy of naive Bayes in five folds.
  - At quick effort the genetic algorithm has a population of 20 and 10 generations, not 100 and 100.
  - The paper's one 90/10 split is stratified, and redrawn 100 times (20 at quick effort) after one selection.
  - In the rerun, training events are thinned to 1.4% of the training rows, but to no fewer than the paper's 9.
    Leak-free figures keep every event.
  - SMO is a linear SVM with C = 1 on columns scaled to [0, 1]. MetaCost has ten bags.

methods:
  selector:
    Relief: &relief {relieff: {fraction: 0.7}}
    Relief, then genetic:
      chain:
        steps:
          - *relief
          - genetic:
              population: {quick: 20, full: 100}
              generations: {quick: 10, full: 100}
              crossover: 0.6
              mutation: 0.00271
              classifier: naive_bayes
              metric: accuracy
  classifier:
    SMO: svm_linear
    Logistic regression: logistic
    Majority class: majority
  resampling:
    MetaCost: {metacost: {ratio: [10, 50, 100, 150, 200]}}

parts:
  as_published:
    as_published: {select_on_all_rows: true, thin: {share: 0.014, at_least: 9}}
    validation: {holdout: 0.1, repeats: {quick: 20, full: 100}, nested: false}
    impute: mean
    grids:
      - &smo {selectors: [none, "Relief, then genetic"], classifiers: [SMO], resampling: [none, MetaCost]}
      - &weights {selectors: [Relief, "Relief, then genetic"], classifiers: [Majority class]}
  leak_free:
    validation: {folds: 5, repeats: 2, nested: false}
    impute: mean
    grids:
      - *smo
      - *weights
      - {selectors: [none, "Relief, then genetic"], classifiers: [Logistic regression], resampling: [MetaCost]}

published:
  test_set: [30, 45] # cases, others
  table_3: [9.68, 62.67, 30, 72] # sensitivity and accuracy in %, without selection and then with it
  table_4: # by ratio: the same, each with its total cost
    10: [16.13, 65.33, 260, 33.33, 73.33, 210]
    50: [25.81, 68, 1151, 43.33, 77.33, 863]
    100: [25.81, 68, 2301, 43.33, 77.33, 1713]
    150: [25.81, 68, 3451, 43.33, 77.33, 2563]
    200: [25.81, 68, 4601, 43.33, 77.33, 3413]
  table_2: # Relief weights by rank, as printed
    Troponin I: 1
    ST Elevation I: 0.4579
    Distribution to arms and neck: 0.4565
    ST Elevation avL: 0.4519
    LCX: 0.4296
    Typical Chest Pain: 0.3569
    RCA: 0.3588
    LAD: 0.3455
    ST Elevation III: 0.2933
    ST Elevation II: 0.2909
    ST Elevation avF: 0.2909
    T inversion V3: 0.2723
    T inversion III: 0.2693
    T inversion V2: 0.2669
    T inversion avF: 0.2607
    T inversion V6: 0.2491
    T inversion V5: 0.2427
    T inversion V1: 0.2284
    T inversion II: 0.2246
    ST Elevation V2: 0.2176
    T inversion V4: 0.2144
    ST Elevation V3: 0.2125
    ST Elevation V1: 0.2114
    DM: 0.1796
    Sex: 0.1691
    T inversion I: 0.1664
    EF: 0.1422
    ST Elevation V4: 0.1422
    FH: 0.1387
    T inversion avL: 0.1314
    Lymph: 0.1071
    Dyspnea: 0.0967
    ST Depression V1: 0.0935
    LDL: 0.0858
    TG: 0.0822
    Fatigue and weakness: 0.0803
    Smoker: 0.0757
    Atypical Chest Pain: 0.0749
    Ferritin: 0.0741
    ST Depression V3: 0.0741
    HDL: 0.0773
    LDH: 0.0729
    Poor R Progression V4: 0.0706
    Age: 0.684
    Lung rales: 0.0679
    CRP: 0.0665
    BUN: 0.0642
    Total cholesterol: 0.0642
    HTN: 0.0633
    ST Depression V2: 0.0630
    Exertional Chest Pain: 0.0628
    Poor R Progression V2: 0.0587
    SBP: 0.0585
    ST Depression avR: 0.0574
    ST Depression V4: 0.0547
    Poor R Progression V3: 0.0506
    HLP: 0.0496
    Non-anginal Chest Pain: 0.0458
    ST Depression III: 0.0450
    CPK: 0.0441
    Heartburn: 0.0431
    FBS: 0.0403
    DBP: 0.0395
    ST Depression avF: 0.0337
