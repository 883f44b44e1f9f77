"""`memvet setup`: from a new install to agents that share one memory."""
