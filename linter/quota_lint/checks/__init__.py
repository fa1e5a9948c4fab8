"""Turns verdicts and budgets into findings, by running the policies."""
