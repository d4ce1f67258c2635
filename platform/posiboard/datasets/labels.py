"""Reading the labels of landmarks and logfiles. Those of evaluation logfiles are as secret as their truth."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from django.db.models import Count, Q, QuerySet

from posiboard.competitions.models import Competition
from posiboard.datasets.models import Landmark, Logfile
from posiboard_scoring.reading.labels import Labels
from posiboard_scoring.track import Tracks


def left_out(labels: Collection[str]) -> Q:
    """Which landmarks are not scored because their label, or their logfile's, is among these."""
    if not labels:
        return Q(pk__in=[])
    return (Q(label__in=labels) | Q(logfile__carried__in=labels)) & ~Q(logfile__role=Logfile.Role.TRAINING)


def labelled(logfiles: QuerySet[Logfile]) -> Q:
    """A filter for the logfiles that have a label, or a landmark with one."""
    landmarks = Landmark.objects.filter(logfile__in=logfiles).exclude(label="")
    return ~Q(carried="") | Q(pk__in=landmarks.values("logfile"))


def labels_of(logfiles: QuerySet[Logfile], truth: Tracks) -> dict[str, Labels]:
    """Today's labels, by the name of their logfile, for its landmarks in `truth`.

    That may be the truth of an earlier revision, so a landmark is known by its time. Only where several
    share a time does the position tell them apart.
    """
    logfiles = logfiles.filter(labelled(logfiles)).order_by()
    if not (carrying := list(logfiles.values_list("name", "carried"))):
        return {}
    rows = Landmark.objects.filter(logfile__in=logfiles).values_list(
        "logfile__name", "time", "x", "y", "label"
    )
    at_time: dict[tuple[str, float], dict[tuple[float, float], str]] = defaultdict(dict)
    for name, time, x, y, label in rows:
        at_time[name, time][x, y] = label

    def label_at(name: str, time: float, x: float, y: float) -> str:
        found = at_time.get((name, time), {})
        return next(iter(found.values())) if len(found) == 1 else found.get((x, y), "")

    def of(name: str) -> list[str]:
        columns = (each.tolist() for each in (truth[name].time, truth[name].x, truth[name].y))
        return [label_at(name, *row) for row in zip(*columns, strict=True)]

    return {name: Labels(of(name), carried) for name, carried in carrying if name in truth}


@dataclass
class LabelUse:
    """How often a label is used. For organizers only."""

    label: str
    is_left_out: bool
    #: The number of landmarks that have the label, or whose logfile has, by role.
    landmarks: Counter[str] = field(default_factory=Counter)
    #: The logfiles whose `carried` label it is.
    logfiles: int = 0


def labels_in_use(competition: Competition) -> list[LabelUse]:
    carried = Counter(competition.logfiles.exclude(carried="").order_by().values_list("carried", flat=True))
    counted = Landmark.objects.filter(logfile__competition=competition, excluded="").order_by()
    landmarks = counted.exclude(label="", logfile__carried="")
    groups = list(landmarks.values_list("label", "logfile__carried", "logfile__role").annotate(Count("pk")))
    names = {*carried, *competition.left_out_labels, *(label for label, *_ in groups)} - {""}
    uses = {
        each: LabelUse(each, each in competition.left_out_labels, logfiles=carried[each])
        for each in sorted(names)
    }
    for label, way, role, count in groups:
        for each in {label, way} - {""}:
            uses[each].landmarks[role] += count
    return list(uses.values())
