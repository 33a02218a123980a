"""The calculator: its form, and the result that other pages show too."""
