"""What the Snakefile asks: which jobs are due, and what they need. Imports no numerical library."""
