"""The summaries that nearly every metric is a function of, and the metrics' formulas."""

from rocsolid.summaries import formulas as formulas  # Importing it fills the registry.
