"""Serves the tools of a manifest behind FastMCP's BM25 search."""

import json
import sys

from fastmcp import FastMCP
from fastmcp.server.transforms.search import BM25SearchTransform
from fastmcp.tools import Tool

server = FastMCP("fastmcp", transforms=[BM25SearchTransform()])


@server.tool(output_schema=None)
async def echo(text: str) -> str:
    """Returns the text."""
    return text


with open(sys.argv[1], encoding="utf-8") as file:
    manifest = json.load(file)
for tool in manifest["tools"]:
    server.add_tool(
        Tool(
            name=tool["name"],
            description=tool.get("description"),
            parameters=tool["inputSchema"],
        )
    )
server.run(show_banner=False, log_level="ERROR")
