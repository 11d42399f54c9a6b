//! Reports as a web page: one self-contained file, or the local page that a [`Server`] serves.
//!
//! Both are one template. A report goes in as JSON, and the page's script only ever puts it in
//! text nodes, so nothing from a manifest can become markup.

mod form;
mod server;
mod view;

pub use server::Server;

use crate::audit::Report;
use crate::diff::Diff;
use view::View;

const REPORT_SCRIPT: &str = concat!(
    include_str!("script/parts.js"),
    include_str!("script/table.js"),
    include_str!("script/cost.js"),
    include_str!("script/audit.js"),
    include_str!("script/rewording.js"),
    include_str!("script/diff.js"),
    include_str!("script/report.js"),
);
const FORMS_SCRIPT: &str = concat!(
    include_str!("script/sample.js"),
    include_str!("script/forms.js"),
);
const SAVED_SCRIPT: &str = include_str!("script/saved.js");

impl View<'_> {
    fn to_html(&self) -> String {
        format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            script = REPORT_SCRIPT,
            start = match self {
                Self::Forms => FORMS_SCRIPT,
                _ => SAVED_SCRIPT,
            },
            view = self.to_json(),
        )
    }
}

impl Report {
    /// The report as one HTML file that loads nothing.
    pub fn to_html(&self) -> String {
        View::audit(self).to_html()
    }
}

impl Diff {
    /// The report as one HTML file that loads nothing.
    pub fn to_html(&self) -> String {
        View::diff(self).to_html()
    }
}
