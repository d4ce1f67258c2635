"""Opening a competition to contributions, and the list of them. `fieldwork` has each one's page."""

from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse

from posiboard.accounts.views import person
from posiboard.competitions.models import Competition
from posiboard.contributions.models import Contribution
from posiboard.contributions.services import reviewing
from posiboard.core.replies import paged
from posiboard.organizer.views.common import organizing, redirect_to, reporting_outcome, show


@organizing
def listing(request: HttpRequest, competition: Competition) -> HttpResponse:
    if (wanted := request.POST.get("open")) is not None:
        is_open = wanted == "yes"
        with reporting_outcome(request, f"Contributions are {'open' if is_open else 'closed'}."):
            reviewing.set_open(competition, person(request), is_open)
        return redirect_to(request, competition, "contributions")
    waiting_first = Case(When(status=Contribution.Status.SENT, then=0), default=1)
    rows = reviewing.contributions_to(competition).order_by(waiting_first, "-pk")
    return show(request, competition, "contributions", page=paged(request, rows))
