"""The ranges of versions that manifests write."""

import pytest

from agentdiet.manifests import ranges


@pytest.mark.parametrize(
    ("spec", "inside", "outside"),
    [
        ("^18.2.0", "18", "19"),
        ("^0.76.1", "0.76", "0.77"),
        ("~5.8.3", "5.8", "5.9"),
        ("~> 7.1", "7.2", "8"),
        ("~=3.11.0", "3.11", "3.12"),
        (">=3.10,<3.13", "3.12", "3.13"),
        (">= 18 <= 22", "22.4", "23"),
        ("20.x || 22.x", "22", "21"),
        ("18 - 20", "20", "21"),
    ],
)
def test_reads_ranges(spec, inside, outside):
    assert any(one.admits(ranges.parse(inside)) for one in ranges.read(spec))
    assert not any(one.admits(ranges.parse(outside)) for one in ranges.read(spec))
