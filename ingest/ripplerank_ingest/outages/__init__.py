"""Tells a site that is down but still answers from one that has changed, in crawls and web archives."""
