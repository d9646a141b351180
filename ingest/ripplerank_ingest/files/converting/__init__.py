"""Stage 4 converts rows, lines and WARC records into events."""
