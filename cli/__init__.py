"""Arguments, headless output and exit codes."""
