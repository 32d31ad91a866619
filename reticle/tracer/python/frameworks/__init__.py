"""What only a framework knows: the exceptions that it catches, its templates, and queues of its own."""
