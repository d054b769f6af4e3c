//! What the name of a web export states: `OT-<id>-associated-targets-<date>-v<YY>_<MM>.tsv`, or
//! `<id>-associated-diseases.tsv` from the classic view.

use chrono::NaiveDate;

use super::{Provenance, checked_id};

/// `None` if the name is not that of an export.
pub(super) fn provenance(file_name: &str) -> Option<Provenance> {
    let (id, rest) = file_name.split_once("-associated-")?;
    let disease_id = Some(checked_id(id.strip_prefix("OT-").unwrap_or(id)).ok()?);
    let (date, version) = rest.split_once("-v").unwrap_or((rest, ""));
    Some(Provenance { disease_id, release: release(version), query_date: day(&numbers(date)) })
}

fn numbers(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect()
}

fn release(version: &str) -> Option<String> {
    match numbers(version)[..] {
        [year @ 10..=99, month @ 1..=12, ..] => Some(format!("{year}.{month:02}")),
        _ => None,
    }
}

/// The date follows the browser's locale, so it is known only if one reading is possible.
fn day(parts: &[u32]) -> Option<String> {
    let date = |year: u32, month, day| NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day);
    let day = match *parts {
        [year @ 2000..=9999, month, day] => date(year, month, day),
        [a, b, year @ 2000..=9999] => match (date(year, a, b), date(year, b, a)) {
            (Some(one), Some(other)) if one != other => None,
            (one, other) => one.or(other),
        },
        _ => None,
    };
    day.map(|day| day.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_name_settles_is_recorded() {
        for (tail, date, release) in [
            ("2_26_2025-v24_09.tsv", Some("2025-02-26"), Some("24.09")),
            ("21_10_2025-v25_09 (1).tsv", Some("2025-10-21"), Some("25.09")),
            ("2026_2_10-v0_0.json", Some("2026-02-10"), None),
            ("3_4_2025-v25_03.tsv", None, Some("25.03")),
        ] {
            let found = provenance(&format!("OT-EFO_1-associated-targets-{tail}")).unwrap();
            assert_eq!(found.disease_id.as_deref(), Some("EFO_1"));
            assert_eq!((found.query_date.as_deref(), found.release.as_deref()), (date, release));
        }
        assert!(provenance("EFO_1-associated-diseases.tsv").unwrap().release.is_none());
        assert!(provenance("scores.tsv").is_none());
    }
}
