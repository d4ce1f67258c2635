"""Plotly figures as plain dicts, which `json.dumps` and `plotly.graph_objects.Figure` both take.

Graph objects would check every point as it is added, which costs more than all the scoring.
"""
