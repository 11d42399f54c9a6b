//! What every report's text and Markdown forms share: numbers, headings and tables.
//!
//! Text reports always carry ANSI styles. Print them through `anstream`, which drops the styles
//! for a pipe or under `NO_COLOR`.

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Table, presets};

use crate::escape;

/// The style of a heading.
pub const HEADING: Style = Style::new().bold();
/// The style of a side remark.
pub(crate) const DIM: Style = Style::new().dimmed();
/// The style of a failure.
pub const BAD: Style = AnsiColor::Red.on_default().bold();
/// The style of a warning.
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
/// The style of a success.
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();

/// `n` with its thousands separated: `12,345`.
pub fn number(n: usize) -> String {
    match n {
        0..1000 => n.to_string(),
        _ => format!("{},{:03}", number(n / 1000), n % 1000),
    }
}

/// `n` and a noun that takes an `s`: `1 tool`, `1,200 tools`.
pub fn counted(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(n), if n == 1 { "" } else { "s" })
}

/// A table's column: its title, and the side that its cells keep to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Column<'a> {
    /// Text.
    Left(&'a str),
    /// Numbers.
    Right(&'a str),
}

impl<'a> Column<'a> {
    fn title(self) -> &'a str {
        let (Self::Left(title) | Self::Right(title)) = self;
        title
    }
}

/// A table for a terminal `width` columns wide. Cells are plain text, and are escaped here.
pub(crate) fn text_table<const N: usize>(
    columns: [Column; N],
    rows: impl IntoIterator<Item = [String; N]>,
    width: u16,
) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(width)
        .set_header(columns.map(Column::title));
    for row in rows {
        table.add_row(row.map(|cell| escape::terminal(&cell).into_owned()));
    }
    for (column, kind) in table.column_iter_mut().zip(columns) {
        column.set_padding((2, 0));
        if let Column::Right(_) = kind {
            column.set_constraint(ColumnConstraint::ContentWidth);
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    let text = table.trim_fmt();
    let (header, body) = text.split_once('\n').unwrap_or((&text, ""));
    format!("{DIM}{header}{DIM:#}\n{body}\n")
}

/// Plain `text` as indented lines for a terminal `width` columns wide. It is escaped here.
pub(crate) fn paragraph(text: &str, indent: usize, width: u16) -> String {
    let margin = " ".repeat(indent);
    let options = textwrap::Options::new(width.into())
        .initial_indent(&margin)
        .subsequent_indent(&margin);
    textwrap::fill(
        &escape::terminal(text),
        options.word_splitter(textwrap::WordSplitter::NoHyphenation),
    ) + "\n"
}

/// A [`paragraph`] in `style`.
pub(crate) fn styled(style: Style, text: &str, indent: usize, width: u16) -> String {
    let lines = paragraph(text, indent, width);
    format!("{style}{}{style:#}\n", lines.trim_end())
}

/// A Markdown table. Cells are Markdown already, from [`escape::markdown`] or
/// [`escape::markdown_code`].
pub(crate) fn markdown_table<const N: usize>(
    columns: [Column; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let line = |cells: [&str; N]| format!("| {} |\n", cells.join(" | "));
    let mut out = line(columns.map(Column::title));
    out += &line(columns.map(|column| match column {
        Column::Left(_) => "---",
        Column::Right(_) => "--:",
    }));
    for row in rows {
        // A bar ends the cell even inside a code span.
        let row = row.map(|cell| cell.replace("\\|", "|").replace('|', "\\|"));
        out += &line(row.each_ref().map(String::as_str));
    }
    out
}
