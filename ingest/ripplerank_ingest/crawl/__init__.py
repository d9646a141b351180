"""A polite crawler that brings the index in line with what a site serves now."""
