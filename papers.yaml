# The five papers at their full settings: snakemake --cores 8 --configfile papers.yaml
# Four cohorts are downloaded, or taken from the folder that COHORTBENCH_DATA names. See docs/papers.md.
results: results/papers

studies:
  desuky2016:
    design: desuky2016
    datasets: [thoracic]
    effort: full

  umar2021:
    design: umar2021
    datasets: [hepatitis]
    effort: full

  khan2025:
    design: khan2025
    datasets: [cleveland]
    validation: {external: [hungarian, switzerland, va]}
    effort: full

  hamidi2018:
    design: hamidi2018
    datasets: [mi_complications, z_alizadeh_sani]
    effort: full

  aziida2019:
    design: aziida2019
    datasets: [gusto]
    validation: {rows: {column: regl, develop: 1}}
    effort: full

  aziida2019_mi:
    design: aziida2019
    datasets: [mi_complications]
    effort: full
