"""Imports files: events, WARC archives, tables of links, and lists of ranked or rated domains.

`importer` takes each file through five stages, each of which is a folder: `opening`, `recognising`, `tables`,
`converting` and `sending`.
"""
