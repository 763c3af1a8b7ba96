# Words for the codes of the catalogue's cohorts, from their creators' descriptions. Only reports use them.

cleveland: &heart
  event: heart disease
  no_event: no heart disease
  columns:
    age: Age
    sex: Sex
    cp: Chest pain
    trestbps: Resting blood pressure
    chol: Cholesterol
    fbs: High fasting blood sugar
    restecg: Resting ECG
    thalach: Peak heart rate
    exang: Angina on exercise
    oldpeak: ST depression on exercise
    slope: ST slope on exercise
    ca: Vessels seen on fluoroscopy
    thal: Thallium scan
  levels:
    sex: {"0": female, "1": male}
    cp: {"1": typical angina, "2": atypical angina, "3": non-anginal, "4": asymptomatic}
    fbs: &zero_one {"0": "no", "1": "yes"}
    restecg: {"0": normal, "1": ST-T abnormality, "2": left ventricular hypertrophy}
    exang: *zero_one
    slope: {"1": upsloping, "2": flat, "3": downsloping}
    thal: {"3": normal, "6": fixed defect, "7": reversible defect}
hungarian: *heart
switzerland: *heart
va: *heart
heart: *heart
statlog: *heart

# The signs keep their codes. Their description says that 2 is yes, by which most patients would have ascites
# and varices, and those without them would die.
hepatitis:
  event: death
  no_event: survival
  columns: {alk_phosphate: Alkaline phosphatase, sgot: AST, protime: Prothrombin time}
  levels:
    sex: {"1": male, "2": female}

thoracic:
  event: death within a year of surgery
  no_event: survival
  columns:
    DGN: Diagnosis
    PRE4: Forced vital capacity
    PRE5: FEV1
    PRE6: Zubrod performance status
    PRE7: Pain
    PRE8: Haemoptysis
    PRE9: Dyspnoea
    PRE10: Cough
    PRE11: Weakness
    PRE14: Tumour size
    PRE17: Type 2 diabetes
    PRE19: Infarction in the last 6 months
    PRE25: Peripheral arterial disease
    PRE30: Smoking
    PRE32: Asthma

z_alizadeh_sani: {event: coronary disease, no_event: no coronary disease}
mi_complications: {event: death, no_event: survival}

gusto:
  event: death within 30 days
  no_event: survival
  levels:
    htn: &one_two {"1": "no", "2": "yes"}
    pan: *one_two
    fam: *one_two
    prevcvd: *one_two
    prevcabg: *one_two
