"""Pure Python for the native libraries that have no WebAssembly build.

Each module has only the part of its library that the engine calls. The tests compare each with
the original.
"""

import sys

import yaml

from web.browser.stand_ins import libyaml, pyromark, tiktoken


def install() -> None:
    sys.modules.update(pyromark=pyromark, tiktoken=tiktoken)
    vars(yaml)["CSafeLoader"] = libyaml.LibyamlLoader
