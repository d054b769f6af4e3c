//! Colours that stay apart under the common kinds of colour blindness. `page.css` repeats the arms'.

use plotters::style::RGBColor;

pub(crate) const CONTROL: RGBColor = RGBColor(0, 114, 178);
pub(crate) const CASE: RGBColor = RGBColor(213, 94, 0);
pub(crate) const INK: RGBColor = RGBColor(31, 41, 51);
pub(crate) const MUTED: RGBColor = RGBColor(90, 102, 114);
pub(crate) const RULE: RGBColor = RGBColor(221, 226, 231);
const PAPER: RGBColor = RGBColor(247, 247, 247);

/// Paul Tol's muted scheme.
const CATEGORIES: [RGBColor; 9] = [
    RGBColor(136, 204, 238),
    RGBColor(204, 102, 119),
    RGBColor(68, 170, 153),
    RGBColor(221, 204, 119),
    RGBColor(51, 34, 136),
    RGBColor(170, 68, 153),
    RGBColor(17, 119, 51),
    RGBColor(153, 153, 51),
    RGBColor(136, 34, 85),
];

/// Colours repeat, so a figure must also number its categories.
pub(crate) fn category(at: usize) -> RGBColor {
    CATEGORIES[at % CATEGORIES.len()]
}

/// The controls' colour at −1, `middle` at 0 and the cases' at 1.
pub(crate) fn diverging(value: f64, middle: RGBColor) -> RGBColor {
    let end = if value < 0.0 { CONTROL } else { CASE };
    let share = value.abs().min(1.0);
    let mix = |from: u8, to: u8| (f64::from(from) * (1.0 - share) + f64::from(to) * share) as u8;
    RGBColor(mix(middle.0, end.0), mix(middle.1, end.1), mix(middle.2, end.2))
}

/// The background of a table cell whose value is from −1 to 1.
pub(crate) fn shade(value: f64) -> String {
    css(diverging(value, PAPER))
}

pub(crate) fn css(RGBColor(red, green, blue): RGBColor) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
