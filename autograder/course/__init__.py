"""What the instructor wrote: grading.yml and the solutions, and the handouts made from them."""
