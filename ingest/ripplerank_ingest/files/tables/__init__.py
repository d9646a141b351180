"""Stage 3 reads a table's rows in batches."""
