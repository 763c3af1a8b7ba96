"""cohortbench: datasets x selectors x classifiers x resampling, one JSON score per cell.

Each job's output is a receipt named after all that the job depends on (src/cohortbench/plan/receipts.py).
Inputs are therefore `ancient`: they put jobs in order, and their age decides nothing.
"""

from cohortbench.plan.workflow import Bench

bench = Bench(workflow)
receipts = bench.run


onstart:
    bench.begin()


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
        bench.receipt("download-{cohort}"),
    localrule: True
    params:
        command=bench.command("download"),
    shell:
        "{params.command:q} {output:q}"


rule check:
    input:
        ancient(bench.receipts(receipts.downloads.values())),
    output:
        bench.receipt(receipts.check),
    localrule: True
    params:
        command=bench.command("check"),
    shell:
        "{params.command:q} {output:q}"


rule cells:
    input:
        ancient(bench.receipt(receipts.check)),
    output:
        bench.receipt("cells-{batch}-{generation}"),
    threads: lambda wildcards: bench.threads(wildcards)
    params:
        command=bench.command("cells"),
    shell:
        "{params.command:q} {output:q} {threads}"


for number, study in enumerate(receipts.scores, 1):

    rule:
        name:
            f"scores_{number}"
        input:
            ancient(bench.receipts(receipts.batches.values())),
        output:
            receipt=bench.receipt(receipts.scores[study]),
            table=bench.path(study, "scores.csv"),
        localrule: True
        params:
            command=bench.command("scores"),
        shell:
            "{params.command:q} {output.receipt:q}"

    rule:
        name:
            f"report_{number}"
        input:
            ancient(bench.receipts([receipts.check, *receipts.batches.values()])),
        output:
            receipt=bench.receipt(receipts.reports[study]),
            summary=bench.path(study, "summary.json"),
            page=report(bench.path(study, "report.html"), category="Studies", labels={"study": study}),
        localrule: True
        params:
            command=bench.command("report"),
        shell:
            "{params.command:q} {output.receipt:q}"


for goal, tables in {"scores": [], "all": receipts.reports.values()}.items():

    rule:
        name:
            f"finish_{goal}"
        input:
            ancient(bench.receipts([*receipts.scores.values(), *tables])),
        output:
            bench.receipt(receipts.endings[goal]),
        localrule: True
        params:
            command=bench.command("finish"),
        shell:
            "{params.command:q} {output:q}"
