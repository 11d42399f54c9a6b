//! Audits and compares the tools of any MCP server.
