"""Widgets shared by the panes and pages."""
