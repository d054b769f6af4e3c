//! The table of cells: each row's sample, and what the sheet says of it.

use std::collections::HashSet;

use genesift_anndata::{Column, Frame, Labels};
use genesift_core::names::{is_among, replicate};
use genesift_core::text::{parse_numbers, quoted};
use itertools::Itertools;

use crate::findings::Findings;
use crate::labels::Columns;
use crate::samples::Samples;
use crate::sheet::Join;
use crate::{Result, labels, names};

/// `sample`, then the sheet's other columns.
pub fn columns(samples: &Samples, join: Option<&Join>, findings: &mut Findings) -> Columns {
    let own = samples.unit_of.iter().map(|&unit| Some(&*samples.units[unit as usize].sample));
    let Some(&Join { ref sheet, key, ref rows, lists_cells, .. }) = join else {
        return vec![("sample".into(), labels::collect(own))];
    };
    let label = |column: usize, row: u32| labels::at(&sheet.columns[column].1, row as usize);
    let given = sheet.sample.filter(|&column| column == key || lists_cells);
    // Lanes or cells that one row of the sheet describes are one sample.
    let takers = rows.iter().zip(&samples.unit_of).filter(|_| !lists_cells).unique();
    let shared: HashSet<&u32> = takers.map(|(row, _)| row).duplicates().collect();
    let sample = own.zip(rows).map(|(own, row)| {
        given.or(shared.contains(row).then_some(key)).and_then(|at| label(at, *row)).or(own)
    });

    let others =
        (0..sheet.columns.len()).filter(|&at| Some(at) != given && !(lists_cells && at == key));
    // In an .h5ad a column's name is its path, and two names are reserved.
    let fit = |at: usize| match &*sheet.columns[at].0 {
        "." | "_index" => "index".into(),
        name => name.replace('/', "_"),
    };
    let mut names = ["sample".into()].into_iter().chain(others.clone().map(fit)).collect_vec();
    names::make_unique(&mut names);
    let mut columns = vec![labels::collect(sample)];
    for (at, name) in others.zip(&names[1..]) {
        columns.push(labels::collect(rows.iter().map(|&row| label(at, row))));
        if *name != sheet.columns[at].0 {
            let (written, name) = (quoted([&sheet.columns[at].0]), quoted([name]));
            findings.notes.add(format!("The sheet's {written} is {name} in obs."));
        }
    }
    names.into_iter().zip(columns).collect()
}

pub fn frame(index: Vec<String>, columns: Columns, findings: &mut Findings) -> Result<Frame> {
    let typed = |(name, labels): (String, _)| Ok((name.clone(), typed(&name, labels, findings)?));
    Ok(Frame::from_columns(index, columns.into_iter().map(typed).collect::<Result<_>>()?)?)
}

/// Numbers where every label is one and none would lose anything; else a categorical.
fn typed(name: &str, Labels { levels, codes }: Labels, findings: &mut Findings) -> Result<Column> {
    let strays = levels.iter().filter(|label| !is_plain(label)).collect_vec();
    if replicate(name).is_none() && !strays.is_empty() && 4 * strays.len() <= levels.len() {
        let (name, strays) = (quoted([name]), quoted(&strays));
        findings.warnings.add(format!(
            "The sheet's {name} holds numbers except for {strays}, so it was kept as labels; \
             correct or empty those cells to use it as a number."
        ));
    }
    let texts = levels.iter().map(String::as_str).collect_vec();
    let numbers = (name != "sample" && strays.is_empty()).then(|| parse_numbers(&texts).ok());
    let numbers = numbers.flatten().unwrap_or_default();
    let mut filled = numbers.iter().flatten().map(|number| number.to_bits());
    if numbers.iter().all(Option::is_none) || !filled.all_unique() {
        return Ok(Column::categorical(levels, codes)?);
    }
    let values = codes.iter().map(|&code| numbers.get(code as usize).copied().flatten());
    let values = values.map(|value| value.unwrap_or(f64::NAN));
    Ok(match values.clone().all(|value| value.fract() == 0.0 && value.abs() < 1e15) {
        true => Column::integers(values.map(|value| value as i64).collect()),
        false => Column::floats(values.collect()),
    })
}

/// Whether a label is a number as written, or surely missing: `none` and `-` may be doses.
fn is_plain(label: &str) -> bool {
    let digits = label.trim_start_matches('-').as_bytes();
    let is_padded = matches!(digits, [b'0', b'0'..=b'9', ..]);
    let is_numeral = matches!(digits, [b'0'..=b'9', ..])
        && digits.iter().all(|byte| b"0123456789.,eE+-".contains(byte));
    // A float cannot hold a long id.
    let is_long_id = digits.len() > 15 && digits.iter().all(u8::is_ascii_digit);
    is_numeral && !is_padded && !is_long_id || is_among(&label.to_lowercase(), "na nan n/a #n/a")
}
