"""Containers for compiled code, which know nothing of links: columns, lists, hash slots and interned text."""
