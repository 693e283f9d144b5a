"""Which cards do the same job, and which of them players prefer."""
