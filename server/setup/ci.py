"""The pipeline that checks pull requests, on GitHub or GitLab."""

import json
import re
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import yaml

from bicameral.server.setup.marked_text import block_piece, signed_piece, without_block
from bicameral.server.setup.piece import Piece, Unparsable
from bicameral.server.workspace.errors import WorkspaceError

PATHS = {"github": ".github/workflows/bicameral.yml", "gitlab": ".gitlab-ci.yml"}

_PURPOSE = "checks each pull request, and comments on it"
# No white space, and nothing that a forge or a shell would expand.
_GIT_URL = re.compile(r"(?:https|ssh|file)://[\w.~:/@%+=#&-]+", re.ASCII)


class Pipeline(NamedTuple):
    forge: str
    source: str = ""  # the git URL to install from; without one, the forge's variable BICAMERAL_SOURCE gives it
    require_review: bool = False


def piece_for(root: Path, pipeline: Pipeline) -> Piece:
    path = root / PATHS[pipeline.forge]
    if pipeline.forge == "github":
        return signed_piece(path, _PURPOSE, _filled(pipeline), "# {}")

    def add(text: str) -> str:
        job = _filled(pipeline).replace("<STAGE>", json.dumps(_stage_among(without_block(text))))
        added = block_piece(path, _PURPOSE, job.splitlines()).add(text)
        if "bicameral" not in _jobs_and_keywords(added):
            raise Unparsable("its layout is too unusual to add a job to")
        return added

    return Piece(path, _PURPOSE, add, lambda text, original: without_block(text))


def checked_source(url: str) -> str:
    """As pip takes it after `git+`."""
    url = url.removeprefix("git+")
    if not _GIT_URL.fullmatch(url):
        raise WorkspaceError(
            f"{url!r} is not a git URL to install Bicameral from. Give one like https://HOST/bicameral.git@COMMIT."
        )
    parts = urlsplit(url)
    if parts.password or (parts.username and parts.scheme == "https"):
        raise WorkspaceError("That URL holds a password or a token, which would be committed. Give it without.")
    return url


def notices(pipeline: Pipeline, mode: str) -> list[str]:
    found = []
    if mode != "team":
        found.append("In solo mode the pipeline has no decisions to check. Share them with `bicameral setup --team`.")
    if not pipeline.source:
        found.append(
            "This installation has no git URL for the pipeline to install from, so the job will fail. Run set-up again "
            "with --ci-source URL@COMMIT, or set the CI variable BICAMERAL_SOURCE to that."
        )
    return found


def notice_of_edits(root: Path, pipeline: Pipeline, text: str) -> list[str]:
    is_left = pipeline.forge == "github" and piece_for(root, pipeline).remove(text, "")
    return [f"{PATHS['github']} was edited, so it is left alone. Delete it to have it written anew."] if is_left else []


def _filled(pipeline: Pipeline) -> str:
    text = (files("bicameral.server.setup") / "pipelines" / f"{pipeline.forge}.yaml").read_text("utf-8")
    demands = "--require-human --require-review" if pipeline.require_review else "--require-human"
    # On GitLab, a project's variable wins over the job's.
    from_variable = "${{ vars.BICAMERAL_SOURCE }}" if pipeline.forge == "github" else '""'
    source = json.dumps(pipeline.source) if pipeline.source else from_variable
    return text.replace("<DEMANDS>", demands).replace("<SOURCE>", source)


def _stage_among(text: str) -> str:
    present = _jobs_and_keywords(text)
    if "bicameral" in present:
        raise Unparsable("it has a job named `bicameral` already")
    stages = present.get("stages")
    named = [each for each in stages if isinstance(each, str) and each[:1] != "."] if isinstance(stages, list) else []
    return "test" if "test" in named or not named else named[0]


def _jobs_and_keywords(text: str) -> dict[str, object]:
    try:
        # This loader takes GitLab's own tags, and builds only text, lists and maps. A header may come first.
        *_, values = None, *yaml.load_all(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise Unparsable("it is not valid YAML, or can't take another job", mark.line + 1 if mark else 0) from None
    if values and not isinstance(values, dict):
        raise Unparsable("it doesn't hold `name: value` lines")
    return values or {}
