// Puts a report on the page, and on paper.

const REPORTS = { audit: auditReport, diff: diffReport };
const byId = (id) => document.getElementById(id);
const views = new WeakMap();

function drawn(view) {
  const report = el(".report", REPORTS[view.view](view));
  views.set(report, view);
  return report;
}

function select(chosen) {
  for (const id of Object.keys(REPORTS)) {
    byId(id).hidden = id !== chosen;
    Object.assign(byId(`${id}-tab`), { ariaSelected: String(id === chosen), tabIndex: id === chosen ? 0 : -1 });
  }
}

// Paper gets a whole copy, so that what is folded or filtered on the screen stays as it is.
function dropPaperCopy() {
  document.querySelector(".paper")?.remove();
}
window.onafterprint = dropPaperCopy;
window.onbeforeprint = () => {
  dropPaperCopy();
  const report = document.querySelector("[role=tabpanel]:not([hidden]) .report");
  if (!report) return;
  printing = true;
  const copy = drawn(views.get(report));
  printing = false;
  copy.classList.add("paper");
  report.after(copy);
};
