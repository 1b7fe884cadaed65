"""The files that declare a repository's packages, dependencies and tools, behind one lookup."""

from agentdiet.manifests.lookup import by_folder, in_folder, named, parse
from agentdiet.manifests.model import Dependency, Manifest

__all__ = ["Dependency", "Manifest", "by_folder", "in_folder", "named", "parse"]
