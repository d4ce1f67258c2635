"""Makes the baselines' job known to the workers. It submits, so it cannot stand beside the scoring job."""

from posiboard.submissions.services.baselines import run_baseline

__all__ = ["run_baseline"]
