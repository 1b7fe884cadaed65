"""Line numbers, written briefly."""

from collections.abc import Callable, Iterable

MAX_RANGES = 40


def line_ranges(lines: Iterable[int], is_blank: Callable[[int], bool] = lambda _: False) -> str:
    """As in "1-20, 31". Blank lines do not end a range. Past the limit, the last takes the rest."""
    runs: list[list[int]] = []
    for line in lines:
        if runs and (len(runs) == MAX_RANGES or all(map(is_blank, range(runs[-1][1] + 1, line)))):
            runs[-1][1] = line
        else:
            runs.append([line, line])
    return ", ".join(f"{first}-{last}" if first < last else str(first) for first, last in runs)
