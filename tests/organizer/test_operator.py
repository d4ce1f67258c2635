import pytest
from django.contrib import admin
from django.urls import reverse

from posiboard.core.models import Job
from tests.support.desk import text_of
from tests.support.site import make_team, make_user, member_of, signed_in


@pytest.fixture
def operator(db):
    return signed_in(make_user("operator@example.org", is_superuser=True))


def test_the_admin_has_no_truth_submission_or_audit_log():
    ours = {model.__name__ for model in admin.site._registry if model.__module__.startswith("posiboard")}
    assert ours == {"User", "Competition", "Job"}


def test_the_operator_changes_only_the_organizers_and_the_audit_log_tells(desk, operator):
    url = reverse("admin:competitions_competition_change", args=[desk.competition.pk])
    member, colleague = member_of(make_team(desk.phase)), make_user()
    assert "is in a team" in text_of(operator.post(url, {"organizers": [member.pk]}))
    assert "at least one" in text_of(operator.post(url, {}))
    assert desk.client.get(url).status_code != 200

    operator.post(url, {"organizers": [colleague.pk], "title": "Changed", "truth_released": "2020-01-01"})

    competition = desk.competition
    assert (competition.title, competition.truth_released) == ("Made-up walks", None)
    assert list(competition.organizers.all()) == [colleague]
    assert list(competition.former_organizers.all()) == [desk.user]
    assert [(entry.actor, entry.action.split()[0]) for entry in competition.audit_log.all()[:2]] == [
        ("operator@example.org", "Removed"),
        ("operator@example.org", "Made"),
    ]


@pytest.mark.parametrize(("action", "left"), [("retry", ["queued", "running"]), ("dismiss", ["running"])])
def test_only_failed_jobs_are_retried_or_dismissed_and_arguments_stay_private(operator, action, left):
    jobs = [
        Job.objects.create(kind="mail", lane="bulk", status=status, arguments={"body": "a private link"})
        for status in ("failed", "running")
    ]
    page = text_of(operator.get(reverse("admin:core_job_change", args=[jobs[0].pk])))
    assert ("Failed" in page, "a private link" in page) == (True, False)
    chosen = {"action": action, "_selected_action": [job.pk for job in jobs]}
    operator.post(reverse("admin:core_job_changelist"), chosen)
    assert [job.status for job in Job.objects.order_by("pk")] == left
