"""Go to definition from a decision id, and decisions as workspace symbols."""

import asyncio
import re

from lsprotocol import types

from bicameral.ledger.ids import DECISION_ID_PATTERN
from bicameral.ledger.model import Decision
from bicameral.ledger.text import one_line
from bicameral.server.lsp.markup import BRIEF_CHARACTERS, title
from bicameral.server.lsp.project import Project
from bicameral.server.lsp.session import Session, Viewed
from bicameral.server.workspace.api.editor import Scene
from bicameral.server.workspace.api.search import holding_every_word
from bicameral.server.workspace.api.status import RegionReport, Report, by_urgency

MOST_SYMBOLS = 200


async def definition(session: Session, params: types.DefinitionParams) -> list[types.Location] | None:
    viewed = await session.view(params.text_document.uri)
    decision = decision_named_at(viewed, params.position) if viewed else None
    if not (viewed and decision):
        return None
    report = viewed.scene.snapshot.report(decision)
    return source_locations(viewed.project, viewed.scene, report) + code_locations(
        viewed.project, viewed.scene, report.regions
    )


async def workspace_symbols(session: Session, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    symbols: list[types.SymbolInformation] = []
    for project, scene in await session.scenes():
        matching = await asyncio.to_thread(holding_every_word, scene.snapshot.ledger, params.query)
        for report in by_urgency(scene.snapshot.reports_of(matching)):
            decision = report.decision
            if len(symbols) < MOST_SYMBOLS and decision.is_live:
                places = code_locations(project, scene, report.regions) or source_locations(project, scene, report)
                places = places or former_locations(project, scene, report.regions)
                name, container = title(one_line(decision.text, BRIEF_CHARACTERS)), f"{report.status} {decision.id}"
                symbols += [
                    types.SymbolInformation(place, name, types.SymbolKind.Constant, container_name=container)
                    for place in places[:1]
                ]
    return symbols


def decision_named_at(viewed: Viewed, position: types.Position) -> Decision | None:
    mapper = viewed.project.mapper(viewed.scene.snapshot, viewed.path)
    line, column = mapper.point(position)
    ids = re.finditer(DECISION_ID_PATTERN, mapper.lines[line - 1]) if line <= len(mapper.lines) else ()
    return next(
        (viewed.scene.snapshot.ledger.get(each[0]) for each in ids if each.start() <= column <= each.end()), None
    )


def code_locations(project: Project, scene: Scene, regions: list[RegionReport]) -> list[types.Location]:
    return [project.location(scene.snapshot, region.path, region.head) for region in regions if not region.is_removed]


def violation_locations(project: Project, scene: Scene, report: Report, wanted_id: str) -> list[types.Location]:
    """Of the one that is wanted, or else of the first."""
    unwaived = sorted((each for rule in report.rules for each in rule.unwaived), key=lambda each: each.id != wanted_id)
    return [project.location(scene.snapshot, each.path, each.span) for each in unwaived[:1]]


def former_locations(project: Project, scene: Scene, regions: list[RegionReport]) -> list[types.Location]:
    """Where removed code was, if its file is still there."""
    return [
        project.location(scene.snapshot, region.path, region.head)
        for region in regions
        if region.is_removed and scene.snapshot.view.code(region.path)
    ]


def source_locations(project: Project, scene: Scene, report: Report) -> list[types.Location]:
    # The path comes from an event, so it is opened only if it is a text file of this repository.
    sources = [each for each in report.decision.sources if each.path and scene.snapshot.view.code(each.path)]
    return [project.location(scene.snapshot, each.path, scene.place_of(each)) for each in sources]
