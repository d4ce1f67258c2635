"""Forms for a competition's settings and phases."""

from typing import Any

from django import forms

from posiboard.competitions.allowance import MOST_A_DAY, MOST_IN_ALL
from posiboard.competitions.models import Announcement, Competition, Phase
from posiboard.competitions.visibility import SAFE_TRIES
from posiboard.datasets.leaks import Secrets
from posiboard.organizer.forms.instants import InstantField
from posiboard_scoring.rules import ADJUSTABLE, IPIN2016, PRESETS, Rules


def _preset_in_words(rules: Rules) -> str:
    tries = f"{rules.tries} tries" if rules.pooled else f"{rules.tries} try for each logfile; live trials"
    return f"{rules.describe()}; {tries}."


def _preset_field() -> forms.ChoiceField:
    choices = {name: _preset_in_words(rules) for name, rules in PRESETS.items()}
    return forms.ChoiceField(label="Rules", choices=choices, widget=forms.RadioSelect, initial=IPIN2016.name)


def _refuse_leaks(form: forms.BaseForm, competition: Competition, *fields: str) -> None:
    secrets = Secrets(competition)
    for field in fields:
        if cause := secrets.in_text(form.cleaned_data.get(field, "")):
            form.add_error(field, f"This text is public. {cause}")


class NewCompetitionForm(forms.ModelForm[Competition]):
    preset = _preset_field()

    class Meta:
        model = Competition
        fields = ["title", "slug", "preset"]
        labels = {"slug": "Short name"}
        help_texts = {"slug": "For addresses and commands: letters, digits and hyphens, as in ipin-2030."}
        error_messages = {"slug": {"unique": "Another competition has this short name."}}


class DetailsForm(forms.ModelForm[Competition]):
    class Meta:
        model = Competition
        fields = [
            "title",
            "slug",
            "description",
            "terms",
            "citation",
            "licence",
            "teams_need_approval",
            "downloads_need_approval",
        ]
        labels = {"slug": "Short name", "teams_need_approval": "Teams need approval before they submit"}
        help_texts = {"slug": "It cannot change once published.", "licence": "Such as CC BY 4.0."}
        error_messages = NewCompetitionForm.Meta.error_messages
        widgets = {"citation": forms.Textarea({"rows": 3}), "terms": forms.Textarea({"rows": 6})}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["slug"].disabled = self.instance.published is not None

    def clean(self) -> None:
        super().clean()
        _refuse_leaks(self, self.instance, "title", "description", "terms", "citation")


class RulesForm(forms.Form):
    preset = _preset_field()
    floor_penalty = forms.FloatField(label="Floor penalty in metres", required=False, min_value=0)
    building_penalty = forms.FloatField(label="Building penalty in metres", required=False, min_value=0)
    percentile = forms.FloatField(label="Percentile of the errors that is the score", required=False)
    pace = forms.FloatField(label="Seconds between estimates", required=False)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for number in ADJUSTABLE:
            presets = {rules.numbers[number]: name for name, rules in PRESETS.items()}
            usual = (f"{value:g}" + f" under {name}" * (len(presets) > 1) for value, name in presets.items())
            self.fields[number].help_text = f"Left empty, it is {' and '.join(usual)}."

    @property
    def numbers(self) -> dict[str, float]:
        return {name: self.cleaned_data[name] for name in ADJUSTABLE if self.cleaned_data[name] is not None}


class PhaseForm(forms.Form):
    kind = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices={
            Phase.Kind.VALIDATION: "Validation: practice on logfiles whose landmarks are public",
            Phase.Kind.FINAL: "Final: the competition itself, on hidden landmarks",
            Phase.Kind.OPEN: "Open: a lasting benchmark on the same hidden landmarks, after the final",
        },
    )
    slug = forms.SlugField(
        label="Short name", max_length=50, help_text="For addresses and commands, such as final."
    )
    opens = InstantField(help_text="Its logfiles can be downloaded from then on.")
    closes = InstantField(
        required=False,
        help_text="The time at which a file is received counts. Leave it empty for no deadline.",
    )
    results = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices={
            Phase.Results.SEALED: "Sealed: nobody but the organizers sees a result until you reveal them",
            Phase.Results.LIVE: "Live: the leaderboard shows results as they come",
        },
    )
    tries = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=10_000,
        help_text="Left empty: no limit in a validation phase, as the rules say in a final, and "
        f"{MOST_IN_ALL} in an open phase. With more than {SAFE_TRIES} on hidden landmarks, teams see only a "
        f"rounded score, and while it shows they have at most {MOST_A_DAY} a day and {MOST_IN_ALL} in all.",
    )
    takes = forms.ChoiceField(
        choices=Phase.Takes.choices,
        help_text="Trials run through the EvaalAPI, and not in a validation phase.",
    )

    def __init__(self, *arguments: Any, rules: Rules, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if rules.pooled:
            del self.fields["takes"]


class AnnouncementForm(forms.ModelForm[Announcement]):
    class Meta:
        model = Announcement
        fields = ["title", "text"]
        widgets = {"text": forms.Textarea({"rows": 5})}

    def clean(self) -> None:
        super().clean()
        _refuse_leaks(self, self.instance.competition, "title", "text")


class InvitationForm(forms.Form):
    label = forms.CharField(label="Whom it is for", max_length=100, help_text="A name, for the audit log.")
