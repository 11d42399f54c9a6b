// Two versions of a made-up issue tracker, for someone who arrives with nothing to paste.

function sampleManifest(isNew) {
  const text = (description) => ({ type: "string", description });
  const tool = (name, description, properties, required) => ({
    name,
    description,
    inputSchema: { type: "object", properties, required },
    outputSchema: { type: "object", properties: { id: { type: "integer" }, title: { type: "string" }, state: { type: "string" } } },
  });
  const project = text("The project's key, such as WEB. A key is two to ten capital letters, and is shown before the number of every issue. A project that was renamed still answers to its earlier key. Call list_projects to see the keys that this account may read.");
  const limit = { type: "integer", minimum: 1, maximum: isNew ? 50 : 100, description: "The most issues to return." };
  const state = { type: "string", enum: isNew ? ["open", "closed"] : ["open", "closed", "all"], description: "Which issues to list." };
  const id = { type: "integer" };
  const tools = [
    tool("list_projects", "Lists the projects that this account may read.", {}, []),
    tool("list_issues", `Lists a project's issues, ${isNew ? "oldest" : "newest"} first. Drafts are left out.`, { project, state, limit }, ["project"]),
    tool("search_issues", "Searches a project's issues by their words. Drafts are left out.", { project, query: text("The words to look for."), limit }, ["project", "query"]),
    tool(isNew ? "get_issue_details" : "get_issue", "Returns one issue with its comments.", { project, id }, ["project", "id"]),
    tool("create_issue", "Files an issue, and tells those who watch the project.",
      { project, title: text("One line."), ...(isNew && { labels: { type: "array", description: "The labels to set." } }) }, ["project", "title"]),
    tool("close_issue", "Closes an issue. Anyone in the project can open it again.", { project, id }, ["project", "id"]),
  ];
  return JSON.stringify({ serverInfo: { name: "sample-tracker", version: isNew ? "2.0.0" : "1.0.0" }, tools }, null, 2);
}
