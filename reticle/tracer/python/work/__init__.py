"""Follows a unit into the threads, tasks, greenlets, timers and queues that it starts work in."""
