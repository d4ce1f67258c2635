from typing import Any

from django import template
from django.contrib.auth.models import AnonymousUser

from posiboard.competitions.access import is_organizer
from posiboard.competitions.models import Competition

register = template.Library()


@register.simple_tag(takes_context=True)
def organizes(context: dict[str, Any], competition: Competition) -> bool:
    return is_organizer(context.get("user") or AnonymousUser(), competition)
