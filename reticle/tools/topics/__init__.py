"""The tools' declarations. Each has its arguments, a docstring for the agent, and a few lines."""
