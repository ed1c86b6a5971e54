"""An MCP client that shares no code with the server: it runs on mcp 1.x, in an environment of its own.

Each line on stdin is a JSON list of a tool's name and its arguments. Each line on stdout is the reply.
"""

import asyncio
import json
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main(program):
    server = StdioServerParameters(command=program, env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        while line := await asyncio.to_thread(sys.stdin.readline):
            result = await session.call_tool(*json.loads(line))
            print(json.dumps({"failed": result.isError, "text": result.content[0].text}), flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
