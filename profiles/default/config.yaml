# Snakemake applies this to every run, over any --profile: keep cores, executor and resources out of it.
scheduler: greedy
# The run holds its own lock, which ends with the process, so a killed run resumes without --unlock.
nolock: true
rerun-incomplete: true
# Receipts decide what is stale, so Snakemake needs none of its other triggers.
rerun-triggers: mtime
# A rule only starts a process, and needs no second Snakemake to do it.
force-use-threads: true
