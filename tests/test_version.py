import json
from importlib import metadata

import pytest

from agentdiet import __version__
from tests.helpers import ROOT
from tools import copy_version


def test_the_distribution_has_the_version_of_the_package():
    assert metadata.version("agentdiet") == __version__


@pytest.mark.parametrize("name", copy_version.MANIFESTS)
def test_each_manifest_has_it_too(name):
    manifest = (ROOT / name).read_text()
    assert json.loads(manifest)["version"] == __version__, "run `python -m tools.copy_version`"
    older = manifest.replace(f'"version": "{__version__}"', '"version": "0.0.1"', 1)
    assert copy_version.with_version(older) == manifest
