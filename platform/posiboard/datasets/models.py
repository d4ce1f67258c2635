from django.db import models

from posiboard.competitions.models import Competition
from posiboard.core.storage import FileKeyField
from posiboard_scoring.coordinates import COORDINATES, WGS84
from posiboard_scoring.public_site import Span
from posiboard_scoring.reading.calibrations import Calibration
from posiboard_scoring.reading.labels import LONGEST_LABEL


def span_of(start: float | None, end: float | None) -> Span | None:
    return None if start is None or end is None else Span(start, end)


class SharedFile(models.Model):
    """Who may have a file once it is published. `access.py` applies the defaults."""

    class Access(models.TextChoices):
        PUBLIC = "public", "Public"
        TEAMS = "teams", "Approved teams only"

    #: Who may download it. Empty follows the competition's `downloads_need_approval`.
    access = models.CharField(max_length=10, choices=Access, blank=True, default="")
    #: Whether those who have it may give it to others. None for: only if it is public.
    pass_on = models.BooleanField(null=True, blank=True)

    class Meta:
        abstract = True


class Logfile(SharedFile):
    """Of an evaluation logfile, only `name`, `role`, `size`, `sha256`, the span, `phone`, `site`, `counts`,
    `wifi_gaps`, `gnss_place`, its access and the file behind `public_key` may reach a non-organizer."""

    class Role(models.TextChoices):
        TRAINING = "training"
        VALIDATION = "validation"
        EVALUATION = "evaluation"

    class Status(models.TextChoices):
        PROCESSING = "processing"
        READY = "ready"
        FAILED = "failed"

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="logfiles")
    role = models.CharField(max_length=10, choices=Role)
    status = models.CharField(max_length=10, choices=Status, default=Status.PROCESSING)
    #: The public name, without its extension. An evaluation logfile has none until it is published.
    name = models.CharField(max_length=200, blank=True)
    published = models.DateTimeField(null=True, blank=True)
    #: The name of the published logfile of its role whose place it takes at the next publishing.
    replaces = models.CharField(max_length=200, blank=True, default="")
    #: Where it was recorded and by whom, as people typed it. Of an evaluation logfile, both are hidden.
    venue = models.CharField(max_length=100, blank=True, default="")
    credit = models.CharField(max_length=200, blank=True, default="")

    #: How the phone was carried, as a label. Of an evaluation logfile, it is hidden.
    carried = models.CharField(max_length=LONGEST_LABEL, blank=True, default="")

    #: The name as uploaded, with its folder and extension.
    original_name = models.CharField(max_length=500)
    #: Empty where a bundle gave the ground truth alone.
    original_key = FileKeyField()
    #: What teams get: the original, a copy that holds the `separate_truth`, or for an evaluation logfile a
    #: copy without landmarks.
    public_key = FileKeyField(blank=True)
    size = models.BigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, blank=True)
    crc32 = models.BigIntegerField(default=0)
    #: Whether the public copy is pseudonymised even where the competition's are not, as a contribution's is.
    always_pseudonymised = models.BooleanField(default=False)
    #: The id of the key under which the public copy is pseudonymised. Empty if it is not.
    pseudonymised_with = models.CharField(max_length=16, blank=True, default="")

    start = models.FloatField(null=True, blank=True)
    end = models.FloatField(null=True, blank=True)
    phone = models.CharField(max_length=200, blank=True)
    #: The venue, where the recording names it.
    site = models.CharField(max_length=100, blank=True)
    #: Published lines by tag, without POSI.
    counts = models.JSONField(default=dict, blank=True)
    wifi_gaps = models.JSONField(default=list, blank=True)
    gnss_place = models.JSONField(null=True, blank=True)

    #: Whether the landmarks came in a CSV or were corrected, so that the logfile's own are not the truth.
    separate_truth = models.BooleanField(default=False)
    placeholders = models.PositiveIntegerField(default=0)
    #: Lines with an unknown tag that the public copy leaves out, by tag.
    held_back = models.JSONField(default=dict, blank=True)
    #: A fingerprint that recognises the recording, whatever its name and landmarks.
    fingerprint = models.JSONField(default=dict, blank=True)
    #: What the organizers should know, or why it failed.
    notes = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["name", "original_name"]
        constraints = [
            models.UniqueConstraint(
                fields=["competition", "role", "name"],
                condition=~models.Q(name=""),
                name="one_logfile_of_a_name",
            )
        ]

    def __str__(self) -> str:
        return self.name or "an unpublished logfile"

    @property
    def span(self) -> Span | None:
        return span_of(self.start, self.end)

    @property
    def seconds(self) -> float:
        return self.span.end - self.span.start if self.span else 0


class Landmark(models.Model):
    logfile = models.ForeignKey(Logfile, models.CASCADE, related_name="landmarks")
    time = models.FloatField()
    #: In the competition's coordinates. In WGS84, x is the longitude and y the latitude.
    x = models.FloatField()
    y = models.FloatField()
    floor = models.IntegerField(null=True, blank=True)
    building = models.IntegerField(null=True, blank=True)
    #: Why it is left out of the scoring; empty if it counts.
    excluded = models.CharField("reason to exclude it", max_length=200, blank=True)
    #: Such as "stairs". It is as secret as the position.
    label = models.CharField(max_length=LONGEST_LABEL, blank=True, default="")

    class Meta:
        ordering = ["time", "pk"]

    def __str__(self) -> str:
        return f"landmark {self.pk}"


class FloorPlan(SharedFile):
    """A stored floor map. A floor may have a published one, and the next that is not yet published."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="floor_plans")
    #: The image's path under maps/. Only that of a site's plan has folders: SITE/FLOOR/.
    name = models.CharField(max_length=200)
    key = FileKeyField()
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)
    crc32 = models.BigIntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    #: The floor's outline and shops, where a site's plan has them.
    geojson_key = FileKeyField(blank=True, default="")
    geojson_checksums = models.JSONField(default=dict, blank=True)
    published = models.DateTimeField(null=True, blank=True)

    # The fields of its `Calibration`.
    site = models.CharField(max_length=100, blank=True, default="")
    building = models.IntegerField()
    floor = models.IntegerField()
    coordinates = models.CharField(max_length=20, default=WGS84.name)
    x = models.FloatField()
    y = models.FloatField()
    rotation = models.FloatField("rotation in degrees")
    metres_per_pixel = models.FloatField()
    pixel_aspect = models.FloatField(default=1)

    class Meta:
        ordering = ["site", "building", "floor", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["competition", "site", "building", "floor"],
                condition=models.Q(published__isnull=is_new),
                name=name,
            )
            for name, is_new in (("one_published_plan_of_a_floor", False), ("one_new_plan_of_a_floor", True))
        ]

    def __str__(self) -> str:
        where = f"site {self.site}" if self.site else f"building {self.building}"
        return f"{where}, floor {self.floor}"

    @property
    def place(self) -> tuple[str, int, int]:
        return self.site, self.building, self.floor

    @property
    def calibration(self) -> Calibration:
        return Calibration(
            self.name,
            self.floor,
            self.building,
            self.y,
            self.x,
            self.rotation,
            self.metres_per_pixel,
            COORDINATES[self.coordinates],
            self.site,
            self.pixel_aspect,
        )


class Attachment(SharedFile):
    """Any other file, or a link."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="attachments")
    title = models.CharField(max_length=200)
    link = models.URLField(max_length=1000, blank=True)
    name = models.CharField(max_length=200, blank=True)
    key = FileKeyField(blank=True)
    #: Only the list of transmitters has one. It holds their real addresses, so it is for organizers alone.
    original_key = FileKeyField(blank=True, default="")
    #: The id of the key under which the public copy is pseudonymised, as for a logfile.
    pseudonymised_with = models.CharField(max_length=16, blank=True, default="")
    size = models.BigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, blank=True)
    crc32 = models.BigIntegerField(default=0)
    published = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["title"]

    def __str__(self) -> str:
        return self.title


class FormerFile(models.Model):
    """What was published and has since been removed or changed. Teams may have kept it.

    Only organizers may learn of it.
    """

    #: The role of an attachment.
    OTHER = "other"

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="former_files")
    role = models.CharField(max_length=10, choices=[*Logfile.Role.choices, (OTHER, "Other")])
    name = models.CharField(max_length=200)
    original_name = models.CharField(max_length=500)
    #: The fingerprint of a removed logfile.
    fingerprint = models.JSONField(default=dict, blank=True)
    #: Rows of time, x and y.
    landmarks = models.JSONField(default=list, blank=True)
    #: The content of a file that can only be searched as text.
    key = FileKeyField(blank=True)

    def __str__(self) -> str:
        return f"former file {self.pk}"


class Release(models.Model):
    """The data as one publishing left it."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="releases")
    number = models.PositiveIntegerField()
    published = models.DateTimeField()
    #: The organizers' words on what changed.
    note = models.TextField(blank=True, max_length=2000)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["competition", "number"], name="one_release_of_a_number")
        ]

    def __str__(self) -> str:
        return f"data release {self.number}"


class ReleasedFile(models.Model):
    """One version of a file. A row serves all the releases that have that version."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="released_files")
    #: The number of the first release that has it, and of the first that no longer does.
    since = models.PositiveIntegerField()
    until = models.PositiveIntegerField(null=True, blank=True)
    folder = models.CharField(max_length=10)
    name = models.CharField(max_length=300)
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)
    crc32 = models.BigIntegerField()
    #: Its content is a stored file, or this text if it was made from tables. Withdrawing it empties both.
    key = FileKeyField(blank=True)
    text = models.TextField(blank=True)
    withdrawn = models.BooleanField(default=False)
    #: The logfile, plan or attachment that it belongs to, whose current access setting applies to it.
    logfile = models.ForeignKey(Logfile, models.SET_NULL, null=True, blank=True, related_name="versions")
    plan = models.ForeignKey(FloorPlan, models.SET_NULL, null=True, blank=True, related_name="versions")
    attachment = models.ForeignKey(
        Attachment, models.SET_NULL, null=True, blank=True, related_name="versions"
    )

    class Meta:
        ordering = ["folder", "name"]
        constraints = [
            models.UniqueConstraint(
                fields=["competition", "folder", "name", "since"], name="one_version_in_a_release"
            )
        ]

    def __str__(self) -> str:
        return f"{self.folder}/{self.name}"
