"""What the students sent: finding it, unpacking it safely and choosing the notebook to grade."""
