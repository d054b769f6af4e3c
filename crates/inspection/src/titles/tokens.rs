//! The words of sample titles, without the numbers that count replicates.

use std::collections::{BTreeMap, HashMap};

use genesift_core::genes;
use genesift_core::names::is_among;

use crate::ontology::is_cell_line;
use crate::perturbation::{everyday, has_target};
use crate::wording::{has_word, is_digit, reads_as};
use crate::{controls, time};

const DONORS: &str = "donor patient subject individual participant volunteer pt";
const REPLICATES: &str = "rep repl replicate replicates replica repeat biorep biological biol \
                          technical tech sample smp exp experiment clone pool run lane batch \
                          library set no";
/// A number after one of these is a level.
const GRADED: &str = "stage grade type dose passage visit group phase class cycle";
const AMOUNTS: &str = "nm um µm μm mm ng ug µg μg mg gy moi percent ppm ppb";
/// Words that belong to the next one.
const PREFIXES: &str = "non no anti si sh sg un para without plus minus";
/// These belong to their target, and must stay even if every title has them.
const REAGENTS: &str = "sirna shrna sgrna oe overexpression";
/// A title has fewer words.
const MOST_WORDS: usize = 40;

#[derive(Default)]
pub struct Title {
    pub words: Vec<String>,
    pub time: Vec<String>,
    /// `donor 3`, and the words before it.
    pub donor: Option<(String, Vec<String>)>,
}

impl Title {
    /// A word such as `P3`, and the words before it.
    pub fn initialled(&self) -> Option<(String, Vec<String>)> {
        let at = self.words.iter().position(|word| matches!(numbered(word), ("P", Some(_))))?;
        Some((self.words[at].clone(), self.words[..at].into()))
    }
}

pub fn read(text: &str) -> Title {
    let mut title = Title::default();
    let mut pieces = pieces(text).into_iter().take(MOST_WORDS).peekable();
    while let Some(piece) = pieces.next() {
        let lower = piece.to_lowercase();
        let (stem, number) = numbered(&lower);
        if is_among(&lower, DONORS) {
            pieces.next_if(|next| reads_as(next, "no id"));
        }
        let following = pieces.peek().copied().unwrap_or_default();
        let (next, pair) = (following.to_lowercase(), format!("{piece} {following}"));
        let is_counted = next.parse::<f64>().is_ok();
        // As in `12 D` and `330-d`.
        let is_letter = next.len() == 1 && !is_counted;
        let is_lettered = is_letter && (piece.len() > 2 || pair.ends_with(char::is_uppercase));
        if is_among(stem, DONORS) && (number.is_some() || next.contains(char::is_numeric)) {
            let id = number.map_or_else(|| pieces.next().unwrap_or_default(), |(digits, _)| digits);
            title.donor = Some((format!("{stem} {id}"), title.words.clone()));
        } else if time::hours(piece).is_some() {
            title.time.push(piece.into());
        } else if time::hours(&pair).is_some() && !is_lettered {
            title.time.extend(pieces.next().map(|_| pair));
        } else if pieces.next_if(|next| are_one_word(piece, next, &title.words)).is_some() {
            title.words.push(pair);
        } else if is_among(stem, REPLICATES) {
            pieces.next_if(|next| number.is_none() && (is_counted || next.len() == 1));
        } else {
            title.words.push(piece.into());
        }
    }
    title
}

/// As `stage 2`, `10 uM`, `anti PD1` and `TP53 shRNA` are.
fn are_one_word(first: &str, second: &str, earlier: &[String]) -> bool {
    let (lower, is_number) = (second.to_lowercase(), |word: &str| word.parse::<f64>().is_ok());
    let is_wild = earlier.last().is_some_and(|word| reads_as(word, "wild"));
    // In `BAP1 KO + BAP1`, the second mention is news.
    let is_added_back =
        first == "+" && earlier.iter().any(|own| own.to_lowercase().contains(&lower));
    (reads_as(first, GRADED) && is_number(second) && !is_wild)
        || (is_number(first) && is_among(lower.split('/').next().unwrap_or_default(), AMOUNTS))
        || (reads_as(first, PREFIXES) && !is_number(second))
        || (is_among(numbered(&lower).0, REAGENTS) && is_aimed_at(first))
        || ((is_added_back || reads_as(first, REAGENTS)) && is_aimed_at(second))
}

/// Whether a reagent beside this word is against it, or is its control.
fn is_aimed_at(word: &str) -> bool {
    let is_solvent = has_word(word, "dmso vehicle veh pbs untreated");
    let is_control = controls::likeness(word).is_some() && !is_solvent;
    (is_control || has_target(&format!("{word} shRNA"))) && !is_cell_line(word)
}

/// A hyphen divides words, but not `IL-6`, `TP53-/-` or `wild-type`.
fn pieces(text: &str) -> Vec<&str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, letter) in text.char_indices() {
        let (before, after) = (&text[start..at], &text[at + letter.len_utf8()..]);
        let next = after.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let divides = match letter {
            '.' => !(before.parse::<u32>().is_ok() && next.starts_with(char::is_numeric)),
            '-' => {
                let is_one_word = reads_as(next, "type down out in targeting")
                    || reads_as(before, PREFIXES)
                    || genes::lookup(&format!("{before}-{next}")).is_some()
                    || everyday(&format!("{before}-{next}")).is_some();
                let is_word = next.starts_with(char::is_alphabetic) || time::hours(next).is_some();
                !before.is_empty() && !before.ends_with('/') && is_word && !is_one_word
            }
            _ => letter.is_whitespace() || "_,;:()[]|#".contains(letter),
        };
        if divides {
            pieces.push(before);
            start = at + letter.len_utf8();
        }
    }
    pieces.push(&text[start..]);
    pieces.retain(|one| one.contains(char::is_alphanumeric) || one.len() > 1 || *one == "+");
    pieces
}

/// `Ctrl-2` as `Ctrl`, and 2 as it is written and as a number.
fn numbered(word: &str) -> (&str, Option<(&str, u64)>) {
    let stem = word.trim_end_matches(is_digit);
    let digits = &word[stem.len()..];
    match digits.parse() {
        Ok(number) => (stem.trim_end_matches(['-', '.']), Some((digits, number))),
        Err(_) => (word, None),
    }
}

/// The words without the numbers that count samples, judging each stem by all the numbers that it
/// has. `is_wary` keeps those that repeat and do not count up, such as doses, as well as names.
pub fn without_numbering(titles: &[Title], is_wary: bool) -> Vec<Vec<String>> {
    // A bare number is known by the word before it.
    let slot = |words: &[String], at: usize| {
        let (stem, number) = numbered(&words[at]);
        let before = words.get(at.wrapping_sub(1)).filter(|_| stem.is_empty());
        Some(((stem.to_lowercase(), before.cloned()), number?.1))
    };
    let shorten = |titles: Vec<Vec<String>>| {
        let mut slots: HashMap<_, BTreeMap<u64, (&str, usize)>> = HashMap::new();
        for words in &titles {
            for (at, word) in words.iter().enumerate() {
                let Some((slot, number)) = slot(words, at) else { continue };
                slots.entry(slot).or_default().entry(number).or_insert((word, 0)).1 += 1;
            }
        }
        slots.retain(|(stem, _), numbers| counts_samples(stem, numbers, is_wary));
        let short = |words: &Vec<String>| {
            let counts = |at| slot(words, at).is_some_and(|(slot, _)| slots.contains_key(&slot));
            let stem = |at| if counts(at) { numbered(&words[at]).0 } else { words[at].as_str() };
            (0..words.len()).map(stem).filter(|word| !word.is_empty()).map(String::from).collect()
        };
        titles.iter().map(short).collect()
    };
    // Twice, for `KO2-1`.
    shorten(shorten(titles.iter().map(|title| title.words.clone()).collect()))
}

fn counts_samples(stem: &str, numbers: &BTreeMap<u64, (&str, usize)>, is_wary: bool) -> bool {
    let repeats = numbers.values().all(|(_, times)| *times > 1);
    let is_name = |word: &str| {
        let gene = ["sh", "si", "sg", "oe"].iter().find_map(|reagent| word.strip_prefix(reagent));
        let is_gene = genes::lookup(&gene.unwrap_or(word).to_uppercase()).is_some();
        (is_gene && stem.len() > 1) || is_cell_line(word)
    };
    let counts_up = numbers.keys().all(|number| (1..=2 * numbers.len() as u64).contains(number));
    let are_names = || repeats && numbers.values().all(|(word, _)| is_name(word));
    let may_count = (numbers.len() > 1 || stem.is_empty()) && (!is_wary || !repeats || counts_up);
    controls::likeness(stem).is_some()
        || (may_count && !is_among(stem.trim(), GRADED) && !are_names())
}
