"""From rows to a Report: estimates, comparisons, slices, findings and gates."""
