# cohortbench: datasets x selectors x classifiers x resampling, one JSON score per cell.
#
# Each job's output is a receipt named after all that the job depends on (src/cohortbench/store/receipts.py).
# Inputs are therefore `ancient`: they put jobs in order, and their age decides nothing.
# Jobs run in Snakemake's own interpreter, whose library versions are in the cells' keys, so no rule has an
# environment. A study's files are `update`d, since Snakemake would otherwise delete them before their job.

from cohortbench.workflow.launcher import LAUNCHER
from cohortbench.workflow.rules import Rules

asked = Rules(workflow)
receipts = asked.run


onstart:
    asked.begin()


onsuccess:
    asked.end()


rule all:
    input:
        asked.receipt(receipts.endings["all"]),
        asked.receipts(receipts.reports.values()),
        asked.receipts(receipts.every_model),
        asked.receipts(receipts.scores.values()),
        asked.receipts(receipts.batches.values()),
        asked.receipt(receipts.check),
    localrule: True


rule scores:
    input:
        asked.receipt(receipts.endings["scores"]),
        asked.receipts(receipts.scores.values()),
        asked.receipts(receipts.grid_batches),
        asked.receipt(receipts.check),
    localrule: True


rule download:
    output:
        receipt=asked.receipt("download-{cohort}"),
    log:
        asked.log("download-{cohort}"),
    localrule: True
    run:
        LAUNCHER.run("download", output.receipt, threads, log[0])


rule check:
    input:
        ancient(asked.receipts(receipts.downloads.values())),
    output:
        receipt=asked.receipt(receipts.check),
    log:
        asked.log(receipts.check),
    localrule: True
    run:
        LAUNCHER.run("check", output.receipt, threads, log[0])


rule cells:
    input:
        ancient(asked.receipt(receipts.check)),
    output:
        receipt=asked.receipt("cells-{batch}-{generation}"),
    log:
        asked.log("cells-{batch}-{generation}"),
    threads: asked.threads
    resources:
        mem_mb=asked.memory,
        runtime=asked.minutes,
    run:
        LAUNCHER.run("cells", output.receipt, threads, log[0])


rule model:
    input:
        ancient(asked.receipts([receipts.check, *receipts.batches.values()])),
    output:
        receipt=asked.receipt("model.{place}-{key}-{generation}"),
    log:
        asked.log("model.{place}-{key}-{generation}"),
    resources:
        mem_mb=asked.model_memory,
        runtime=asked.model_minutes,
    run:
        LAUNCHER.run("model", output.receipt, threads, log[0])


for number, study in enumerate(receipts.scores, 1):

    rule:
        name:
            f"scores_{number}"
        input:
            ancient(asked.receipts(receipts.grid_batches)),
        output:
            receipt=asked.receipt(receipts.scores[study]),
            table=update(asked.study_file(study, "scores.csv")),
        log:
            asked.log(receipts.scores[study]),
        localrule: True
        run:
            LAUNCHER.run("scores", output.receipt, threads, log[0])

    rule:
        name:
            f"report_{number}"
        input:
            ancient(asked.receipts([receipts.check, receipts.scores[study], *receipts.batches.values()])),
            ancient(asked.receipts(receipts.models[study].values())),
        output:
            receipt=asked.receipt(receipts.reports[study]),
            summary=update(asked.study_file(study, "summary.json")),
            page=report(
                update(asked.study_file(study, "report.html")), category="Studies", labels={"study": study}
            ),
        log:
            asked.log(receipts.reports[study]),
        localrule: True
        run:
            LAUNCHER.run("report", output.receipt, threads, log[0])


for goal, tables in {"scores": [], "all": receipts.reports.values()}.items():

    rule:
        name:
            f"finish_{goal}"
        input:
            ancient(asked.receipts([*receipts.scores.values(), *tables])),
        output:
            receipt=asked.receipt(receipts.endings[goal]),
        log:
            asked.log(receipts.endings[goal]),
        localrule: True
        run:
            LAUNCHER.run("finish", output.receipt, threads, log[0])
