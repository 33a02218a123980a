"""The page shell, shared widgets and JSON routes."""

from pathlib import Path

# Kept away from pages/: with that folder beside it, Streamlit would skip the shell on a direct link.
SHELL = Path(__file__).with_name("shell.py")
