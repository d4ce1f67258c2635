"""Walks as the app writes them, and contributions of them. All are made up."""

import re

from posiboard.competitions.services import setup
from posiboard.contributions.services import offering, reviewing
from posiboard.surveying.services.walks import save_marks
from tests.support import site
from tests.support.walks import LANDMARK_TIMES, logfile_text, position

LICENCE = "CC BY 4.0"


def zeroed(logfile):
    return re.sub(rb"(?m)^(POSI;[^;]+;[^;]+);[^\r\n]*", rb"\1;0.0;0.0;0;0", logfile)


def true_marks(walk, building=10):
    return [[*position(walk, time)[::-1], 1, building] for time in LANDMARK_TIMES]


def open_to_contributions(competition):
    setup.change_competition(competition, None, licence=LICENCE)
    reviewing.set_open(competition, None, True)


def add_files(contribution, files):
    uploads = [site.incoming(name, data) for name, data in files.items()]
    others = offering.add_files(contribution, contribution.workspace.owner, uploads)
    site.run_jobs()
    return others


def contribute(competition, user, files=None, marks=None, venue="Old library"):
    """A contribution that is ready to be sent: one walk, with every press placed."""
    contribution = offering.start(competition, user, venue)
    add_files(contribution, files or {"walk.txt": zeroed(logfile_text(7))})
    walk = contribution.workspace.walks.get()
    save_marks(walk, user, walk.version, marks or true_marks(7))
    return contribution


def send(contribution):
    details = {"venue": contribution.venue, "phone": "A phone", "credit": "A student", "licence": LICENCE}
    offering.send(contribution, contribution.workspace.owner, **details)
    return contribution
