"""python client.py REVISION URL-OR-PROGRAM"""

import asyncio
import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import ElicitResult

# What the user types into any form.
ANSWERS = {"name": "Ada", "color": "green", "username": "ada", "email": "ada@example.com"}


async def fill_in(_context, params):
    fields = params.requested_schema["properties"]
    return ElicitResult(action="accept", content={key: ANSWERS[key] for key in fields})


async def check(client, stateless):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert tools["count_words"].description == "Counts words. Reading guide: get_tool_guide."
    assert tools["count_words"].output_schema["required"] == ["words", "longest"]

    # The client checks these against their output schemas.
    for name, words, expected in [
        ("count_words", "a naïve 🦀", {"words": 3, "longest": "naïve"}),
        ("count_words", "", {"words": 0, "longest": None}),
        ("split_words", "a b", {"result": ["a", "b"]}),
    ]:
        result = await client.call_tool(name, {"text": words})
        assert result.structured_content == json.loads(result.content[0].text) == expected, result

    # It checks a first part too.
    first = (await client.call_tool("list_squares")).structured_content
    assert first["count"] == first["_partial"]["cut"][0]["of"] == 1000, first
    query = {"answer": first["_partial"]["answer"], "where": ["root=999"]}
    result = await client.call_tool("read_answer", query)
    assert json.loads(result.content[0].text)["items"] == [{"root": 999, "square": 998001}], result

    values = json.loads(Path(__file__).with_name("real-types.json").read_bytes())
    result = await client.call_tool("echo_types", values)
    assert result.structured_content == values, result

    # This compiles each pattern, as a host does before it checks arguments.
    for tool in tools.values():
        Draft202012Validator.check_schema(tool.input_schema)

    result = await client.call_tool("get_tool_guide", {"tools": ["count_words"]})
    assert json.loads(result.content[0].text) == {
        "tools": [{"name": "count_words", "guide": "An empty text has no longest word."}],
        "topics": [{"name": "words", "guide": "Only white space ends a word."}],
    }, result

    result = await client.call_tool("count_words", {"txet": "a"})
    assert result.is_error and "txet" in result.content[0].text, result
    try:
        raise AssertionError(await client.call_tool("count_word"))
    except MCPError as error:
        assert error.code == -32602 and "count_words" in error.message, error

    result = await client.call_tool("delete_note", {"title": "Plan"})
    assert result.content[0].text.startswith("Deleted Plan"), result

    if stateless:
        result = await client.call_tool("test_input_required_result_multi_round")
        assert result.content[0].text == '"Ada" likes "green".', result
    else:
        result = await client.call_tool("test_elicitation", {"message": "Who?"})
        assert ANSWERS["email"] in result.content[0].text, result


async def main(revision, where):
    stateless = revision == "2026-07-28"
    server = where if where.startswith("http:") else StdioServerParameters(command=where)
    mode = "auto" if stateless else "legacy"
    async with Client(server, mode=mode, elicitation_callback=fill_in) as client:
        assert client.protocol_version == revision, client.protocol_version
        await check(client, stateless)
    print("list, call, structured output, real types, guide, errors, confirmation, elicitation")


asyncio.run(main(*sys.argv[1:]))
