"""Import files: events, WARC archives, tables of links, and lists of ranked or rated domains.

A file travels one way. `source` opens it, `text` cuts it into lines, `layout` finds which of the `formats`
it has, and `tables` reads it in batches of columns. `link_rows` turns rows into facts about pages, `spill`
brings each page's facts together, `link_pages` settles them into events, and `sender` delivers those.
`backlinks` and `lacking` find the known links that a table leaves out. `importer` drives it all.
"""
