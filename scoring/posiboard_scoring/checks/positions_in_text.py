"""Finds hidden landmarks among the numbers of any text.

A table of metres to the centimetre is bound to hit a few by chance. Its near misses tell how many.
"""

import re
from collections.abc import Sequence

import numpy as np

from posiboard_scoring.arrays import Floats
from posiboard_scoring.checks.nearby import PointIndex, points_of
from posiboard_scoring.track import Track

#: Fewer decimals than these say too little: a centimetre in metres, and a decimetre in degrees.
_LEAST_DECIMALS, _FEWER_THAN_WRITTEN = 2, 3
#: A near miss is within this many steps of the last of those decimals.
_NEAR_STEPS = 50
#: People mark and type positions on grids of these many steps, so those values meet more often.
_GRIDS = (5, 10, 25, 50, 100)
#: A search reports hits that chance gives less often than this.
_BY_CHANCE = 0.002
_DECIMAL = r"(?<![\d.])(?:\d{1,9}\.\d{1,20}|(?<!,)\d{1,9},\d{1,20}(?![.,]?\d))"
_TIME = re.compile(rf"{_DECIMAL}|(?<![\d.])\d{{5,10}}(?:\.\d{{1,20}})?(?!\d)")
_FINE_TIME = re.compile(r"\d{5}|[.,]\d{3}")
_CHARACTERS_TO_A_TIME = 120


class HiddenPositions:
    """The hidden positions to search for, in either order and with either sign."""

    def __init__(self, hidden: Sequence[Track], public: Sequence[Track]) -> None:
        """`hidden` holds at least one landmark."""
        self.finest = hidden[0].coordinates.decimals - 1
        self.coarsest = max(_LEAST_DECIMALS, hidden[0].coordinates.decimals - _FEWER_THAN_WRITTEN)
        places, of_landmark = np.unique(_unsigned(points_of(hidden)), axis=0, return_inverse=True)
        self.places, self.public = PointIndex(places), PointIndex(_unsigned(points_of(public)))
        self.times: list[set[float]] = [set() for _ in places]
        times = np.concatenate([each.time for each in hidden]).tolist()
        for place, time in zip(of_landmark.ravel().tolist(), times, strict=True):
            self.times[place].add(round(time, 3))
        self.radius = _NEAR_STEPS * 10.0**-self.coarsest
        self._values = np.unique(places)
        # Degrees start alike all over a venue, and a text is quickly searched for those starts.
        shared_decimals = self.coarsest - 4
        edges = np.concatenate([self._values - self.radius, self._values + self.radius]).clip(0)
        starts = (
            {f"{each:.9f}"[: shared_decimals - 9] for each in edges.tolist()} if shared_decimals > 0 else ()
        )
        self._starts = sorted({*starts, *(each.replace(".", ",") for each in starts)})

    def numbers_in(self, text: str) -> tuple[Floats, Floats, list[int]]:
        """The values, decimals and places in the text of the numbers that are near a hidden coordinate."""
        starts = "|".join(re.escape(start) for start in self._starts if start in text)
        pattern = rf"(?:{starts})\d{{1,20}}" if self._starts else _DECIMAL
        matches = list(re.finditer(pattern, text)) if starts or not self._starts else []
        numbers = [match[0].replace(",", ".") for match in matches]
        values = np.array(numbers, dtype=np.float64)
        after = np.searchsorted(self._values, values - self.radius)
        rows = np.flatnonzero(np.searchsorted(self._values, values + self.radius, side="right") > after)
        decimals = [len(numbers[row].partition(".")[2]) for row in rows.tolist()]
        return values[rows], np.array(decimals, dtype=np.float64), [matches[row].start() for row in rows]


class PositionSearch:
    """Reads one text, in as many pieces as it takes."""

    def __init__(self, hidden: HiddenPositions) -> None:
        self._hidden = hidden
        self._hits: set[int] = set()
        self._expected_hits = 0.0
        self._with_time = self._with_fine_time = False

    @property
    def found_position(self) -> bool:
        """A hidden position that the text holds and that no public landmark has."""
        from scipy.special import pdtrc

        return bool(self._hits) and bool(pdtrc(len(self._hits) - 1, self._expected_hits) < _BY_CHANCE)

    @property
    def found_position_and_time(self) -> bool:
        return self._with_fine_time or (self._with_time and self._expected_hits < 0.1)

    def read(self, text: str) -> None:
        hidden = self._hidden
        values, decimals, starts = hidden.numbers_in(text)
        decimals = np.maximum(decimals[:-1], decimals[1:]).clip(max=hidden.finest)
        rows = np.flatnonzero(decimals >= hidden.coarsest)
        pairs, steps = _unsigned(np.column_stack((values[rows], values[rows + 1]))), 10.0 ** -decimals[rows]
        near = hidden.places.count_near(pairs, hidden.radius)
        kept = near > 0
        rows, pairs, steps, near = rows[kept], pairs[kept], steps[kept], near[kept]
        chances = self._chances(pairs, steps)
        is_round = chances > 0.3
        distinct = np.unique(pairs, axis=0, return_index=True)[1]
        self._expected_hits += float((near * chances * ~is_round)[distinct].sum())

        hits, places = hidden.places.pairs_near(pairs, 0.501 * steps)
        is_secret = hidden.public.count_near(pairs[hits], 0.501 * steps[hits]) == 0
        self._hits.update(places[is_secret & ~is_round[hits]].tolist())
        for hit, place in zip(hits.tolist(), places.tolist(), strict=True):
            start = starts[rows[hit]]
            around = _TIME.findall(text, max(0, start - _CHARACTERS_TO_A_TIME), start + _CHARACTERS_TO_A_TIME)
            for time in around:
                if (seconds := round(float(time.replace(",", ".")), 3)) and seconds in hidden.times[place]:
                    self._with_time |= not is_round[hit]
                    self._with_fine_time |= bool(_FINE_TIME.search(time))

    def _chances(self, pairs: Floats, steps: Floats) -> Floats:
        """For each pair that is near a hidden position, the chance that it hits it by accident."""
        for grid in np.multiply(_GRIDS, 10.0**-self._hidden.coarsest):
            is_on_grid = (np.abs(pairs / grid - np.rint(pairs / grid)) < 1e-4).all(axis=1)
            steps = np.where(is_on_grid, grid, steps)
        return (steps / (2 * self._hidden.radius)) ** 2


def _unsigned(points: Floats) -> Floats:
    return np.sort(np.abs(points), axis=1)
