use toolguide::mcp_tool;

use super::Detail;

$items
