"""python lists.py REVISION URL COUNT: prints whether the client rejects each of the next COUNT lists."""

import asyncio
import json
import logging
import sys

from mcp import Client


async def rejects(client):
    try:
        tools = (await client.session.list_tools()).tools
        if tools[0].name.startswith("call_"):
            await client.call_tool(tools[0].name)
    except Exception:
        return True
    return False


async def main(revision, url, count):
    async with Client(url, mode="auto" if revision == "2026-07-28" else "legacy") as client:
        print(json.dumps([await rejects(client) for _ in range(int(count))]))


logging.disable()
asyncio.run(main(*sys.argv[1:]))
