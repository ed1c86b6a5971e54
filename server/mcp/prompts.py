"""The workflows, which are MCP prompts here and skills once `setup` has copied them."""

from pathlib import Path
from typing import Annotated

import yaml
from mcp.server.mcpserver.prompts import Prompt
from pydantic import Field


def workflow_prompts() -> list[Prompt]:
    return [_prompt(path) for path in sorted((Path(__file__).parent / "workflows").glob("*.md"))]


def _prompt(path: Path) -> Prompt:
    _, front_matter, steps = path.read_text(encoding="utf-8").split("---\n", 2)

    def render(request: Annotated[str, Field(description="What the user asked for, if anything")] = "") -> str:
        return f"{steps}\nThe user's request: {request}" if request else steps

    return Prompt.from_function(render, name=path.stem, description=yaml.safe_load(front_matter)["description"])
