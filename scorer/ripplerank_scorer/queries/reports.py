"""The reports, which register themselves."""

from ..reports import backlinks, broken, changes, compare, opportunities, overview, top, what_if

__all__ = ["backlinks", "broken", "changes", "compare", "opportunities", "overview", "top", "what_if"]
