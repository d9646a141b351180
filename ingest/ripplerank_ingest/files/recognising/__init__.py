"""Stage 2 recognises a table's format, its columns, and the values in its cells."""
