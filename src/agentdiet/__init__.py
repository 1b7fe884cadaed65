"""A linter for the instruction files of AI coding agents.

The command line and its formats are the public interface. Of the Python names, only
`__version__` is: every submodule is internal.
"""

__all__ = ["__version__"]
__version__ = "0.2.0"  # after a change, run `python -m tools.copy_version`
