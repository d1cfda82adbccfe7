"""What the data settle about each arm."""
