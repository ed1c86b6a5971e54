"""Makes the calls given on standard input with mcp 1.x, and prints the results. Usage: python -I client_1x.py SERVER"""

import asyncio
import json
import os
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main(command, calls):
    server = StdioServerParameters(command=command, env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as client:
        await client.initialize()
        tools = [tool.name for tool in (await client.list_tools()).tools]
        prompts = [prompt.name for prompt in (await client.list_prompts()).prompts]
        results = [(await client.call_tool(**call)).model_dump(mode="json") for call in calls]
    print(json.dumps({"tools": tools, "prompts": prompts, "results": results}))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], json.load(sys.stdin)))
