"""Preparing a logfile's stream."""

import hashlib
import tempfile
import threading
from typing import BinaryIO, cast

from posiboard.core.refusals import ConflictError
from posiboard.core.storage import delete_stored, open_stored, store
from posiboard.datasets.formats import format_of
from posiboard.datasets.models import Logfile
from posiboard.trials.models import Stream
from posiboard.trials.streams import write_segments
from posiboard_scoring.formats.time_order import in_time_order

#: First calls that find no stream wait for one to be made, and do not each make their own.
_preparing = threading.Lock()


def stream_of(logfile: Logfile) -> tuple[Stream, bool]:
    """The stream of the logfile's current public copy, prepared or not, and whether its row is new."""
    variant = hashlib.sha256(repr((format_of(logfile.competition), logfile.span)).encode()).hexdigest()
    return Stream.objects.get_or_create(logfile=logfile, source=logfile.sha256, variant=variant)


def prepared_stream(logfile: Logfile) -> Stream:
    """The logfile's stream, prepared here unless a worker has done so."""
    stream, _ = stream_of(logfile)
    if not stream.key:
        with _preparing:
            if unprepared := Stream.objects.filter(pk=stream.pk, key=""):
                with open_stored(logfile.public_key) as source, tempfile.TemporaryFile() as target:
                    blocks = format_of(logfile.competition).stream(cast(BinaryIO, source), logfile.span)
                    segments, last = write_segments(in_time_order(blocks), target)
                    if not segments:
                        raise ConflictError(f"{logfile} has no line with a time, so it cannot be streamed.")
                    key = store("streams", target)
                if not unprepared.update(key=key, segments=segments, last=last):
                    delete_stored(key)
        stream.refresh_from_db()
    return stream
