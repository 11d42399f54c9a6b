"""Serves another server's tools through FastMCP's search and, unless LIMIT is 0, its limiter.

Usage: fastmcp_proxy.py LIMIT PROGRAM [ARGUMENT...]
"""

import os
import sys

from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy
from fastmcp.server.middleware.response_limiting import ResponseLimitingMiddleware
from fastmcp.server.transforms.search import (
    BM25SearchTransform,
    serialize_tools_for_output_json,
)

limit, program, *arguments = sys.argv[1:]


def for_a_model(tools):
    """Leaves out output schemas and annotations, as the counts for the other servers do."""
    keys = ("name", "description", "inputSchema")
    return [{key: tool.get(key) for key in keys} for tool in serialize_tools_for_output_json(tools)]


proxy = create_proxy(StdioTransport(program, arguments, env=dict(os.environ)))
proxy.add_transform(BM25SearchTransform(search_result_serializer=for_a_model))
if int(limit):
    proxy.add_middleware(ResponseLimitingMiddleware(max_size=int(limit)))
# The banner would look for a newer release on the network.
proxy.run(show_banner=False, log_level="ERROR")
