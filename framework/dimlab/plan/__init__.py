"""What to run, and in which batches."""
