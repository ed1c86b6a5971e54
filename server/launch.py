"""The two executables. Hooks run before every tool call of an agent, so they skip the CLI's imports."""

import sys

from bicameral.server.guard.hosts import HOST_NAMES


def bicameral() -> None:
    if len(sys.argv) == 3 and sys.argv[1] == "hook" and sys.argv[2] in HOST_NAMES:
        from bicameral.server.guard import hook

        hook.main(sys.argv[2])
    from bicameral.server.cli import main

    main(prog_name="bicameral")


def bicameral_mcp() -> None:
    from bicameral.server.cli import main

    arguments = sys.argv[1:]
    main(arguments if arguments[:1] == ["setup"] else ["mcp", *arguments], prog_name="bicameral")
