// Shows the report that came with the page.

const saved = JSON.parse(byId("view").textContent);
const about = saved.view === "audit" ? [saved.report.origin] : [saved.origin.old, saved.origin.new];
const subject = about.map(({ server, source }) => server ?? source).filter(Boolean).join(" → ");
document.title = [visible(subject), byId(`${saved.view}-tab`).textContent, "toolguide"].filter(Boolean).join(" · ");
for (const id of Object.keys(REPORTS)) byId(`${id}-tab`).hidden = id !== saved.view;
byId(saved.view).append(drawn(saved));
select(saved.view);
