"""Tells a site that is down in disguise from one that has changed, for crawls and web archives alike."""
