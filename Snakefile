# cohortbench: datasets x selectors x classifiers x resampling, one JSON score per cell.
#
# Each job's output is a receipt named after all that the job depends on (src/cohortbench/plan/receipts.py).
# Inputs are therefore `ancient`: they put jobs in order, and their age decides nothing.

from cohortbench.plan.workflow import SHELL, Bench

bench = Bench(workflow)
receipts = bench.run
# Jobs run in Snakemake's own interpreter, whose library versions are in the cells' keys. This file builds it.
ENVIRONMENT = "envs/environment.yaml"


onstart:
    bench.begin()


onsuccess:
    bench.end()


rule all:
    input:
        bench.receipt(receipts.endings["all"]),
        bench.receipts(receipts.reports.values()),
        bench.receipts(receipts.scores.values()),
        bench.receipts(receipts.batches.values()),
        bench.receipt(receipts.check),
    localrule: True


rule scores:
    input:
        bench.receipt(receipts.endings["scores"]),
        bench.receipts(receipts.scores.values()),
        bench.receipts(receipts.batches.values()),
        bench.receipt(receipts.check),
    localrule: True


rule download:
    output:
        receipt=bench.receipt("download-{cohort}"),
    log:
        bench.log("download-{cohort}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=bench.command("download"),
    shell:
        SHELL


rule check:
    input:
        ancient(bench.receipts(receipts.downloads.values())),
    output:
        receipt=bench.receipt(receipts.check),
    log:
        bench.log(receipts.check),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        command=bench.command("check"),
    shell:
        SHELL


rule cells:
    input:
        ancient(bench.receipt(receipts.check)),
    output:
        receipt=bench.receipt("cells-{batch}-{generation}"),
    log:
        bench.log("cells-{batch}-{generation}"),
    conda:
        ENVIRONMENT
    threads: bench.threads
    resources:
        mem_mb=bench.memory,
        runtime=bench.minutes,
    params:
        command=bench.command("cells"),
    shell:
        SHELL


for number, study in enumerate(receipts.scores, 1):

    rule:
        name:
            f"scores_{number}"
        input:
            ancient(bench.receipts(receipts.batches.values())),
        output:
            receipt=bench.receipt(receipts.scores[study]),
            table=bench.path(study, "scores.csv"),
        log:
            bench.log(receipts.scores[study]),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            command=bench.command("scores"),
        shell:
            SHELL

    rule:
        name:
            f"report_{number}"
        input:
            ancient(bench.receipts([receipts.check, *receipts.batches.values()])),
        output:
            receipt=bench.receipt(receipts.reports[study]),
            summary=bench.path(study, "summary.json"),
            page=report(bench.path(study, "report.html"), category="Studies", labels={"study": study}),
        log:
            bench.log(receipts.reports[study]),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            command=bench.command("report"),
        shell:
            SHELL


for goal, tables in {"scores": [], "all": receipts.reports.values()}.items():

    rule:
        name:
            f"finish_{goal}"
        input:
            ancient(bench.receipts([*receipts.scores.values(), *tables])),
        output:
            receipt=bench.receipt(receipts.endings[goal]),
        log:
            bench.log(receipts.endings[goal]),
        localrule: True
        conda:
            ENVIRONMENT
        params:
            command=bench.command("finish"),
        shell:
            SHELL
