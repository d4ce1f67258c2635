"""Forms for what organizers do while a competition runs."""

from datetime import datetime
from typing import Any, cast

from django import forms
from django.utils import timezone

from posiboard.competitions.models import Competition, Phase, Team
from posiboard.organizer.forms.instants import InstantField
from posiboard.organizer.forms.widgets import LongSelect
from posiboard.submissions.models import Submission


class ConfirmationForm(forms.Form):
    understood = forms.BooleanField(
        label="I understand that this cannot be taken back",
        error_messages={"required": "Tick the box to go on."},
    )


class RevealForm(ConfirmationForm):
    when = forms.ChoiceField(widget=forms.RadioSelect, choices={"now": "Now", "later": "At a set time"})
    at = InstantField(label="The set time", required=False)
    field_order = ["when", "at"]

    def clean(self) -> None:
        when, at = self.cleaned_data.get("when"), self.cleaned_data.get("at")
        if "at" in self.errors:
            return
        if when == "later" and (at is None or at <= timezone.now()):
            self.add_error("at", "Give a time in the future.")
        if when == "now" and at:
            self.add_error("at", "You chose to reveal now, but gave a time. Clear it, or choose a set time.")

    @property
    def moment(self) -> datetime:
        at: datetime | None = self.cleaned_data["at"]
        return at or timezone.now()


class RescoreForm(forms.Form):
    reason = forms.CharField(
        required=False,
        max_length=500,
        help_text="The board shows this. Left empty, it says whether the rules or the truth have changed.",
    )


class VoidForm(forms.Form):
    reason = forms.CharField(max_length=500, help_text="The team reads this.")
    give_back = forms.BooleanField(label="Give the try back", required=False)


class SubmissionFilter(forms.Form):
    phase = forms.ModelChoiceField(Phase.objects.none(), required=False, empty_label="All phases")
    team = forms.ModelChoiceField(
        Team.objects.none(), required=False, empty_label="All teams", widget=LongSelect
    )
    status = forms.ChoiceField(choices=[("", "Any status"), *Submission.Status.choices], required=False)

    def __init__(self, *arguments: Any, competition: Competition, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name, rows in (("phase", competition.phases.all()), ("team", competition.teams.order_by("name"))):
            cast("forms.ModelChoiceField[Any]", self.fields[name]).queryset = rows

    def conditions(self) -> dict[str, Any]:
        """The filter conditions. A value that is not among the choices filters nothing."""
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}
