"""Brackets, outcomes, figures and checks: what every other part builds on."""
