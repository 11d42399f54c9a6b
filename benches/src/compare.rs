//! Tables with a column for each contender, and toolguide's ratio against a target.

use anyhow::{Context, Result};

use crate::contender::Contender;
use crate::options::Options;
use crate::table::{Table, interleave, number, verdict};

/// What toolguide is compared with.
#[derive(Clone, Copy)]
pub enum Peer {
    Rmcp,
    Best,
}

/// How a row's ratio is formed, and the bound that it should keep.
#[derive(Clone, Copy)]
pub enum Target {
    /// Our rate over the peer's, at least this.
    Rate(f64, Peer),
    /// The peer's time over ours, at least this.
    Faster(f64, Peer),
    /// Our cost over the peer's, at most this.
    Share(f64, Peer),
}

impl Target {
    fn describe(self) -> String {
        let (Self::Rate(bound, peer) | Self::Faster(bound, peer) | Self::Share(bound, peer)) = self;
        let peer = match peer {
            Peer::Rmcp => "rmcp",
            Peer::Best => "the best peer",
        };
        match self {
            Self::Rate(..) => format!("≥ {bound}× {peer}"),
            Self::Faster(..) => format!("≥ {bound}× as fast as {peer}"),
            Self::Share(..) => format!("≤ {bound} of {peer}"),
        }
    }

    /// The ratio and its verdict, if both sides were measured.
    fn judge(self, figures: &[(Contender, f64)]) -> Option<String> {
        let (Self::Rate(bound, peer) | Self::Faster(bound, peer) | Self::Share(bound, peer)) = self;
        let ours = figure(figures, Contender::Toolguide)?;
        let peers = figures.iter().filter(|(contender, _)| match peer {
            Peer::Rmcp => contender.framework() == Contender::Rmcp,
            Peer::Best => *contender != Contender::Toolguide,
        });
        let peers = peers.map(|(_, figure)| *figure);
        let ratio = match self {
            Self::Rate(..) => ours / peers.reduce(f64::max)?,
            Self::Faster(..) => peers.reduce(f64::min)? / ours,
            Self::Share(..) => ours / peers.reduce(f64::min)?,
        };
        let met = match self {
            Self::Share(..) => ratio <= bound,
            _ => ratio >= bound,
        };
        Some(format!("{} {}", number(ratio), verdict(met)))
    }
}

pub struct Comparison<'a> {
    table: Table<'a>,
    contenders: Vec<Contender>,
}

impl<'a> Comparison<'a> {
    pub fn new(options: &'a Options, title: &str, note: &str, contenders: &[Contender]) -> Self {
        let names: Vec<_> = contenders.iter().map(Contender::to_string).collect();
        let mut columns: Vec<_> = names.iter().map(String::as_str).collect();
        columns.extend(["Runs", "Target", "Ratio"]);
        if contenders.iter().any(|contender| contender.is_opt_in()) {
            columns.push("With opt-in I/O");
        }
        Self {
            table: Table::new(options, title, note, &columns),
            contenders: contenders.to_vec(),
        }
    }

    /// Prepares each contender, untimed, then samples them in turn. One that `prepare` gives
    /// `None` for sits the row out. Returns toolguide's figure.
    pub fn row<T>(
        &mut self,
        label: &str,
        target: Target,
        prepare: impl Fn(Contender) -> Result<Option<T>>,
        sample: impl Fn(&T) -> Result<f64>,
    ) -> Option<f64> {
        let (options, contenders) = (self.table.options, &self.contenders);
        let mut ours = None;
        self.table.row(label, || {
            let mut subjects = Vec::new();
            for &contender in contenders {
                let subject = prepare(contender).context(contender)?;
                subjects.extend(subject.map(|subject| (contender, subject)));
            }
            let (medians, runs) = interleave(options, &subjects, |(contender, subject)| {
                sample(subject).context(*contender)
            })?;
            let mut figures: Vec<_> = subjects.iter().map(|s| s.0).zip(medians).collect();
            ours = figure(&figures, Contender::Toolguide);

            let shown = |&contender| figure(&figures, contender).map(number);
            let mut cells: Vec<_> = contenders.iter().map(shown).collect();
            let with_opt_in = target.judge(&figures);
            figures.retain(|(contender, _)| !contender.is_opt_in());
            let described = with_opt_in.is_some().then(|| target.describe());
            cells.extend([Some(runs.to_string()), described, target.judge(&figures)]);
            if contenders.iter().any(|contender| contender.is_opt_in()) {
                cells.push(with_opt_in);
            }
            let cells = cells.into_iter();
            Ok(cells.map(|cell| cell.unwrap_or("–".into())).collect())
        });
        ours
    }
}

fn figure(figures: &[(Contender, f64)], of: Contender) -> Option<f64> {
    let found = figures.iter().find(|(contender, _)| *contender == of);
    found.map(|(_, figure)| *figure)
}
