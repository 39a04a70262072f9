"""A notebook's values as a test holds them: copies of data, and proxies for everything else."""
