"""What analyses find, as frozen dataclasses. Analyses build them, reports word them, and files hold them as JSON."""
