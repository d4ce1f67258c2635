"""The steps of the GSM paper's method: `trees`, then `filters`, then `perceptrons`."""
