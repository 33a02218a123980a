"""The web app. Here are the shell and what every page uses; each page has a package, as has the server."""

from pathlib import Path

# Kept away from pages/: with that folder beside it, Streamlit would skip the shell on a direct link.
SHELL = Path(__file__).with_name("shell.py")
