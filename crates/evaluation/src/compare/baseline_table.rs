//! `baselines.csv`: what gathering needs of the baselines, gene by gene.

use crate::dataset::{Dataset, LIMMA_VOOM};
use crate::metrics::Order;
use crate::voom::{Change, Test};

const CHANGE_COLUMNS: [&str; 3] = ["log2_fold_change", "t", "p_value"];

/// The table, read back.
pub(super) struct BaselineTable {
    /// Those without labels, then limma-voom's if it could be run.
    pub orders: Vec<(String, Order)>,
    pub changes: Option<Vec<Change>>,
}

/// A row per gene: its symbol, what limma-voom finds, and the scores that use no label. Numbers
/// keep every digit.
pub(super) fn write(dataset: &Dataset) -> String {
    let names = dataset.label_free.iter().map(|scorer| scorer.name.as_str());
    let header: Vec<_> = ["gene"].into_iter().chain(CHANGE_COLUMNS).chain(names).collect();
    let row = |(at, gene): (usize, &String)| {
        let change = dataset.changes.as_ref().map(|changes| changes[at]);
        let test = change.and_then(|change| change.test);
        let found =
            [change.map(|x| x.log2_fold_change), test.map(|x| x.t), test.map(|x| x.p_value)];
        let scores = dataset.label_free.iter().map(|scorer| Some(scorer.scores[at]));
        let cell = |value: Option<f64>| value.map_or(",".into(), |value| format!(",{value:?}"));
        format!("{gene}{}\n", found.into_iter().chain(scores).map(cell).collect::<String>())
    };
    header.join(",") + "\n" + &dataset.genes.iter().enumerate().map(row).collect::<String>()
}

/// `text` is what [`write`] gave.
pub(super) fn read(text: &str) -> BaselineTable {
    let mut lines = text.lines().map(|line| line.split(',').skip(1));
    let names = lines.next().into_iter().flatten().enumerate().skip(CHANGE_COLUMNS.len());
    let rows: Vec<Vec<Option<f64>>> =
        lines.map(|cells| cells.map(|cell| cell.parse().ok()).collect()).collect();
    let change = |row: &Vec<Option<f64>>| {
        let test = row[1].zip(row[2]).map(|(t, p_value)| Test { t, p_value });
        Some(Change { log2_fold_change: row[0]?, test })
    };
    let changes: Option<Vec<Change>> = rows.iter().map(change).collect();

    let order = |(column, name): (usize, &str)| {
        let scores: Vec<_> = rows.iter().map(|row| row[column].unwrap_or_default()).collect();
        (name.to_owned(), Order::new(&scores))
    };
    let by_test = changes.as_ref().map(|changes| {
        let scores: Vec<_> = changes.iter().map(Change::strength).collect();
        (LIMMA_VOOM.to_owned(), Order::new(&scores))
    });
    BaselineTable { orders: names.map(order).chain(by_test).collect(), changes }
}
