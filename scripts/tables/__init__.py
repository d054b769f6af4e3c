"""Readers of the sources of the built-in tables, for build_tables.py."""
