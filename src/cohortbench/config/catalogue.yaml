# The public cohorts. `settings` takes the keys of an entry under `datasets`; docs/cohorts.md gives the reasons.

cleveland: &heart_site
  title: Cleveland heart disease
  credit: >-
    Janosi, Steinbrunn, Pfisterer and Detrano (1989), Heart Disease, UCI Machine Learning Repository,
    doi:10.24432/C52P4X, CC BY 4.0
  rows: 303
  columns: 13
  files: [cleveland.csv]
  settings:
    outcome: num
    positive: [1, 2, 3, 4]
    nominal: [cp, restecg, slope, thal]
    missing: {chol: 0, trestbps: 0}

hungarian:
  <<: *heart_site
  title: Hungarian heart disease
  rows: 294
  files: [hungarian.csv]

switzerland:
  <<: *heart_site
  title: Swiss heart disease
  rows: 123
  files: [switzerland.csv]

va:
  <<: *heart_site
  title: VA Long Beach heart disease
  rows: 200
  files: [va.csv]

heart:
  <<: *heart_site
  title: Heart disease, four sites pooled
  rows: 920
  files: [cleveland.csv, hungarian.csv, switzerland.csv, va.csv]
  dropped:
    names the hospital: [site]

statlog:
  title: Statlog heart disease
  credit: StatLog project, Statlog (Heart), UCI Machine Learning Repository, doi:10.24432/C57303, CC BY 4.0
  rows: 270
  columns: 13
  files: [statlog.csv]
  settings:
    outcome: num
    positive: 2
    nominal: [cp, restecg, slope, thal]

hepatitis:
  title: Hepatitis
  credit: >-
    G. Gong, via B. Cestnik (1988), Hepatitis, UCI Machine Learning Repository, doi:10.24432/C5Q59J, CC BY 4.0
  rows: 155
  columns: 19
  files: [hepatitis.csv]
  settings:
    outcome: class
    positive: 1
    scores:
      ALBI:
        score: albi
        items: {bilirubin: bilirubin * 17.1, albumin: albumin * 10}

thoracic:
  title: Thoracic Surgery
  credit: >-
    Lubicz, Pawelczyk, Rzechonek and Kolodziej (2014), Thoracic Surgery Data, UCI Machine Learning Repository,
    doi:10.24432/C5Z60N, CC BY 4.0
  rows: 470
  columns: 16
  download:
    url: https://archive.ics.uci.edu/static/public/277/thoracic+surgery+data.zip
    file: ThoraricSurgery.arff
    folder: thoracic_surgery
    sha256: a92b446b681138619ac3e210d5641744fe77b039c2b7219456a21533e36f3015
  settings:
    outcome: Risk1Yr
    positive: T
    # Graded, but unordered in the file's own header and so in the published analyses.
    nominal: [PRE6, PRE14]

z_alizadeh_sani:
  title: Z-Alizadeh Sani coronary disease
  credit: >-
    Alizadehsani, Roshanzamir and Sani, Z-Alizadeh Sani, UCI Machine Learning Repository, doi:10.24432/C5Q31T,
    CC BY 4.0
  rows: 303
  columns: 54
  download:
    url: https://archive.ics.uci.edu/static/public/412/z+alizadeh+sani.zip
    file: Z-Alizadeh sani dataset.xlsx
    folder: z_alizadeh_sani
    sha256: e0c8004f6533317c1f1d119ff61542f0fa8fd24e5885df6d8c237d50318a7542
    also: [90fefd4ecdb6263b3f2a260bb2b5d3b9fa92ba35d626dd56ad8c6db5fbbad163]
    values: "316b29816e4dfdc2e178"
  settings:
    outcome: Cath
    positive: Cad
    ordinal:
      VHD: ["N", mild, Moderate, Severe]
      Function Class: [0, 1, 2, 3]
      Region RWMA: [0, 1, 2, 3, 4]

mi_complications:
  title: Myocardial infarction complications
  credit: >-
    Golovenkin et al. (2020), Myocardial infarction complications, UCI Machine Learning Repository,
    doi:10.24432/C53P5M, CC BY 4.0
  rows: 1700
  columns: 102
  download:
    url: https://archive.ics.uci.edu/static/public/579/myocardial+infarction+complications.zip
    file: MI.data
    folder: mi_complications
    sha256: "16908032b290537480e994bbaafa1d6d759921789bd71df66723397bf41f5182"
    values: "23b102a22244c9c46789"
  header: >-
    ID AGE SEX INF_ANAM STENOK_AN FK_STENOK IBS_POST IBS_NASL GB SIM_GIPERT DLIT_AG ZSN_A nr_11 nr_01 nr_02
    nr_03 nr_04 nr_07 nr_08 np_01 np_04 np_05 np_07 np_08 np_09 np_10 endocr_01 endocr_02 endocr_03
    zab_leg_01 zab_leg_02 zab_leg_03 zab_leg_04 zab_leg_06 S_AD_KBRIG D_AD_KBRIG S_AD_ORIT D_AD_ORIT
    O_L_POST K_SH_POST MP_TP_POST SVT_POST GT_POST FIB_G_POST ant_im lat_im inf_im post_im IM_PG_P
    ritm_ecg_p_01 ritm_ecg_p_02 ritm_ecg_p_04 ritm_ecg_p_06 ritm_ecg_p_07 ritm_ecg_p_08 n_r_ecg_p_01
    n_r_ecg_p_02 n_r_ecg_p_03 n_r_ecg_p_04 n_r_ecg_p_05 n_r_ecg_p_06 n_r_ecg_p_08 n_r_ecg_p_09 n_r_ecg_p_10
    n_p_ecg_p_01 n_p_ecg_p_03 n_p_ecg_p_04 n_p_ecg_p_05 n_p_ecg_p_06 n_p_ecg_p_07 n_p_ecg_p_08 n_p_ecg_p_09
    n_p_ecg_p_10 n_p_ecg_p_11 n_p_ecg_p_12 fibr_ter_01 fibr_ter_02 fibr_ter_03 fibr_ter_05 fibr_ter_06
    fibr_ter_07 fibr_ter_08 GIPO_K K_BLOOD GIPER_NA NA_BLOOD ALT_BLOOD AST_BLOOD KFK_BLOOD L_BLOOD ROE
    TIME_B_S R_AB_1_n R_AB_2_n R_AB_3_n NA_KB NOT_NA_KB LID_KB NITR_S NA_R_1_n NA_R_2_n NA_R_3_n NOT_NA_1_n
    NOT_NA_2_n NOT_NA_3_n LID_S_n B_BLOK_S_n ANT_CA_S_n GEPAR_S_n ASP_S_n TIKL_S_n TRENT_S_n FIBR_PREDS
    PREDS_TAH JELUD_TAH FIBR_JELUD A_V_BLOK OTEK_LANC RAZRIV DRESSLER ZSN REC_IM P_IM_STEN LET_IS
  dropped:
    an identifier: [ID]
    another outcome:
      [FIBR_PREDS, PREDS_TAH, JELUD_TAH, FIBR_JELUD, A_V_BLOK, OTEK_LANC, RAZRIV, DRESSLER, ZSN, REC_IM, P_IM_STEN]
    recorded on days 1 to 3, after admission:
      [R_AB_1_n, R_AB_2_n, R_AB_3_n, NA_R_1_n, NA_R_2_n, NA_R_3_n, NOT_NA_1_n, NOT_NA_2_n, NOT_NA_3_n]
  settings:
    outcome: LET_IS
    positive: [1, 2, 3, 4, 5, 6, 7]
    nominal: [ZSN_A]
    ordinal: [INF_ANAM, STENOK_AN, FK_STENOK, IBS_POST, GB, DLIT_AG, ant_im, lat_im, inf_im, post_im, TIME_B_S]
    scores:
      TIMI:
        score: timi_stemi
        blanks: zero
        items:
          age: AGE
          history: endocr_01 == 1 or GB > 0 or STENOK_AN > 0
          systolic: S_AD_ORIT
          heart_rate: ritm_ecg_p_07 == 1
          killip: O_L_POST == 1 or K_SH_POST == 1
          anterior: ant_im > 0 or n_p_ecg_p_10 == 1
          hours: TIME_B_S >= 3
        note: >-
          Proxies: sinus rhythm above 90 for heart rate, pulmonary oedema or shock for Killip class, time to
          hospital for time to treatment, and anterior infarction for anterior ST elevation.

gusto:
  title: GUSTO-I
  credit: >-
    GUSTO Investigators, NEJM 1993;329:673; Lee et al., Circulation 1995;91:1659; from hbiostat.org/data
  rows: 40830
  columns: 22
  distinct: {regl: 16, grpl: 48, grps: 121}
  download:
    url: https://hbiostat.org/data/repo/gusto.rda
    file: gusto.rda
    folder: gusto
    sha256: e12bc58730894fa26f31b5b4ea963a878e855d7f2d53e47991cf8bb80b84d8e1
  dropped:
    known only after treatment: [ttr]
    repeats tx: [tpa]
    a site code: [regl, grpl, grps]
    its imputed values are reported to mark deaths: [height]
  settings:
    outcome: day30
    positive: 1
    ordinal:
      Killip: [I, II, III, IV]
    scores:
      TIMI:
        score: timi_stemi
        items:
          age: age
          history: dia == 1 or htn == 2 or pan == 2
          systolic: sysbp
          heart_rate: pulse
          killip: Killip
          weight: weight
          anterior: ant
        note: Left bundle branch block is not recorded.
