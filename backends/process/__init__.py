"""What every kind of process needs: background threads, tasks, commands and request ids."""
