"""Specs of the ways of handling imbalance."""

from cohortbench.specs.declare import Spec, number, whole, word

_BALANCE = number(1.0, "Rows of the rarer outcome per row of the commoner one, afterwards", high=1)
_RATIO = number(10.0, "Cost of a missed event, where a false alarm costs 1", high=1e9)
_CALIBRATED = "With `calibrate` the scores are risks again, so a `ratio` cuts them at 1 / (1 + ratio)."
_NEIGHBOURS = whole(5, "Nearest neighbours to choose from", high=100)
_IMBLEARN = ("sklearn", "imblearn")
_DISTANCES = (
    "Distances are measured on standardised numbers and indicators. A patient who weighs more for censoring "
    "counts once as a neighbour; their row, and any made nearest to it, is then repeated."
)
_REAL_LEVELS = (
    f"{_DISTANCES} A nominal or ordinal column of a new row gets the nearest real level. With few events it "
    "uses fewer neighbours, and says so."
)

SPECS = (
    Spec(
        "none",
        "resampling.no_resampling:NoResampling",
        "Leaves the training rows alone.",
        abilities=("missing", "leaves_rows"),
        outcomes=("binary", "follow-up"),
    ),
    Spec(
        "rose",
        "resampling.rose:Rose",
        "Replaces the training rows with a balanced, smoothed bootstrap sample: normal noise is added to "
        "numeric columns, and nominal ones are copied.",
        source="Menardi and Torelli 2014; R's ROSE",
        differences="Ordinal columns are copied too. Each outcome gets at least one row.",
        options={
            "share": number(0.5, "Chance that a new row has the rarer outcome (R's `p`)", high=1),
            "rows": whole(None, "Rows to draw; by default as many as there were", low=2, high=1_000_000),
            "smoothing": number(1.0, "Multiplies the SD of the noise (R's `hmult`)", low=0),
        },
    ),
    Spec(
        "smote",
        "resampling.smote:Smote",
        "Adds rows of the rarer outcome, each between a patient and one of that patient's nearest "
        "neighbours. A nominal column takes the neighbours' commonest level.",
        source="Chawla et al. 2002 (SMOTE, SMOTE-NC and SMOTE-N); imbalanced-learn",
        differences="Distances are measured on standardised columns, so units do not matter. An ordinal "
        "column takes the value of the nearer of the two patients. The nearest neighbour settles a tie "
        "between levels. With few events it uses fewer neighbours, and says so.",
        options={"neighbours": _NEIGHBOURS, "balance": _BALANCE},
        seconds=lambda rows, columns, options: 5e-4 + 4e-8 * rows * columns + 1e-10 * rows * rows,
        growth=lambda rarer_share: 2 * (1 - rarer_share),
    ),
    Spec(
        "adasyn",
        "resampling.imbalanced_learn:Adasyn",
        "Like SMOTE, with more new rows around patients whose neighbours have the other outcome.",
        source="He et al. 2008; runs imbalanced-learn's `ADASYN`",
        differences=f"{_REAL_LEVELS} Where it finds no row to add, it says so and goes on.",
        options={"neighbours": _NEIGHBOURS, "balance": _BALANCE},
        imports=_IMBLEARN,
        growth=lambda rarer_share: 2 * (1 - rarer_share),
    ),
    Spec(
        "borderline_smote",
        "resampling.imbalanced_learn:BorderlineSmote",
        "SMOTE around patients on the border: at least half of their neighbours, but not all, have the "
        "other outcome.",
        source="Han, Wang and Mao 2005; runs imbalanced-learn's `BorderlineSMOTE`",
        differences=_REAL_LEVELS,
        options={
            "neighbours": _NEIGHBOURS,
            "border": whole(10, "Neighbours that decide who is on the border (`m_neighbors`)", high=100),
            "balance": _BALANCE,
        },
        imports=_IMBLEARN,
        growth=lambda rarer_share: 2 * (1 - rarer_share),
    ),
    Spec(
        "smote_enn",
        "resampling.imbalanced_learn:SmoteEnn",
        "SMOTE, and then leaves out every row that has the other outcome among its three nearest neighbours.",
        source="Batista, Prati and Monard 2004; runs imbalanced-learn's `SMOTEENN`",
        differences=f"{_REAL_LEVELS} If no row of an outcome would be left, it says so and changes nothing.",
        options={"neighbours": _NEIGHBOURS, "balance": _BALANCE},
        imports=_IMBLEARN,
        growth=lambda rarer_share: 2 * (1 - rarer_share),
    ),
    Spec(
        "tomek",
        "resampling.imbalanced_learn:Tomek",
        "Where two patients with different outcomes are each other's nearest neighbour, leaves out the one "
        "with the commoner outcome.",
        source="Tomek 1976; runs imbalanced-learn's `TomekLinks`",
        differences=_DISTANCES,
        imports=_IMBLEARN,
    ),
    Spec(
        "oversample",
        "resampling.oversample:Oversample",
        "Adds copies of random rows of the rarer outcome.",
        source="imbalanced-learn's `RandomOverSampler`",
        options={"balance": _BALANCE},
        abilities=("missing",),
        growth=lambda rarer_share: 2 * (1 - rarer_share),
    ),
    Spec(
        "undersample",
        "resampling.undersample:Undersample",
        "Leaves out random rows of the commoner outcome.",
        source="imbalanced-learn's `RandomUnderSampler`",
        differences="The rows keep their order.",
        options={"balance": _BALANCE},
        abilities=("missing",),
        growth=lambda rarer_share: 2 * rarer_share,
    ),
    Spec(
        "class_weight",
        "resampling.class_weight:ClassWeight",
        "Weights the rows by outcome. A classifier that takes no weights is skipped.",
        source="scikit-learn's `class_weight`",
        differences=_CALIBRATED,
        options={
            "ratio": number(
                None,
                "Weight of an event, where others weigh 1; by default the outcomes weigh the same",
                high=1e9,
            )
        },
        abilities=("missing", "weights"),
    ),
    Spec(
        "metacost",
        "resampling.metacost:MetaCost",
        "Bags the classifier, gives each training row the label of least expected cost, and fits the "
        "classifier to those labels.",
        source="Domingos 1999; WEKA's MetaCost",
        differences="With 10 hard votes, every ratio above 9 gives the same labels; that is so in WEKA too. "
        + _CALIBRATED,
        options={
            "ratio": _RATIO,
            "bags": whole(10, "Bootstrap samples that estimate each row's risk", high=10_000),
            "votes": word(
                "auto",
                "`auto` averages the bags' probabilities, or counts votes if the classifier gives margins; "
                "`hard` always counts votes",
                ("auto", "hard"),
            ),
        },
        abilities=("missing", "relabels"),
    ),
    Spec(
        "threshold",
        "resampling.threshold:Threshold",
        "Leaves the model alone, and predicts the event where its risk is above 1 / (1 + ratio). A "
        "classifier that gives margins needs `calibrate`.",
        source="Elkan 2001",
        options={"ratio": _RATIO},
        abilities=("missing", "leaves_rows"),
        outcomes=("binary", "follow-up"),
    ),
)
