"""The two executables. Hooks run before every tool call of an agent, so they skip the CLI's imports."""

import sys


def bicameral() -> None:
    from bicameral.server.cli import main

    main(prog_name="bicameral")


def bicameral_mcp() -> None:
    from bicameral.server.cli import main

    arguments = sys.argv[1:]
    main(arguments if arguments[:1] == ["setup"] else ["mcp", *arguments], prog_name="bicameral")
