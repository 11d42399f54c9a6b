// The forms that ask the local server for a report.

const MAX_BYTES = 64 * 2 ** 20;
const FORMS = {
  audit: {
    title: "What do your tools cost a model?",
    intro: "Paste or drop a `tools/list` response, or OpenAI or Anthropic tool definitions. `toolguide list -- ./server` saves one from a live server.",
    fields: { manifest: "Manifest" },
    options: {},
  },
  diff: {
    title: "What does the new version break?",
    intro: "Paste or drop the manifests of two versions. Each narrowing comes with a call that used to work and no longer does.",
    fields: { old: "Old version", new: "New version" },
    options: { all: "List each repeated change by itself", lockstep: "Lockstep: compare shared tools only, and fail on any difference" },
  },
};

const link = (caption, onclick) => el("button.link", { onclick }, caption);

/** A box whose value is text or a file. A file is sent as bytes, so the server reads its encoding. */
function manifestField(field, title, changed) {
  let file = null;
  const text = el("textarea", { name: field, ariaLabel: title, spellcheck: false, wrap: "off", oninput: () => hold(null) });
  const picker = el("input", { type: "file", hidden: true, onchange: () => picker.files.length && set(picker.files[0]) });
  const clear = link("Clear", () => {
    set("");
    text.focus();
  });
  const error = el("p.error", { role: "alert" });
  const box = el(".field", el(".title", el("strong", title), clear, link("Choose a file", () => picker.click())), text, picker, error);

  function hold(chosen) {
    file = chosen;
    clear.hidden = !file && !text.value;
    box.classList.toggle("loaded", Boolean(file));
    text.placeholder = file ? `${visible(file.name)}, ${counted(file.size, "byte")}` : "Paste JSON, or drop a file here";
    changed();
  }
  function set(value) {
    const isText = typeof value === "string";
    text.value = isText ? value : "";
    picker.value = "";
    hold(isText ? null : value);
  }
  box.ondragover = () => box.classList.add("over");
  box.ondragleave = () => box.classList.remove("over");
  box.ondrop = (event) => {
    box.classList.remove("over");
    if (event.dataTransfer.files.length) set(event.dataTransfer.files[0]);
  };
  return {
    field, box, error, set,
    value: () => file ?? text.value,
    content: () => file ?? (text.value.trim() ? new File([text.value], "pasted text") : null),
  };
}

/** The report for `body`, or `{faults}`, or neither while a box is empty. */
async function ask(path, body, signal) {
  const error = "the input is over the limit of 64 MiB; read one server at a time";
  const faults = [...body].filter(([, content]) => content.size > MAX_BYTES).map(([field]) => ({ field, error }));
  if (faults.length) return { faults };
  try {
    return await (await fetch(path, { method: "POST", body, signal })).json();
  } catch {
    return { faults: [{ error: "no answer came. Check that `toolguide ui` is still running, and choose the file again if it has changed" }] };
  }
}

function form(id, { title, intro, fields, options }) {
  let timer, request;
  const inputs = Object.entries(fields).map(([field, title]) => manifestField(field, title, changed));
  const boxes = Object.keys(options).map((name) => el("input", { type: "checkbox", name, onchange: changed }));
  const sample = link("Try a sample", () => inputs.forEach((input) => input.set(sampleManifest(input.field !== "old"))));
  const swap = link("Swap old and new", () => inputs.map((input) => input.value()).reverse().forEach((value, at) => inputs[at].set(value)));
  const result = el(".result");

  function changed() {
    // The sample never replaces what someone has entered.
    const isEmpty = inputs.every((input) => !input.value());
    sample.hidden = !isEmpty;
    swap.hidden = isEmpty || inputs.length < 2;
    request?.abort();
    clearTimeout(timer);
    timer = setTimeout(update, 200);
  }
  async function update() {
    const { signal } = (request = new AbortController());
    const body = new FormData();
    for (const { field, content } of inputs) {
      const file = content();
      if (file) body.set(field, file);
    }
    let view = {};
    if (inputs.some(({ field }) => body.has(field))) {
      for (const box of boxes) if (box.checked) body.set(box.name, "on");
      byId(id).ariaBusy = "true";
      view = await ask(id, body, signal);
      if (signal.aborted) return;
    }
    byId(id).ariaBusy = null;
    inputs.forEach((input) => input.error.replaceChildren());
    for (const { field, error } of view.faults ?? []) {
      const input = inputs.find((input) => input.field === field) ?? inputs[0];
      input.error.append(el("span", prose(`${error[0].toUpperCase()}${error.slice(1)}.`)));
    }
    result.replaceChildren(view.view === id ? drawn(view) : "");
  }
  byId(id).append(
    el(".welcome", el("h2", title), el("p", prose(intro))),
    el(".fields", inputs.map((input) => input.box)),
    el(".options", sample, swap, boxes.map((box) => el("label.option", box, options[box.name]))),
    result);
  inputs.forEach((input) => input.set(""));
}

for (const id of Object.keys(FORMS)) {
  form(id, FORMS[id]);
  byId(`${id}-tab`).onclick = () => select(id);
  byId(`${id}-tab`).onkeydown = ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    const other = Object.keys(FORMS).find((other) => other !== id);
    select(other);
    byId(`${other}-tab`).focus();
  };
}
// A file dropped beside a box would otherwise replace the page.
window.ondragover = window.ondrop = (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
};
select("audit");
