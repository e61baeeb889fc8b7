"""Follow-up: Cox regression, Kaplan-Meier curves, risks and units of time."""
