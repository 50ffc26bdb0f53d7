"""Values to safe text."""
