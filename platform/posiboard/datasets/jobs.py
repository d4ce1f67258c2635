from posiboard.competitions.models import Competition
from posiboard.competitions.services.records import lock
from posiboard.core.models import Lane
from posiboard.core.queue import Attempt, job
from posiboard.core.refusals import UnavailableError
from posiboard.core.storage import storing
from posiboard.datasets import processing
from posiboard.datasets.formats import format_of
from posiboard.datasets.models import Logfile
from posiboard.datasets.privacy import key_id, pseudonyms_for
from posiboard.datasets.services import releasing
from posiboard.datasets.services.processed import mark_failed, save_processed, save_span
from posiboard_scoring.errors import InputError


@job("process logfile", Lane.BULK)
def process_logfile(attempt: Attempt, logfile_id: int) -> None:
    logfile = Logfile.objects.filter(pk=logfile_id).select_related("competition").first()
    if logfile is None:
        return
    try:
        with storing() as new_keys:
            tags = logfile.competition.approved_tags
            format, truth = format_of(logfile.competition), processing.truth_to_write(logfile)
            processed = processing.process(logfile, tags, new_keys, format, pseudonyms_for(logfile), truth)
            with attempt.finishing():
                lock(logfile.competition)
                lock(logfile)
                save_processed(logfile, processed)
                is_read_alike = (logfile.competition.approved_tags, format_of(logfile.competition)) == (
                    tags,
                    format,
                )
                if not is_read_alike or logfile.pseudonymised_with != key_id(pseudonyms_for(logfile)):
                    process_logfile.enqueue(logfile_id=logfile_id)
    except UnavailableError:
        raise
    except InputError as error:
        mark_failed(logfile_id, error.messages)


@process_logfile.on_give_up
def _give_up(logfile_id: int) -> None:
    mark_failed(logfile_id, ["The worker failed on this file three times. The site's log says more."])


@job("find span", Lane.BULK)
def find_span(attempt: Attempt, logfile_id: int) -> None:
    """Queued by a migration, for the logfiles whose stored span may hold a wild timestamp."""
    if logfile := Logfile.objects.filter(pk=logfile_id).select_related("competition").first():
        found = processing.survey_again(logfile)
        with attempt.finishing():
            lock(logfile.competition)
            lock(logfile)
            save_span(logfile, found)


@job("record first release", Lane.BULK)
def record_first_release(attempt: Attempt, competition_id: int) -> None:
    """Queued by a migration, for the competitions that were published before there were releases."""
    competition = Competition.objects.get(pk=competition_id)
    with attempt.finishing():
        lock(competition)
        releasing.record_first_release(competition)
