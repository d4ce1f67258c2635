"""The form on which organizers hand in a team's files."""

from typing import Any, cast

from django import forms
from django.conf import settings

from posiboard.competitions.models import Competition, Phase, Team
from posiboard.competitions.wording import files_in_words
from posiboard.organizer.forms.data import FilesField
from posiboard.organizer.forms.widgets import LongSelect
from posiboard_scoring.reading.findings import size_in_words


class SubmitForTeamForm(forms.Form):
    team = forms.ModelChoiceField(
        Team.objects.none(), empty_label="Choose an approved team", widget=LongSelect
    )
    phase = forms.ModelChoiceField(Phase.objects.none(), empty_label=None, to_field_name="slug")
    uploads = FilesField()
    check_only = forms.BooleanField(label="Only check the files, and spend no try", required=False)

    def __init__(self, *arguments: Any, competition: Competition, **options: Any) -> None:
        phases = competition.phases.filter(takes=Phase.Takes.UPLOADS)
        running = [each for each in phases if each.has_started() and not each.has_closed()]
        super().__init__(*arguments, **options)
        self.initial["phase"] = running[-1].slug if running else None
        teams = competition.teams.filter(status=Team.Status.APPROVED).order_by("name")
        for name, rows in (("team", teams), ("phase", phases)):
            cast("forms.ModelChoiceField[Any]", self.fields[name]).queryset = rows
        limit = size_in_words(settings.SUBMISSION_LIMIT)
        self.fields["uploads"].help_text = f"{files_in_words(competition.rules)} Up to {limit}."
