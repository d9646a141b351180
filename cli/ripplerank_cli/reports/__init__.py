"""The commands that print a report. Each follows from the report's declaration."""
