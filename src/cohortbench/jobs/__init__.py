"""What each rule of the Snakefile does."""
