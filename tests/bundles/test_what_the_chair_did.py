from datetime import timedelta

import pytest
from django.utils import timezone

from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.competitions.models import Phase, Team
from posiboard.competitions.services import setup, teams
from posiboard.competitions.services.extensions import extend_deadline
from posiboard.messaging import services as messaging
from posiboard.organizer.services import delete_draft
from posiboard.submissions.rank_changes import rescorings
from posiboard.submissions.services.rescoring import rescore
from posiboard.submissions.services.voiding import void_submission
from posiboard.submissions.tries import tries_of
from tests.support.desk import Desk
from tests.support.site import make_phase, make_team, member_of, run_jobs, submit

pytestmark = pytest.mark.django_db


def state(phase):
    team = phase.competition.teams.get()
    return (
        (team.status_reason, phase.deadline_for(team), phase.last_deadline, phase.zones),
        (tries_of(team, phase, []), [each.void_in_words for each in team.submissions.all()]),
        [(each.reason, each.replaces) for each in rescorings(phase)],
        [
            (each.subject, each.is_unread, str(each.announcement), [*each.messages.values("text", "sent")])
            for each in team.threads.all()
        ],
    )


def test_deadlines_reasons_and_messages_survive_export_and_import(tmp_path):
    now = timezone.now().replace(microsecond=0)
    phase = make_phase(closes=now + timedelta(days=1), zones={"closes": "Asia/Tokyo"})
    team = make_team(phase)
    teams.set_team_status(team, None, Team.Status.APPROVED, "Welcome.")
    extend_deadline(team, phase, None, now + timedelta(days=2))
    submit(team, phase, 2, floor=2)
    void_submission(submit(team, phase), None, "By hand.", give_back=False)
    setup.change_competition(phase.competition, None, numbers={"floor_penalty": 4})
    rescore(phase, None, "A mistyped penalty.")
    run_jobs()
    question = messaging.ask(team, member_of(team), "Floors", "Which?")
    messaging.publish_answer(question, None, "Floors", "Which?", "Zero.")

    (tmp_path / "bundle.zip").write_bytes(Desk(phase).export())
    with bundle_at(tmp_path / "bundle.zip") as files:
        imported = import_bundle(files, None, slug="again")
    assert state(imported.phases.get()) == state(Phase.objects.get(pk=phase.pk))
    delete_draft(imported)
    assert Phase.objects.count() == 1
