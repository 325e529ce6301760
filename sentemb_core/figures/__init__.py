"""Plotly figures and HTML fragments drawn from analysis results."""
