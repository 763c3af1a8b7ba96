"""The commands. Each imports what it needs when it runs, so that --help answers at once."""

import gc
import io
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cohortbench.cores import collect_seldom, use_one_thread
from cohortbench.errors import UserError

app = typer.Typer(
    help="Leak-free benchmarks of selectors, classifiers and imbalance handling on clinical cohorts.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # its tracebacks can show patients' values
)

Config = Annotated[Path | None, typer.Argument(help="A config file. Without one, the default benchmark.")]
Model = Annotated[Path, typer.Argument(help="A file written by `cohortbench fit`.")]
Folder = Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")]
Positive = Annotated[list[str] | None, typer.Option(help="The value that is the event. Repeatable.")]
Encoding = Annotated[str | None, typer.Option(help="The text file's encoding, if it is not UTF-8.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet or data set, if the file has several.")]
Separator = Annotated[
    str | None, typer.Option(help="The sign between a text file's cells, if it is unusual.")
]
Decimal = Annotated[str | None, typer.Option(help="The decimal mark, if the file leaves it in doubt.")]


class Updating(StrEnum):
    intercept = "intercept"
    slope = "slope"


@app.command()
def init(
    file: Annotated[Path, typer.Argument(help="A table with one row per patient.")],
    outcome: Annotated[str, typer.Option(help="The column to predict.")],
    positive: Positive = None,
    time: Annotated[str | None, typer.Option(help="The column with the length of follow-up.")] = None,
    horizon: Annotated[
        float | None, typer.Option(help="By when the event counts, in the unit of --time.")
    ] = None,
    time_unit: Annotated[
        str | None, typer.Option(help="The unit of --time, such as days, for reports.")
    ] = None,
    competing: Annotated[
        list[str] | None, typer.Option(help="An outcome that rules the event out, or 'none'. Repeatable.")
    ] = None,
    group: Annotated[str | None, typer.Option(help="The column that identifies a patient.")] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    separator: Separator = None,
    decimal: Decimal = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", help='Any other setting of the dataset, as in "keep: age". Repeatable.'),
    ] = None,
) -> None:
    """Print a config for your own file."""
    from cohortbench.commands.init import starter_for_command

    options: dict[str, object] = {
        "time": time,
        "horizon": horizon,
        "time_unit": time_unit,
        "competing": competing and [each for each in competing if each != "none"],
        "encoding": encoding,
        "sheet": sheet,
        "separator": separator,
        "decimal": decimal,
        "group": group,
    }
    starter = starter_for_command(file, outcome, positive, options, settings or ())
    print(starter.text, end="")
    if not sys.stdout.isatty():  # the config begins with these
        print(*starter.findings, sep="\n", file=sys.stderr)


@app.command()
def check(config: Config = None) -> None:
    """Check a config and its data, without fitting anything."""
    from cohortbench.commands.check import check_only
    from cohortbench.plan.plan import load_plan

    print(*check_only(load_plan(config)), sep="\n")


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    options_metavar="[CONFIG] [scores] [SNAKEMAKE OPTIONS]",
)
def run(context: typer.Context) -> None:
    """Run the workflow, on all cores unless --cores says otherwise.

    Without CONFIG it runs the default benchmark. `scores` stops at scores.csv. Other options go to
    Snakemake, such as --dry-run, --forceall, --quiet, --verbose or --profile profiles/slurm.
    """
    from cohortbench.commands.run import launch

    launch(context.args)


@app.command()
def methods(
    name: Annotated[str | None, typer.Argument(help="Show this method alone.")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the manual's page instead.")] = False,
) -> None:
    """List the selectors, classifiers and resampling, with their options."""
    from cohortbench.commands import methods as pages

    print((pages.markdown() if markdown else pages.listing(name)).rstrip("\n"))


@app.command()
def fit(
    config: Config = None,
    study: Annotated[str | None, typer.Option(help="Needed if the config has several.")] = None,
    dataset: Annotated[str | None, typer.Option(help="Needed if the study has several.")] = None,
    cell: Annotated[
        str | None,
        typer.Option(help="Another model: 'winner', a `file` of scores.csv, or 'none + logistic + rose'."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The model file to write.")] = None,
) -> None:
    """Save the recommended model."""
    use_one_thread()
    from cohortbench.commands.fit import fit_and_save
    from cohortbench.plan.plan import load_plan

    print(*fit_and_save(load_plan(config), study, dataset, cell, output), sep="\n")


@app.command()
def predict(
    model: Model,
    file: Annotated[Path, typer.Argument(help="New patients, with the model's columns.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here, not to the screen.")
    ] = None,
    id_column: Annotated[str | None, typer.Option("--id", help="A column to copy beside each risk.")] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    separator: Separator = None,
    decimal: Decimal = None,
    same_units: Annotated[
        list[str] | None, typer.Option(help="A column whose unusual values you have checked. Repeatable.")
    ] = None,
    reasons: Annotated[
        bool, typer.Option("--reasons", help="Add what raised and lowered each risk.")
    ] = False,
) -> None:
    """Write each new patient's risk, class and any warning, as CSV."""
    use_one_thread()
    from cohortbench.commands.predict import predict_file

    layout = {"encoding": encoding, "sheet": sheet, "separator": separator, "decimal": decimal}
    predict_file(model, file, output, id_column, same_units or (), reasons, **layout)


@app.command()
def explain(model: Model, output: Folder) -> None:
    """Write a model's calculator, points chart and equation."""
    use_one_thread()
    from cohortbench.commands.explain import explain_model

    print(*explain_model(model, output), sep="\n")


@app.command()
def validate(
    model: Model,
    file: Annotated[Path, typer.Argument(help="Other patients, with the model's columns and their outcome.")],
    output: Folder,
    update: Annotated[
        Updating | None,
        typer.Option(help="Also recalibrate it: its average risk, or that and its spread."),
    ] = None,
    outcome: Annotated[str | None, typer.Option(help="The outcome's column, if it has another name.")] = None,
    positive: Positive = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", help="A dataset setting, such as 'time: months'. Repeatable.")
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    separator: Separator = None,
    decimal: Decimal = None,
) -> None:
    """Test a saved model on another hospital's file."""
    use_one_thread()
    from cohortbench.commands.validate import validate_file

    named = {"encoding": encoding, "sheet": sheet, "separator": separator, "decimal": decimal}
    lines = validate_file(
        model,
        file,
        output,
        update.value if update else None,
        settings or (),
        outcome=outcome,
        positive=positive,
        **named,
    )
    print(*lines, sep="\n")


@app.command()
def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")],
    config: Config = None,
    study: Annotated[str | None, typer.Option(help="Needed if the config has several.")] = None,
    unmasked: Annotated[
        bool, typer.Option("--unmasked", help="Show small counts, which may identify patients.")
    ] = False,
) -> None:
    """Write a finished study's manuscript, tables and figures."""
    use_one_thread()
    from cohortbench.commands.export import export_study

    print(*export_study(config, study, output, unmasked), sep="\n")


@app.command()
def prune(
    configs: Annotated[
        list[Path] | None, typer.Argument(help="The configs whose earlier results are to go.")
    ] = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Remove the files. Otherwise only list them.")
    ] = False,
) -> None:
    """List the files in the results folder that no study uses."""
    from cohortbench.commands.prune import prune_results

    print(*prune_results(configs or [], delete), sep="\n")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a column name's accents
    collect_seldom()
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(str(error))
    finally:
        gc.freeze()  # spares the exit a walk through all that the libraries hold
