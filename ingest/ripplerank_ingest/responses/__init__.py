"""Turns an HTTP response into an event. The crawler and the WARC reader share these rules."""
