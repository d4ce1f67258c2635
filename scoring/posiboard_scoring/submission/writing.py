"""Writes submissions, and their template."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from posiboard_scoring.arrays import Floats
from posiboard_scoring.errors import InputError, Problem
from posiboard_scoring.formats.base import Logfile
from posiboard_scoring.public_site import PublicSite, Span
from posiboard_scoring.reading.column_names import HEADINGS
from posiboard_scoring.reading.columns import penalised, places_in, required_columns, wrong_kind
from posiboard_scoring.reading.findings import listed
from posiboard_scoring.rules import IPIN2016, Rules
from posiboard_scoring.scoring.offline import site_at
from posiboard_scoring.submission.naming import LogfileNames
from posiboard_scoring.submission.reading import Checked, Upload, read_submission
from posiboard_scoring.track import Track, Tracks

if TYPE_CHECKING:
    from pandas import DataFrame

Logfiles = PublicSite | Mapping[str, Span | None] | Iterable[Logfile] | str | PathLike[str]


def format_submission(estimates: Tracks, rules: Rules = IPIN2016) -> bytes:
    """One CSV with a header, in the tracks' own coordinates. Positions keep a tenth of a millimetre."""
    given = {name: track.columns() for name, track in estimates.items()}
    columns = [column for column in HEADINGS if any(column in each for each in given.values())][1:]
    for column in columns:
        if without := [name for name, each in given.items() if column not in each]:
            raise InputError(f"some tracks name a {column}, but not those of {listed(without)}")
    lines = [",".join(HEADINGS[column] for column in ("logfile", rules.matching.key, *columns))]
    for name, track in estimates.items():
        label, times = _written_name(name), _written_keys(track.time, rules.matching.key)
        rest = zip(*(given[name][column].tolist() for column in columns), strict=True)
        form = ",".join([f"%.{track.coordinates.decimals}f"] * 2 + ["%d"] * (len(columns) - 2))
        lines += (f"{label},{time},{form % row}" for time, row in zip(times, rest, strict=True))
    return "\n".join([*lines, ""]).encode()


def write_submission(
    path: str | PathLike[str],
    tracks: "Mapping[str, Track | DataFrame] | Track | DataFrame",
    spans_or_logfiles: Logfiles,
    rules: Rules = IPIN2016,
) -> Checked:
    """Write tracks at any rate as a submission that passes the format check, or raise InputError.

    `tracks` are by logfile, or one DataFrame with a logfile column, or the one logfile's track. The third
    argument is the folder of the logfiles, the logfiles, or their spans by name. Rows with NaN are left out.
    """
    if rules.matching.takes_runs:
        raise InputError(f"under {rules.name} there is no file to write: give {rules.matching.asks_for}")
    site = _site(spans_or_logfiles, rules)
    names = LogfileNames(site.spans)
    estimates: dict[str, Track] = {}
    warnings: list[str] = []
    for label, given in _labelled(tracks, site, rules):
        if (name := names.of_label(label)) is None or name in estimates:
            cause = "is given twice" if name else f"is not among the logfiles, {listed(list(site.spans))}"
            raise InputError(f"{label} {cause}")
        estimates[name] = rules.matching.fitted(name, _as_track(name, given, rules), site, warnings)
    data = format_submission(estimates, rules)
    checked = read_submission([Upload("the submission", data)], site, rules)
    Path(path).write_bytes(data)
    return Checked(checked.estimates, list(dict.fromkeys(warnings + checked.warnings)))


def template(site: PublicSite, rules: Rules) -> bytes:
    """The template of a submission. A logfile whose times are not public has one row, without a time."""
    blank = [*rules.coordinates.axes, *penalised(rules)]
    lines = [",".join(HEADINGS[column] for column in ("logfile", rules.matching.key, *blank))]
    for name in site.spans:
        times = list(_written_keys(rules.matching.asked(name, site), rules.matching.key)) or [""]
        start, end = _written_name(name), "," * len(blank)
        lines += [f"{start},{time}{end}" for time in times]
    return "\n".join([*lines, ""]).encode()


def _written_keys(times: Floats, key: str) -> Iterable[str]:
    """Times as text, with milliseconds as in a logfile, and further digits only where they are needed."""
    if key != "time":
        return (f"{number:.15g}" for number in times.tolist())
    return (text if float(text := f"{time:.3f}") == round(time, 9) else repr(time) for time in times.tolist())


def _written_name(text: str) -> str:
    needs_quotes = set(text) & set(',;"') or text.startswith(("#", "%"))
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _site(given: Logfiles, rules: Rules) -> PublicSite:
    if isinstance(given, PublicSite):
        return given
    if isinstance(given, str | PathLike):
        return site_at(given, rules)
    return PublicSite(dict(given) if isinstance(given, Mapping) else {each.name: each.span for each in given})


def _labelled(
    tracks: "Mapping[str, Track | DataFrame] | Track | DataFrame", site: PublicSite, rules: Rules
) -> "list[tuple[str, Track | DataFrame]]":
    if isinstance(tracks, Mapping):
        return [(str(label), track) for label, track in tracks.items()]
    if not isinstance(tracks, Track):
        frame, places = _with_columns(tracks, rules)
        if "logfile" in places:
            groups = frame.groupby(frame.columns[places["logfile"]], sort=False, observed=True)
            return [(str(label), group) for label, group in groups]
    if len(site.spans) != 1:
        raise InputError(f"say which logfile each track is for; the logfiles are {listed(list(site.spans))}")
    return [(next(iter(site.spans)), tracks)]


def _with_columns(given: "DataFrame", rules: Rules) -> "tuple[DataFrame, dict[str, int]]":
    """The DataFrame with a named index turned into a column."""
    frame = given.reset_index(drop=any(name is None or name in given.columns for name in given.index.names))
    return frame, places_in([str(heading) for heading in frame.columns], rules)


def _as_track(name: str, given: "Track | DataFrame", rules: Rules) -> Track:
    if isinstance(given, Track):
        if given.coordinates.name != rules.coordinates.name:
            raise InputError(Problem(wrong_kind(given.coordinates, rules.coordinates), name))
        columns = given.columns()
    else:
        frame, places = _with_columns(given, rules)
        places.pop("logfile", None)
        if missing := [each for each in required_columns(rules) if each not in places]:
            raise InputError(Problem(f"the DataFrame has no {' or '.join(missing)} column", name))
        try:
            columns = {column: frame.iloc[:, at].to_numpy(np.float64) for column, at in places.items()}
        except (TypeError, ValueError) as error:
            raise InputError(Problem(f"the DataFrame holds more than numbers: {error}", name)) from error
        columns.setdefault("time", np.arange(1.0, len(frame) + 1))
    known = np.all([np.isfinite(values) for values in columns.values()], axis=0)
    if not known.any():
        raise InputError(Problem("the track holds no estimates", name))
    for column in ("floor", "building"):
        if column in columns and (np.abs(columns[column] - np.rint(columns[column]))[known] > 1e-6).any():
            raise InputError(Problem(f"a {column} is not a whole number", name))
    return Track.of_columns({column: values[known] for column, values in columns.items()})
