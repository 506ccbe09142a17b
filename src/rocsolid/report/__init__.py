"""From rows to a Report, with a module for each of its sections. `sections.py` lists them."""
