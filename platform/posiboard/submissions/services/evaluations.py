"""Queuing evaluations: a submission's first, and those that a new revision of rules and truth calls for."""

from posiboard.competitions.models import Competition, Phase, Team
from posiboard.datasets.selectors import logfiles_of, truth_of
from posiboard.submissions.models import Evaluation, Revision, Submission
from posiboard.submissions.packing import pack_tracks, unpack_tracks
from posiboard.submissions.services import scoring


def queue_scoring(submission: Submission) -> None:
    """Call this in the transaction that creates the submission, with its phase locked."""
    phase = submission.phase
    known = phase.revisions.filter(number=phase.latest_revision).values_list("logfiles", flat=True).first()
    if known is None or not set(submission.logfiles) <= set(known):
        revise(phase, but_for=submission)
    # During a rescoring it is scored both ways, so that it need not wait for the rest to appear.
    revisions = phase.revisions.filter(number__in={phase.shown_revision, phase.latest_revision}).only("pk")
    created = Evaluation.objects.bulk_create(
        Evaluation(submission=submission, revision=each) for each in revisions
    )
    scoring.score.enqueue_all({"evaluation_id": evaluation.pk} for evaluation in created)


def present_revision(phase: Phase) -> Revision:
    """An unsaved revision of the current rules and truth."""
    return Revision(
        phase=phase,
        number=phase.latest_revision,
        frozen_rules=Competition.objects.get(pk=phase.competition_id).rules.to_json(),
        logfiles=sorted(logfiles_of(phase).values_list("name", flat=True)),
        truth=pack_tracks(truth_of(phase)),
    )


def changes(old: Revision, new: Revision) -> list[str]:
    """How two revisions differ, in sentences that give nothing of the truth away."""
    found = ["The rules have changed."] if old.rules != new.rules else []
    if old.logfiles != new.logfiles:
        found.append("The logfiles have changed.")
    # Packed afresh, as it may be stored in an earlier version.
    elif pack_tracks(unpack_tracks(old.truth)) != new.truth:
        found.append("The ground truth was corrected.")
    return found


def revise(phase: Phase, but_for: Submission | None = None, reason: str = "") -> None:
    """Freeze the present rules and truth of a locked phase, and queue its submissions under them."""
    phase.latest_revision += 1
    phase.save(update_fields=["latest_revision"])
    submissions = phase.submissions.exclude(status=Submission.Status.FAILED)
    if but_for:
        submissions = submissions.exclude(pk=but_for.pk)
    revision = present_revision(phase)
    revision.replaces = phase.shown_revision
    if submissions.exclude(team__status=Team.Status.BASELINE).exists():
        shown = phase.revisions.get(number=phase.shown_revision)
        revision.reason = reason or " ".join(changes(shown, revision)) or "Rules and truth are unchanged."
    revision.save()
    # By team, so that a batch marks the outdone tries of few teams.
    others = submissions.order_by("team", "received").values_list("pk", flat=True)
    created = Evaluation.objects.bulk_create(Evaluation(submission_id=pk, revision=revision) for pk in others)
    ids = [evaluation.pk for evaluation in created]
    batches = (ids[start : start + scoring.BATCH] for start in range(0, len(ids), scoring.BATCH))
    scoring.score_batch.enqueue_all({"evaluation_ids": batch} for batch in batches)
    scoring.show_newest_complete_revision(phase, changed=False)
