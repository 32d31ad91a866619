"""The history of verdicts, what it proves of a change, the gate, and the report."""
