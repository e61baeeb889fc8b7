"""The notes on preparing values and matching genes and networks."""
