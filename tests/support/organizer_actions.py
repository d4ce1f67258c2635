"""An organizer, teams and contributors who do whatever a seed tells them. The site may refuse any of it."""

import itertools
import random
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from posiboard.competitions.models import Team
from posiboard.competitions.services import disclosing, extensions, members, setup, teams
from posiboard.contributions.models import Contribution
from posiboard.contributions.services import reviewing
from posiboard.datasets.models import Landmark
from posiboard.datasets.services import (
    extras,
    labels,
    logfiles,
    pseudonymising,
    publishing,
    replacing,
    sharing,
    transmitters,
    truth,
)
from posiboard.events.services import announce, create_event
from posiboard.messaging import services as messaging
from posiboard.submissions.services import submitting
from posiboard.submissions.services.grants import grant_try
from posiboard.submissions.services.rescoring import rescore
from posiboard.submissions.services.voiding import void_submission
from posiboard.surveying.services.walks import start_placing
from posiboard.trials.models import Trial
from posiboard.trials.services import organizing
from posiboard_scoring.errors import InputError
from posiboard_scoring.floormap import Calibration, format_calibrations
from posiboard_scoring.submission.reading import Upload
from tests.support import raw_walks, registering
from tests.support.files import TRUTH_CSV, png
from tests.support.site import incoming, make_phase, make_team, make_user, member_of, organizer_of, run_jobs
from tests.support.trials import Wire, near_truth
from tests.support.walks import estimates_csv, logfile_text, position

ODD_TEXTS = ("", 'He said """\\no"""\r\n', "\n\t🧭\x7f")
NAMES = (
    "walk",
    "Walk",
    "logfile03",
    "a/walk",
    "b/walk",
    "so\N{COMBINING ACUTE ACCENT}tano",
    " GT_x",
    "~ a.b ",
)


class Organizer:
    """Each method that starts with `do_` is an action."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.phase = make_phase(
            preset=self.pick(["ipin2016", "ipin2023"]),
            published=seed % 4 > 0,
            results=self.pick(["live", "sealed"]),
            takes=("uploads", "offline-trials", "online-trials")[seed % 3],
            closes=timezone.now() + timedelta(days=1),
        )
        self.competition = self.phase.competition
        self.numbers = itertools.count(10)

    def try_everything(self, times):
        """Each action so many times, in a random order."""
        actions = [name for name in dir(self) if name.startswith("do_")] * times
        for action in self.random.sample(actions, len(actions)):
            self.act(action)

    def act(self, action):
        self.competition.refresh_from_db()
        self.phase.refresh_from_db()
        with suppress(InputError):
            getattr(self, action)()
        if self.random.random() < 0.7:
            run_jobs()

    def any_of(self, rows):
        if not (found := list(rows.order_by("pk"))):
            raise InputError("There is none.")
        return self.pick(found)

    def a_landmark(self):
        return self.any_of(Landmark.objects.filter(logfile__competition=self.competition))

    def a_logfile(self):
        return self.any_of(self.competition.logfiles)

    def a_team(self):
        return self.any_of(self.competition.teams)

    def a_new_team(self):
        return make_team(self.phase, f"Team {next(self.numbers)}")

    def a_text(self):
        return f"Why{self.pick(ODD_TEXTS)}"

    def some_of(self, rows):
        return rows.filter(pk__in=[self.any_of(rows).pk, self.any_of(rows).pk])

    def do_upload(self):
        walk = next(self.numbers)
        ending = self.pick(
            ["", "\nFUSE;20;1", "\nFUSE;20;{:.9f};{:.9f}".format(*position(walk, 3)), "\nPOSI;9;x"]
        )
        text = logfile_text(walk, landmark_times=self.pick([(), (2, 9), (2, 9)])) + ending.encode()
        file = incoming(self.pick(NAMES) + self.pick([".txt", ".log"]), text)
        role = self.pick(["training", "validation", "evaluation", "evaluation"])
        logfiles.receive_logfiles(self.competition, None, role, [file])

    do_upload_more = do_upload

    def do_remove_logfile(self):
        logfiles.remove_logfile(self.a_logfile(), None)

    def do_approve_tag(self):
        logfiles.approve_tags(self.competition, None, ["FUSE"])

    def do_withdraw_tag(self):
        logfiles.withdraw_tag(self.competition, None, "FUSE")

    def do_replace_truth(self):
        truth.replace_truth(self.a_logfile(), None, incoming("GT.csv", TRUTH_CSV))

    def do_correct(self):
        fields = self.pick([{"latitude": 0, "longitude": 0}, {"time": 7.0}, {"time": -1e9}, {"floor": -3}])
        truth.correct_landmark(self.a_landmark(), None, "a slip", **fields)

    def do_exclude(self):
        truth.exclude_landmark(self.a_landmark(), None, self.pick(["in a lift", ""]))

    def do_add_map(self):
        name = self.pick(NAMES) + self.pick([".png", ""])
        placing = Calibration(name, self.pick([0, 1]), 10, *position(1, 0), 0, 0.5)
        extras.add_floor_plan(self.competition, None, placing, incoming(name, png()))

    def do_attach(self):
        name = self.pick([*NAMES, "competition.toml"])
        extras.add_attachment(self.competition, None, "Notes", file=incoming(name, self.pick([b"", b"1"])))

    def do_remove_extra(self):
        rows = self.pick([self.competition.floor_plans, self.competition.attachments])
        extras.remove_extra(self.any_of(rows), None)

    def do_publish(self):
        publishing.publish(self.competition, None)

    def do_change_rules(self):
        setup.change_competition(self.competition, None, numbers={"floor_penalty": self.pick([0, 4, 15])})

    def do_change_texts(self):
        text = self.pick(ODD_TEXTS)
        setup.change_competition(self.competition, None, terms=text)
        setup.announce(self.competition, None, "News", text)

    def do_add_phase(self):
        kind, opens = self.pick(["validation", "final", "open"]), timezone.now() - timedelta(days=9)
        setup.add_phase(self.competition, None, slug=self.pick(["rows", "other"]), kind=kind, opens=opens)

    def do_close(self):
        days = self.pick([-1, 1]) if self.phase.submissions.exists() else 1
        setup.change_phase(self.phase, None, closes=timezone.now() + timedelta(days=days))

    def do_release(self):
        disclosing.release_truth(self.competition, None)

    def do_submit(self):
        walks = (1, 2) if self.competition.preset == "ipin2016" else (self.pick([1, 2]),)
        file = Upload("run.csv", estimates_csv(self.random.random(), walks=walks))
        if self.phase.takes == "uploads":
            submitting.submit(self.a_new_team(), self.phase, [file])
            return
        # At this slowdown a trial may run faster than real time.
        organizing.set_timing(self.competition, None, slowdown=2)
        team = self.a_new_team()
        for walk in walks:
            self.run_trial(Wire.of(team, self.phase, f"logfile0{walk}"))

    def run_trial(self, trial):
        """It may be left running."""
        text = self.pick([near_truth(3), near_truth(3), "lost", "0;0;0"])
        if self.phase.takes == "offline-trials":
            trial.get("nextdata?offline")
            if self.random.random() < 0.8:
                trial.post(f"1.0,{text}\n")
        else:
            for _ in range(self.pick([0, 2, 5, 5, 5, 5])):
                trial.get(f"nextdata?horizon=9&position={text}")

    do_submit_more = do_submit

    def do_judge(self):
        team = self.a_team()
        grant_try(team, self.phase, None, "our fault")
        teams.set_team_status(team, None, Team.Status.DISQUALIFIED)

    def do_rescore(self):
        rescore(self.phase, None)

    def do_reset_trial(self):
        organizing.reset_trial(self.any_of(Trial.objects.exclude(started=None)), None, self.a_text())

    def do_set_up_trials(self):
        latitude, longitude = position(1, 0)
        organizing.set_initial_position(
            self.a_logfile(), None, longitude=longitude, latitude=latitude, floor=1
        )

    def do_void(self):
        submission = self.any_of(self.phase.submissions)
        void_submission(submission, None, self.a_text(), give_back=self.pick([True, False]))

    def do_extend(self):
        extensions.extend_deadline(self.a_team(), self.phase, None, timezone.now() + timedelta(days=3))

    def do_reveal(self):
        disclosing.reveal(self.phase, None, timezone.now() + timedelta(days=self.pick([0, 2])))

    def do_rename_team(self):
        members.rename_team(self.a_team(), organizer_of(self.phase), self.pick(NAMES))

    def do_ask(self):
        team = self.a_new_team()
        question = messaging.ask(team, member_of(team), self.pick(NAMES), self.a_text())
        messaging.publish_answer(question, None, "Floors", self.a_text(), self.a_text())

    def do_register(self):
        team = self.a_new_team()
        registering.ask_questions(self.competition)
        registering.answer(team, phones=self.a_text())

    def do_replace_logfile(self):
        file = incoming(f"{self.pick(NAMES)}.txt", logfile_text(self.pick([1, 2, 9, next(self.numbers)])))
        replacing.receive_replacement(self.a_logfile(), None, [file], keep_landmarks=self.pick([True, False]))

    def do_share(self):
        rows = self.pick(
            [self.competition.logfiles, self.competition.floor_plans, self.competition.attachments]
        )
        access = {"access": self.pick(["", "public", "teams"]), "pass_on": self.pick([None, True, False])}
        sharing.set_access(self.competition, None, self.some_of(rows), **access)

    def do_describe(self):
        chosen = self.some_of(self.competition.logfiles)
        sharing.describe(self.competition, None, chosen, venue=self.pick(NAMES), credit=self.pick(NAMES))
        sharing.set_group(self.competition, None, chosen, self.pick(["", "East [1]", "a.b"]))

    def do_label(self):
        landmark, label = self.a_landmark(), self.pick(["lift", "Stairs, up"])
        chosen = Landmark.objects.filter(pk=landmark.pk)
        labels.label_landmarks(landmark.logfile, None, chosen, label, everywhere=True)
        labels.label_logfiles(self.competition, None, self.some_of(self.competition.logfiles), "bag")
        labels.set_left_out(self.competition, None, self.pick([label, "bag"]), True)

    def do_pseudonymise(self):
        pseudonymising.set_pseudonymising(self.competition, None, not self.competition.pseudonymise)

    def do_list_transmitters(self):
        rows = "minor,latitude,longitude,floor\n1,{},{},1".format(*position(next(self.numbers), 30))
        transmitters.receive_transmitters(self.competition, None, incoming("beacons.csv", rows.encode()))

    def do_contribute(self):
        raw_walks.open_to_contributions(self.competition)
        walk = next(self.numbers)
        files = {"walk.txt": raw_walks.zeroed(logfile_text(walk))}
        if self.random.random() < 0.5:
            placing = format_calibrations([Calibration("own.png", 1, 10, *position(walk, 0), 0, 2)])
            files |= {"own.png": png(), "own.cal": placing.encode()}
        raw_walks.send(raw_walks.contribute(self.competition, make_user(), files, raw_walks.true_marks(walk)))

    def do_review(self):
        contribution = self.any_of(reviewing.contributions_to(self.competition))
        if self.random.random() < 0.7:
            reviewing.accept(contribution, None, self.pick([None, 40]))
        else:
            reviewing.reply(contribution, None, Contribution.Status.CHANGES, self.a_text())

    def do_place_landmarks(self):
        start_placing(self.a_logfile())

    def do_hold_event(self):
        if self.competition.event is None:
            create_event(self.competition, organizer_of(self.phase), slug="fair", title="Fair", year=2030)
        announce(self.competition.event, None, "News", self.a_text())

    def do_quote_result(self):
        quoted = [{"name": self.pick(NAMES).strip(), "score": 4.5, "citation": "A made-up paper"}]
        setup.change_competition(self.competition, None, quoted_results=quoted)
