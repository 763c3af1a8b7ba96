"""Specs of the ways of handling imbalance."""

from cohortbench.specs.declare import Spec, number, whole, word

_BALANCE = number(1.0, "Rows of the rarer outcome per row of the commoner one, afterwards", high=1)
_RATIO = number(10.0, "Cost of a missed event, where a false alarm costs 1", high=1e9)
_CALIBRATED = "With `calibrate` the scores are risks again, so a `ratio` cuts them at 1 / (1 + ratio)."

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
        options={"neighbours": whole(5, "Nearest neighbours to choose from", high=100), "balance": _BALANCE},
        seconds=lambda rows, columns, options: 5e-4 + 4e-8 * rows * columns + 1e-10 * rows * rows,
        growth=lambda rarer_share: 2 * (1 - rarer_share),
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
