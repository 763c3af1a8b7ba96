# Slurm, through snakemake-executor-plugin-slurm. docs/cluster.md shows how to name an account and a partition.
executor: slurm
jobs: 100
# Each retry asks for twice the memory and time, and carries on from the cells that are finished.
retries: 2
latency-wait: 60
# squeue needs no accounting database; sacct, the plugin's default, hangs without one.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
seconds-between-status-checks: 10
