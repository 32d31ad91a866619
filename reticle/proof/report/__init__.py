"""The one HTML report, of a proof or of a run of flows."""
