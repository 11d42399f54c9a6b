// Shows the report that came with the page, or else the forms that ask the local server for one.

const MAX_BYTES = 64 * 2 ** 20;
const TABS = {
  audit: {
    render: auditReport,
    title: "What do your tools cost a model?",
    intro: "Paste or drop a `tools/list` response, or OpenAI or Anthropic tool definitions. `toolguide list -- ./server` saves one from a live server.",
    fields: { manifest: "Manifest" },
  },
  diff: {
    render: diffReport,
    title: "What does the new version break?",
    intro: "Paste or drop the manifests of two versions. Each narrowing comes with a call that used to work and no longer does.",
    fields: { old: "Old version", new: "New version" },
  },
};
const byId = (id) => document.getElementById(id);

function select(chosen) {
  for (const id of Object.keys(TABS)) {
    byId(id).hidden = id !== chosen;
    Object.assign(byId(`${id}-tab`), { ariaSelected: String(id === chosen), tabIndex: id === chosen ? 0 : -1 });
  }
}

/** A box that takes text or a file. A file is sent as bytes, so the server reads its encoding. */
function manifestField(field, title, changed) {
  let file = null;
  const text = el("textarea", { name: field, ariaLabel: title, spellcheck: false, wrap: "off", oninput: () => take(null) });
  const picker = el("input", { type: "file", hidden: true, onchange: () => take(picker.files[0]) });
  const error = el("p.error", { role: "alert" });
  const box = el(".field",
    el(".title", el("strong", title), el("button", { onclick: () => picker.click() }, "Choose a file")),
    text, picker, error);
  const rest = () => (text.placeholder = file ? `${file.name}, ${counted(file.size, "byte")}` : "Paste JSON, or drop a file here");

  function take(chosen) {
    file = chosen;
    if (file) text.value = picker.value = "";
    box.classList.toggle("loaded", Boolean(file));
    rest();
    changed();
  }
  box.ondragover = () => box.classList.add("over");
  box.ondragleave = () => box.classList.remove("over");
  box.ondrop = (event) => {
    box.classList.remove("over");
    if (event.dataTransfer.files.length) take(event.dataTransfer.files[0]);
  };
  rest();
  return { field, box, error, content: () => file ?? (text.value.trim() ? new Blob([text.value]) : null) };
}

/** The report for `body`, or `{error, field}`. */
async function ask(path, body, signal) {
  const [field] = [...body].find(([, content]) => content.size > MAX_BYTES) ?? [];
  if (field) return { field, error: "the input is over the limit of 64 MiB; read one server at a time" };
  try {
    return await (await fetch(path, { method: "POST", body, signal })).json();
  } catch {
    return { error: "no answer came. Check that `toolguide ui` is still running, and choose the file again if it has changed" };
  }
}

function form(id, { render, title, intro, fields }) {
  let timer, request;
  const changed = () => {
    request?.abort();
    clearTimeout(timer);
    timer = setTimeout(update, 200);
  };
  const inputs = Object.entries(fields).map(([field, title]) => manifestField(field, title, changed));
  const lockstep = id === "diff" && el("input", { type: "checkbox", onchange: changed });
  const result = el(".result");

  async function update() {
    const { signal } = (request = new AbortController());
    let view = {};
    if (inputs.every((input) => input.content())) {
      const body = new FormData();
      inputs.forEach((input) => body.set(input.field, input.content()));
      if (lockstep.checked) body.set("lockstep", "on");
      byId(id).ariaBusy = "true";
      view = await ask(id, body, signal);
      if (signal.aborted) return;
    }
    byId(id).ariaBusy = null;
    inputs.forEach((input) => input.error.replaceChildren());
    if (view.error) {
      const { error } = inputs.find((input) => input.field === view.field) ?? inputs[0];
      error.append(el("span", prose(`${view.error[0].toUpperCase()}${view.error.slice(1)}.`)));
    }
    result.replaceChildren(view.report ? el(".report", render(view)) : "");
  }
  byId(id).append(el(".welcome", el("h2", title), el("p", prose(intro))), el(".fields", inputs.map((input) => input.box)),
    lockstep ? el("label.option", lockstep, "Two editions in lockstep: compare shared tools only, and fail on any difference") : "",
    result);
}

function start(view) {
  if (view.report) {
    for (const id of Object.keys(TABS)) byId(`${id}-tab`).hidden = id !== view.view;
    document.title = `${byId(`${view.view}-tab`).textContent} · toolguide`;
    byId(view.view).append(el(".report", TABS[view.view].render(view)));
    return select(view.view);
  }
  for (const [id, tab] of Object.entries(TABS)) {
    form(id, tab);
    byId(`${id}-tab`).onclick = () => select(id);
    byId(`${id}-tab`).onkeydown = ({ key }) => {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      const other = Object.keys(TABS).find((other) => other !== id);
      select(other);
      byId(`${other}-tab`).focus();
    };
  }
  // A file dropped beside a box would otherwise replace the page.
  window.ondragover = window.ondrop = (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  };
  select("audit");
}

start(JSON.parse(byId("view").textContent));
