"""The jobs of submissions. They write, so they are among its services."""

from posiboard.submissions.services.baselines import run_baseline
from posiboard.submissions.services.scoring import score, score_batch

__all__ = ["run_baseline", "score", "score_batch"]
