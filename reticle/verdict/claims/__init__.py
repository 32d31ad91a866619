"""What predicates are built from, and the parser of claims."""
