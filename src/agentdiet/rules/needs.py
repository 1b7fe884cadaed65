"""Quick tests of whether a project has what a rule is about. They import no rule."""

from agentdiet import review
from agentdiet.generators import generation
from agentdiet.project import Project


def call_by_engine(project: Project) -> bool:
    """For a rule that takes more than the project, such as an earlier commit."""
    return False


def budget(project: Project) -> bool:
    return project.config.max_tokens is not None or bool(project.config.agent_budgets)


def outputs(project: Project) -> bool:
    return bool(generation.of(project.store).files)


def stored_review(project: Project) -> bool:
    return review.FILE in project.snapshot.tree.files


def several_texts(project: Project) -> bool:
    """A generator makes several of one source."""
    return len(project.documents) > 1 or bool(generation.of(project.store).sources)


def imported_file(project: Project) -> bool:
    return any(load.via_span for loads in project.readers.values() for load in loads)


def anchors(project: Project) -> bool:
    return any("#" in link.target for each in project.documents for link in each.markdown.links)


def globs(project: Project) -> bool:
    return any(load.scope.key for loads in project.readers.values() for load in loads)
