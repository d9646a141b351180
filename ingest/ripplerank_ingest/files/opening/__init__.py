"""Stage 1 opens and unpacks a source, and reads it as lines, sheets or WARC records."""
