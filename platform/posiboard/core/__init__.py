"""What every app builds on: storage, the job queue, limits and refusals."""
