"""Which change brings something about."""

from bisect import bisect_left
from collections.abc import Callable
from itertools import groupby

from ptosim.engine.revisions.revision import Revision


def blame(old: Revision, new: Revision, shows: Callable[[Revision], bool]) -> Revision:
    """The revision as the change left it after which `shows` holds. It does of `new`, not of `old`.

    What one release breaks the next may mend, so releases are tried from the last.
    """
    releases = [list(steps) for _, steps in groupby(new.history(old), lambda each: each.name)]
    while len(releases) > 1 and shows(releases[-2][-1]):
        releases.pop()
    steps = releases[-1]
    return steps[bisect_left(steps, True, hi=len(steps) - 1, key=shows)]
