"""What stages run on: tasks, the work directory and the files in it."""
