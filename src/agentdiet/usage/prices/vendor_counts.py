"""Asks the vendors' APIs to count the repository's text, after saying what is sent where."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from agentdiet.common.wording import counted, listed
from agentdiet.engine.compare import Outcome
from agentdiet.findings import Place
from agentdiet.output import context
from agentdiet.project import Project
from agentdiet.rules.non_english import stretches
from agentdiet.usage.prices.price_table import Model
from agentdiet.usage.prices.vendors import SERVICES, Anthropic, Service, VendorError

MAX_PASSAGE_CHARACTERS = 20_000  # its translation must fit in one reply


class Translation(NamedTuple):
    """A passage and its English version, both counted by the vendor."""

    path: str
    line: int
    model: str
    tokens: int
    english_tokens: int


class Counts(NamedTuple):
    """The results of the vendors' token-counting APIs."""

    tokens: Mapping[tuple[str, str], int] = {}  # by model and agent
    translations: Sequence[Translation] = ()
    problems: Sequence[str] = ()


def gather(
    outcome: Outcome,
    models: Sequence[Model],
    vendors: list[str],
    translate: int | None,
    notify: Callable[[str], None],
) -> Counts:
    """`translate` is how many passages to translate. A vendor that fails is asked nothing more."""
    tokens: dict[tuple[str, str], int] = {}
    translations: list[Translation] = []
    problems: list[str] = []
    for vendor in vendors:
        own = [model.id for model in models if model.vendor == vendor]
        try:
            service = SERVICES[vendor](os.environ, notify)
            tokens.update(_counts(service, outcome.project, own))
            if translate is not None and isinstance(service, Anthropic):
                translations += _translations(service, outcome, own[0], translate)
        except VendorError as error:
            notify(str(error))
            problems.append(str(error))
    return Counts(tokens, translations, problems)


def _counts(
    service: Service, project: Project, models: list[str]
) -> Iterator[tuple[tuple[str, str], int]]:
    readers: dict[str, list[str]] = {}
    files: dict[str, None] = {}
    for agent in project.counted_agents:
        loads = list(project.always(agent))
        text = "\n".join(context.text_of(project.store, load) for load in loads)
        readers.setdefault(text, []).append(agent)
        files |= dict.fromkeys(load.path for load in loads)
    if files:
        service.notify(
            f"sending the always-on text of {listed(files, 6)} to {service.host}, "
            f"to be counted for {listed(models)}"
        )
    for model in models:
        for text, agents in readers.items():
            count = service.count(model, text)
            yield from (((model, agent), count) for agent in agents)


def _translations(
    service: Anthropic, outcome: Outcome, model: str, most: int
) -> Iterator[Translation]:
    found = sorted(_non_english_passages(outcome), key=lambda passage: -len(passage[1]))
    if not found:
        service.notify("nothing to translate: there is no non-english finding")
    elif len(found) > most:
        service.notify(f"translating the {most} longest of {len(found)} passages; see --top")
    for place, text in found[:most]:
        part = "the first " * (len(text) > MAX_PASSAGE_CHARACTERS)
        text = text[:MAX_PASSAGE_CHARACTERS]
        service.notify(
            f"sending {part}{counted(len(text), 'character')} from {place.path}:{place.line} to "
            f"{service.host}, to be translated by {model}; Anthropic charges for this"
        )
        counts = (service.count(model, each) for each in (text, service.translate(model, text)))
        yield Translation(place.path, place.line, model, *counts)


def _non_english_passages(outcome: Outcome) -> Iterator[tuple[Place, str]]:
    """Only those that a finding reports, so that accepted languages and suppressions hold."""
    for found in outcome.result.findings:
        if found.family == "non-english":
            document = outcome.project.store[found.place.path]
            at = document.text.line_span(found.place.line).end
            for start, end in (passage.span for passage in document.cached(stretches.find)):
                if start <= at <= end:
                    yield found.place, document.content[start:end]
                    break
