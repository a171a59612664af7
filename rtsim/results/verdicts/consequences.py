"""What objectives that are not met would mean, in plain words."""

import math
from collections import Counter
from collections.abc import Sequence

from rtsim.results.verdicts.judgement import Judgement
from rtsim.results.wording import format_figure, joined

_MOST_CLAUSES = 3
_WOULD = {
    "miss_ratio": "{of} would miss {value} of its deadlines",
    "error_ratio": "{of} would drop {value} of its jobs",
    "consecutive_misses": "{of} would miss {value} deadlines in a row",
    "max": "the slowest job of {of} would take {value}",
}


def consequences(judgements: Sequence[Judgement]) -> str:
    rest = Counter(judgement.verdict == "undecided" for judgement in judgements[_MOST_CLAUSES:])
    more = (f"{count} more {'stayed undecided' if is_open else 'would not hold'}" for is_open, count in rest.items())
    return joined([*map(_clause, judgements[:_MOST_CLAUSES]), *more])


def _clause(judgement: Judgement) -> str:
    of, limit, value = judgement.of, format_figure(judgement.figure, judgement.limit), judgement.value
    why = f" ({judgement.reason})" * bool(judgement.reason)
    if judgement.verdict == "undecided":
        return f"the runs could not show that {of} keeps to {judgement.bound}{why}"
    if value == math.inf:
        return f"{of} would drop too many jobs to keep to {judgement.bound}"
    if value is None or value <= judgement.limit:
        return f"{of} would not keep to {judgement.bound}{why}"
    words = _WOULD.get(judgement.figure, "the {figure} of {of} would be {value}")
    return f"{words.format(of=of, figure=judgement.figure, value=judgement.shown)} (the limit is {limit})"
