"""The link graph in arrays, and the compiled code that changes it and keeps its ratings settled."""
