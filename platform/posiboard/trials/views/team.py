"""The page where a team gets its trials."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from posiboard.accounts.views import person
from posiboard.competitions.access import get_phase, team_of
from posiboard.submissions.services.submitting import obstacles
from posiboard.submissions.tries import phase_tries
from posiboard.trials.models import Trial
from posiboard.trials.selectors import modes_of, streamed_logfiles, timing_of, trials_of
from posiboard.trials.services.issuing import issue_trial
from posiboard_scoring.errors import InputError


@never_cache
@login_required
def page(request: HttpRequest, slug: str, phase: str) -> HttpResponse:
    found = get_phase(request.user, slug, phase)
    if not (modes := modes_of(found)):
        raise Http404("This phase gives no trials.")
    if not (team := team_of(request.user, found.competition)):
        return redirect("portal:dashboard", slug)
    if request.method == "POST":
        logfile, offline = request.POST.get("logfile", ""), "offline" in request.POST
        try:
            issue_trial(team, found, person(request), logfile, offline)
        except InputError as error:
            messages.error(request, " ".join(error.messages))
        return redirect(request.path)

    trials: dict[int, list[Trial]] = {}
    for trial in trials_of(team, found):
        trials.setdefault(trial.logfile_id, []).append(trial)
    tries, hindrances = phase_tries(team, found), obstacles(team, found, {})
    rows = []
    for each in streamed_logfiles(found) if found.has_started() else ():
        own, left = trials.get(each.pk, []), tries.get(each.name)
        held = {trial.offline for trial in own if not (found.has_hidden_truth and trial.submission_id)}
        may_ask = not hindrances and (left is None or left.left)
        rows.append(
            {
                "logfile": each,
                "tries": left,
                "trials": own,
                "offers": [mode for mode in modes if may_ask and mode not in held],
            }
        )
    context = {
        "competition": found.competition,
        "tab": "team",
        "phase": found,
        "online": False in modes,
        "offline": True in modes,
        "timing": timing_of(found.competition),
        "obstacles": hindrances,
        "rows": rows,
        "server": f"{settings.SITE_URL}/evaalapi/",
    }
    return render(request, "trials/team.html", context)
