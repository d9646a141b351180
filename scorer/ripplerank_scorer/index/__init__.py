"""One data folder, open: its store, graph, view and history, kept in step."""

from .index import Index

__all__ = ["Index"]
