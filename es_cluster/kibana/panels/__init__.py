"""One module a panel. Each has `spec(dashboard)`, which gives its Vega spec."""
