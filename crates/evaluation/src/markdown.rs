//! Tables that read well both in a terminal and rendered.

use crate::{Interval, Metrics};

pub(crate) const METRIC_HEADER: [&str; 5] =
    ["lift (95%)", "top 50", "top 100", "top 500", "AUROC (95%)"];

/// Columns that are empty in every row are left out.
pub(crate) fn table(header: &[impl AsRef<str>], rows: &[Vec<String>]) -> String {
    let header: Vec<_> = header.iter().map(|title| title.as_ref().replace('|', "\\|")).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let columns: Vec<_> = (0..header.len())
        .filter_map(|column| Some((column, width(column).filter(|&width| width > 0)?)))
        .map(|(column, width)| (column, width.max(header[column].chars().count())))
        .collect();
    let line = |cell: &dyn Fn(usize, usize) -> String| {
        let padded = |&(column, width)| format!("| {:width$} ", cell(column, width));
        columns.iter().map(padded).collect::<String>() + "|\n"
    };
    let mut text = line(&|column, _| header[column].clone()) + &line(&|_, width| "-".repeat(width));
    text.extend(rows.iter().map(|row| line(&|column, _| row[column].replace('|', "\\|"))));
    text
}

/// The cells under [`METRIC_HEADER`].
pub(crate) fn metric_cells(metrics: &Metrics) -> Vec<String> {
    let intervals = &metrics.intervals;
    vec![
        estimate(metrics.lift, intervals.lift, 2),
        count(metrics.hits_at_50),
        count(metrics.hits_at_100),
        count(metrics.hits_at_500),
        estimate(metrics.auroc, intervals.auroc, 3),
    ]
}

pub(crate) fn estimate(value: f64, Interval { low, high }: Interval, digits: usize) -> String {
    format!("{value:.digits$} ({low:.digits$} to {high:.digits$})")
}

/// Empty for no value.
pub(crate) fn fixed(value: Option<f64>, digits: usize) -> String {
    value.map(|value| format!("{value:.digits$}")).unwrap_or_default()
}

/// A count, which ties or averaging can make fractional.
pub(crate) fn count(value: f64) -> String {
    format!("{value:.1}").trim_end_matches(".0").to_owned()
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}
