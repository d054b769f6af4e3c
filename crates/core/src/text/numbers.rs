//! Reads a column of numbers in any common notation.

use crate::missing::is_no_number;

/// The numbers, or the index of the first cell that is not one and the end of a sentence on why.
pub fn parse(cells: &[&str]) -> Result<Vec<Option<f64>>, (usize, &'static str)> {
    // A run's tables hold millions of numbers, and need none of the work below.
    let as_written = |cell: &&str| match *cell {
        "" => Some(None),
        cell => decimal(cell).map(Some),
    };
    if let Some(numbers) = cells.iter().map(as_written).collect() {
        return Ok(numbers);
    }
    let cells: Vec<_> = cells.iter().map(|cell| plain(cell)).collect();
    let mark = cells.iter().find_map(|cell| decimal_mark(cell));
    if let (None, Some(index)) = (mark, cells.iter().position(|cell| cell.contains(','))) {
        return Err((index, "where the comma may mark decimals or thousands; write 1.234 or 1234"));
    }
    let number = |(index, cell): (usize, &String)| {
        if is_no_number(cell) {
            return Ok(None);
        }
        let cause = || match decimal_mark(cell) {
            own @ Some(_) if own != mark => "whose decimal mark differs from the others; use one",
            _ => "which is not a number; correct it or leave the cell empty",
        };
        value(cell, mark.unwrap_or('.')).map(Some).ok_or_else(|| (index, cause()))
    };
    cells.iter().enumerate().map(number).collect()
}

/// Lower case, with an ASCII minus and without the spaces or apostrophes that group digits.
fn plain(cell: &str) -> String {
    let cell = cell.to_lowercase().replace(['−', '–'], "-");
    if !cell.contains(|c: char| c.is_ascii_digit()) {
        return cell;
    }
    let cell = cell.replace(|c: char| c.is_whitespace() || c == '\'' || c == '’', "");
    match cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(negative) => format!("-{negative}"),
        None => cell,
    }
}

/// The decimal mark, if this cell can be read with only one of the two.
fn decimal_mark(cell: &str) -> Option<char> {
    match (value(cell, '.'), value(cell, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}

fn value(cell: &str, mark: char) -> Option<f64> {
    if let Some(percent) = cell.strip_suffix('%').filter(|rest| !rest.ends_with('%')) {
        return value(percent, mark).map(|percent| percent / 100.0);
    }
    let grouping = if mark == '.' { ',' } else { '.' };
    let (whole, fraction) = cell.split_once(mark).unwrap_or((cell, ""));
    if fraction.contains(grouping) || (whole.contains(grouping) && !is_grouped(whole, grouping)) {
        return None;
    }
    decimal(&cell.replace(grouping, "").replace(mark, "."))
}

fn decimal(text: &str) -> Option<f64> {
    text.parse().ok().filter(|x: &f64| !x.is_nan())
}

fn is_grouped(whole: &str, grouping: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.trim_start_matches(['+', '-']).split(grouping);
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3 && digits(group))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_column_decides_the_decimal_mark() {
        assert_eq!(parse(&["1,234", "0,5", "NA"]), Ok(vec![Some(1.234), Some(0.5), None]));
        assert_eq!(parse(&["1,234", "0.5"]), Ok(vec![Some(1234.0), Some(0.5)]));
        assert_eq!(parse(&["1.234,5", "−2,5E-1"]), Ok(vec![Some(1234.5), Some(-0.25)]));
        assert_eq!(parse(&["1.234", "50 %"]), Ok(vec![Some(1.234), Some(0.5)]));
    }

    #[test]
    fn doubt_is_an_error() {
        assert!(matches!(parse(&["7", "1,234"]), Err((1, why)) if why.contains("thousands")));
        assert!(matches!(parse(&["0.5", "0,5"]), Err((1, why)) if why.contains("differs")));
        assert!(matches!(parse(&["high"]), Err((0, why)) if why.contains("not a number")));
    }
}
