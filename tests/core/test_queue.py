import socket
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from posiboard.core import queue
from posiboard.core.jobs import mail_later
from posiboard.core.models import Hit, Job, Lane
from posiboard.core.refusals import UnavailableError

pytestmark = pytest.mark.django_db
SECRET = "a secret position"


@queue.job("note a word", Lane.BULK)
def note(attempt, word, fault=None):
    if fault:
        raise ZeroDivisionError(SECRET) if fault == "bug" else UnavailableError("Storage is down.")
    with attempt.finishing():
        Hit.objects.create(key=word)


@note.on_give_up
def note_failure(word, fault=None):
    Hit.objects.create(key=f"gave up on {word}")


def noted():
    return list(Hit.objects.values_list("key", flat=True))


def later(time_machine, delay):
    time_machine.move_to(timezone.now() + delay + timedelta(seconds=1))


def test_a_job_runs_once_and_leaves_the_table():
    note.enqueue(word="lift")
    queue.claim(Lane.BULK).run()
    assert noted() == ["lift"]
    assert not Job.objects.exists()


def test_a_job_is_undone_with_the_change_that_called_for_it():
    with transaction.atomic():
        note.enqueue(word="lift")
        transaction.set_rollback(True)
    assert queue.claim(Lane.BULK) is None


def test_a_claimed_job_and_a_job_of_another_lane_cannot_be_claimed():
    note.enqueue(word="lift")
    assert queue.claim(Lane.SCORING) is None
    assert queue.claim(Lane.BULK)
    assert queue.claim(Lane.BULK) is None


def test_a_worker_that_lost_its_lease_changes_nothing(time_machine):
    note.enqueue(word="lift")
    slow = queue.claim(Lane.BULK)
    later(time_machine, queue.LEASE)
    queue.sweep()
    second = queue.claim(Lane.BULK)
    slow.run()
    assert noted() == []
    second.run()
    assert noted() == ["lift"]


def test_a_renewed_lease_is_not_swept(time_machine):
    note.enqueue(word="lift")
    attempt = queue.claim(Lane.BULK)
    later(time_machine, queue.LEASE)
    attempt.renew()
    queue.sweep()
    assert queue.claim(Lane.BULK) is None


def test_a_job_whose_worker_dies_three_times_is_given_up(time_machine):
    note.enqueue(word="lift")
    for _ in range(3):
        assert queue.claim(Lane.BULK)
        later(time_machine, queue.LEASE)
        queue.sweep()
    assert queue.claim(Lane.BULK) is None
    assert noted() == ["gave up on lift"]


@pytest.mark.parametrize(("fault", "status"), [("bug", "failed"), ("outage", "queued")])
def test_a_bug_uses_up_attempts_and_an_outage_does_not(time_machine, log, fault, status):
    note.enqueue(word="lift", fault=fault)
    for _ in range(3):
        queue.claim(Lane.BULK).run()
        later(time_machine, queue.RETRY_DELAY)
    assert Job.objects.get().status == status
    assert "note a word" in log.getvalue()
    assert SECRET not in log.getvalue()


def test_the_job_of_a_worker_known_to_be_dead_does_not_wait_for_its_lease():
    note.enqueue_all([{"word": "lift"}, {"word": "stairs"}])
    assert all(queue.claim(Lane.BULK, worker) for worker in ("dead", "alive"))
    queue.take_back_from("dead")
    assert queue.claim(Lane.BULK).job.arguments == {"word": "lift"}
    assert queue.claim(Lane.BULK) is None


def test_a_fault_in_giving_up_one_job_does_not_stop_the_sweep(time_machine):
    Job.objects.create(kind=note.name, lane=Lane.BULK, arguments={"unknown": 1}, attempts=queue.ATTEMPTS - 1)
    note.enqueue(word="lift")
    assert all(queue.claim(Lane.BULK) for _ in range(2))
    later(time_machine, queue.LEASE)
    queue.sweep()
    assert list(Job.objects.order_by("pk").values_list("status", flat=True)) == ["failed", "queued"]


def test_mail_waits_for_a_mail_server_that_is_down(settings, time_machine, mailoutbox):
    settings.SENDS_MAIL, working = True, settings.EMAIL_BACKEND
    mail_later(["team@example.org"], "Scored", "")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = closed.getsockname()
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        for _ in range(queue.ATTEMPTS + 1):
            queue.claim(Lane.BULK).run()
            later(time_machine, queue.LONGEST_DELAY)
    settings.EMAIL_BACKEND = working
    queue.claim(Lane.BULK).run()
    assert [mail.subject for mail in mailoutbox] == ["Scored"]
