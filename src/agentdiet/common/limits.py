"""Limits on input, set above anything real. docs/limits.md explains the main ones."""

FILE_BYTES = 8 * 1024 * 1024
FILES = 2_000_000
COMMITS = 100_000  # along first parents
SEARCHED_FILE_BYTES = 1024 * 1024  # for identifiers, and in old versions
FRONT_MATTER_CHARACTERS = 64 * 1024
MARKDOWN_CHARACTERS = 2 * 1024 * 1024
NESTING = 100
YAML_NODES = 50_000
IMPORTS = 20_000  # for one agent in all, like the bytes
IMPORT_BYTES = 32 * 1024 * 1024
IMPORT_HOPS = 16
LINK_HOPS = 40
PATH_CHARACTERS = 1_000
ROUTE_CHARACTERS = 20_000_000  # always loaded, times the steps of `slim`: each checks them again
ROUTE_CHARACTERS_PER_FILE = 20  # of the repository, since each step keeps its own list of them
PLAN_STEPS = 5_000
FIXES_ALONE = 100  # in SARIF, where each takes a proof of its own
MERGED_CHARACTERS = 256 * 1024  # in all the files that `unify` merges
GLOBS = 200  # that one agent searches the repository with
GLOB_CHARACTERS = 2_000
GLOB_ALTERNATIVES = 1_000

BINARY = "is a binary file"
NOT_FETCHED = "is not in this partial clone"
TOO_LARGE = f"is larger than the limit of {FILE_BYTES >> 20} MiB"
