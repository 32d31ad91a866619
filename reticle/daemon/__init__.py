"""The process that holds everything slow. It may die; its clients start another."""
