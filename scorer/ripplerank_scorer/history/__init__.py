"""What the index remembers of its past: each day's ratings, and the links that were lost."""

KEPT_DAYS = 365
"""Days with events are counted, not days of the calendar, so that a clock that jumps ahead drops no history."""
