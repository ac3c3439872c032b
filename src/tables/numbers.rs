//! Numbers with a decimal point or a decimal comma.

/// What a table's own cells show about `1,234` and `1.234`, where the mark might group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// Spreadsheets separate with semicolons where the comma is taken, so those are evidence too.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, has_semicolons: bool) -> Self {
        let (mut has_point, mut has_sure_comma) = (false, false);
        for cell in cells.filter(|cell| cell.contains(['.', ',']) && value(cell).is_some()) {
            match (cell.contains(','), might_group_thousands(cell)) {
                (false, false) => return Self::Point,
                (false, true) => has_point = true,
                (true, false) => has_sure_comma = true,
                (true, true) => {}
            }
        }
        if has_sure_comma || (has_semicolons && !has_point) { Self::Comma } else { Self::Point }
    }

    pub fn parse(self, cell: &str) -> Option<f64> {
        let other_mark = if self == Self::Point { ',' } else { '.' };
        value(cell).filter(|_| !(cell.contains(other_mark) && might_group_thousands(cell)))
    }
}

fn value(cell: &str) -> Option<f64> {
    let number = cell.parse().or_else(|_| cell.replace(',', ".").replace('\u{2212}', "-").parse());
    number.ok().filter(|number: &f64| number.is_finite())
}

fn might_group_thousands(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['-', '+', '\u{2212}']);
    digits.split_once(['.', ',']).is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(cells: &[&str], has_semicolons: bool) -> Option<f64> {
        DecimalMark::of(cells.iter().copied(), has_semicolons).parse(cells[0])
    }

    #[test]
    fn three_decimals_need_the_rest_of_the_table() {
        assert_eq!(first(&["66,667", "62,5"], false), Some(66.667));
        assert_eq!(first(&["66,667"], true), Some(66.667));
        assert_eq!(first(&["66.667"], true), Some(66.667));
        assert_eq!(first(&["0,667"], false), Some(0.667));
        assert_eq!(first(&["1,234"], false), None);
        assert_eq!(first(&["1,234", "62.5"], true), None);
        assert_eq!(first(&["1.234", "62,5"], true), None);
    }

    #[test]
    fn only_finite_numbers_are_numbers() {
        for cell in ["inf", "NaN", "1e999", "", "1,2,3", "1.234,5"] {
            assert_eq!(first(&[cell], false), None, "{cell}");
        }
    }
}
