"""Figures, verdicts and reports from saved measurements."""
