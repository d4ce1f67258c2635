"""From an uploaded logfile to its landmarks and its public copy."""

import tempfile
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, cast

from posiboard.core.storage import open_stored, store
from posiboard.datasets.files import Checksums, checksums
from posiboard.datasets.formats import format_of
from posiboard.datasets.models import Logfile
from posiboard.datasets.privacy import key_id, pseudonyms_for
from posiboard.datasets.selectors import landmarks_of
from posiboard_scoring.formats.base import Format, Survey
from posiboard_scoring.logfile.line_numbers import LineNumbers
from posiboard_scoring.pseudonyms import Pseudonyms
from posiboard_scoring.reading.text import without_controls
from posiboard_scoring.track import Track


@dataclass(frozen=True)
class PublicCopy:
    key: str
    checksums: Checksums
    #: The landmarks that were written into it in place of the logfile's own.
    truth: Track | None = None
    #: The id of the key under which it is pseudonymised.
    pseudonymised_with: str = ""
    #: The lines that pseudonymising left out.
    left_out: LineNumbers | None = None


@dataclass(frozen=True)
class Processed:
    survey: Survey
    copy: PublicCopy


def process(
    logfile: Logfile,
    approved_tags: Collection[str],
    new_keys: list[str],
    format: Format,
    pseudonyms: Pseudonyms | None,
    truth: Track | None = None,
) -> Processed:
    """Read a logfile and make its public copy, with no database access. `truth` is from `truth_to_write`."""
    with open_stored(logfile.original_key) as stored, tempfile.TemporaryFile() as copy:
        original = cast(BinaryIO, stored)
        if logfile.role == Logfile.Role.EVALUATION:
            found = format.publish(original, copy, name=logfile.original_name, approved_tags=approved_tags)
            return Processed(found, _stored_copy(copy, logfile, format, pseudonyms, new_keys))
        found = format.survey(original, name=logfile.original_name)
    return Processed(found, _copy_of_original(truth, logfile, format, pseudonyms, new_keys))


def truth_to_write(logfile: Logfile) -> Track | None:
    """The landmarks to write into the public copy, where they differ from the logfile's own."""
    is_public = logfile.role != Logfile.Role.EVALUATION
    return landmarks_of(logfile) if is_public and logfile.separate_truth else None


def copy_with(truth: Track, logfile: Logfile, format: Format, new_keys: list[str]) -> PublicCopy:
    return _copy_of_original(truth, logfile, format, pseudonyms_for(logfile), new_keys)


def _copy_of_original(
    truth: Track | None, logfile: Logfile, format: Format, pseudonyms: Pseudonyms | None, new_keys: list[str]
) -> PublicCopy:
    """The public copy of a training or validation logfile. If nothing changes, it is the stored original."""
    with open_stored(logfile.original_key) as stored, tempfile.TemporaryFile() as rewritten:
        content = original = cast(BinaryIO, stored)
        if truth is not None:
            format.with_landmarks(original, content := rewritten, truth, name=logfile.original_name)
        if not pseudonyms:
            sums = checksums(original)
            if truth is None or sums == checksums(content):
                return PublicCopy(logfile.original_key, sums, truth)
        return replace(_stored_copy(content, logfile, format, pseudonyms, new_keys), truth=truth)


def _stored_copy(
    content: BinaryIO, logfile: Logfile, format: Format, pseudonyms: Pseudonyms | None, new_keys: list[str]
) -> PublicCopy:
    left_out = None
    with tempfile.TemporaryFile() as pseudonymised:
        if pseudonyms:
            content.seek(0)
            left_out = format.pseudonymise(content, pseudonymised, pseudonyms, name=logfile.original_name)
            content = pseudonymised
        sums = checksums(content)
        new_keys.append(store("logfiles", content))
    return PublicCopy(new_keys[-1], sums, None, key_id(pseudonyms), left_out)


def facts_of(found: Survey) -> dict[str, Any]:
    """What a survey found, keyed by the names of `Logfile`'s fields."""
    return {
        "start": found.span and found.span.start,
        "end": found.span and found.span.end,
        "phone": without_controls(found.phone)[:200],
        "site": without_controls(found.site)[:100],
        "counts": found.published_counts,
        "wifi_gaps": found.wifi_gaps,
        "gnss_place": found.gnss_place,
        "placeholders": found.placeholders,
        "held_back": found.held_back,
        "fingerprint": {"fingerprint": found.fingerprint, "samples": found.samples},
        "notes": found.notes,
    }


def survey_again(logfile: Logfile) -> Survey:
    with open_stored(logfile.original_key) as stored:
        return format_of(logfile.competition).survey(cast(BinaryIO, stored), name=logfile.original_name)
