"""Height from the barometer, and the floors that fit it.

Phones and days differ by tens of metres' worth of pressure, so only changes within a logfile are used.
"""

from collections.abc import Iterable

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d

from posiboard_baselines.motion.samples import even_clock, readings
from posiboard_baselines.task import Recording, Walk
from posiboard_scoring.track import Floats, Integers

#: Metres over which the air's pressure falls by a factor of e, at room temperature.
SCALE_HEIGHT = 8_500.0
PLAUSIBLE_MILLIBARS = (300, 1_200)
#: Metres from floor to floor, where no training walk changes floor; and what a measured one may be.
USUAL_STOREY, PLAUSIBLE_STOREY = 3.5, (2.0, 10.0)
#: Samples a second, and the seconds over which doors and gusts are smoothed away.
_RATE, _SMOOTHING = 4, 3
#: Metres: the grain of the barometer's zero, and the scatter of heights on one floor.
_GRAIN, _SCATTER = 0.5, 0.8
#: In log-likelihood: a change of floor, a shift of the zero by one grain, and the most that one height can say.
_FLOOR_CHANGE, _ZERO_SHIFT, _MOST_MISFIT = 6.0, 10.0, 3.0
#: Grains by which a change of floor may differ from the elevations, which are only a guess.
_MOST_STOREY_ERROR = 3
#: The rows over which a climb shows.
_CLIMB_ROWS = 9


def read_heights(logfile: Recording, times: Floats) -> Floats | None:
    """Metres above the logfile's start at each time. None without a barometer."""
    if (found := readings(logfile, "PRES", ("pressure",))) is None:
        return None
    time, pressure = found[0], found[1][:, 0]
    sound = (pressure > PLAUSIBLE_MILLIBARS[0]) & (pressure < PLAUSIBLE_MILLIBARS[1])
    if not sound.any():
        return None
    clock = even_clock(logfile, _RATE)
    height = np.interp(clock, time[sound], -SCALE_HEIGHT * np.log(pressure[sound]))
    height = median_filter(height, _RATE * _SMOOTHING + 1, mode="mirror")
    heights: Floats = np.interp(times, clock, height - height[0])
    return heights


def storey_height(walks: Iterable[Walk]) -> float:
    """Metres from one floor to the next, as the barometer saw it between landmarks."""
    storeys: list[float] = []
    for walk in walks:
        landmarks = walk.landmarks
        changes = (np.diff(landmarks.floor) != 0) & (np.diff(landmarks.building) == 0)
        if changes.any() and (heights := read_heights(walk.logfile, landmarks.time)) is not None:
            storeys += list(np.diff(heights)[changes] / np.diff(landmarks.floor)[changes])
    plausible = [each for each in storeys if PLAUSIBLE_STOREY[0] <= each <= PLAUSIBLE_STOREY[1]]
    return float(np.median(plausible)) if plausible else USUAL_STOREY


def likeliest_floors(evidence: Floats, heights: Floats | None, elevations: Floats) -> Integers:
    """The Viterbi path through the columns of `evidence`: log-likelihoods, in a row for every second or two.

    `heights` has the barometer's metres for each row, and `elevations` those of each column's floor. The
    barometer's zero is unknown and drifts with the weather, so it is part of the state.
    """
    # On the grain, or rounding would favour some floors over others.
    elevations = np.rint(elevations / _GRAIN) * _GRAIN
    zeros = scatter = np.zeros(1)
    if heights is not None:
        # On the stairs no floor fits, which must not be a reason to invent more of them.
        climbed = maximum_filter1d(heights, _CLIMB_ROWS) - minimum_filter1d(heights, _CLIMB_ROWS)
        scatter = np.maximum(_SCATTER, 1.5 * climbed - _SCATTER)
        zeros = np.arange(heights.min() - elevations.max(), heights.max() - elevations.min() + _GRAIN, _GRAIN)
    expected = elevations[:, None] + zeros
    floors, columns = np.indices(expected.shape)
    shifts = np.arange(-_MOST_STOREY_ERROR, _MOST_STOREY_ERROR + 1)[:, None, None]
    shifted = np.clip(columns + shifts, 0, len(zeros) - 1)
    staying = floors * len(zeros) + shifted
    best = np.zeros(expected.shape)
    came_from = np.empty((len(evidence), *expected.shape), dtype=np.min_scalar_type(expected.size))
    for row, of_floors in enumerate(evidence):
        changing = best.argmax(axis=0)[shifted] * len(zeros) + shifted
        origins = np.stack([staying, changing])
        costs = np.where(origins == staying, _ZERO_SHIFT * np.abs(shifts), _FLOOR_CHANGE + np.abs(shifts))
        options = (best.take(origins) - costs).reshape(-1, *expected.shape)
        came_from[row] = origins.reshape(options.shape)[options.argmax(axis=0), floors, columns]
        best = options.max(axis=0) + of_floors[:, None]
        if heights is not None:
            best -= np.minimum(((heights[row] - expected) / scatter[row]) ** 2 / 2, _MOST_MISFIT)
    states = np.empty(len(evidence), dtype=np.int64)
    state = int(best.argmax())
    for row in reversed(range(len(evidence))):
        states[row], state = state, came_from[row].flat[state]
    return states // len(zeros)
