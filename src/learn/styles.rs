//! Scores the 44 a-or-b answers of Felder and Soloman's Index of Learning Styles.

use super::{Column, ColumnKind, Dataset};

/// The questions take these in turn. An `a` counts for the first word, and a `b` for the second.
pub const DIMENSIONS: [&str; 4] =
    ["active-reflective", "sensing-intuitive", "visual-verbal", "sequential-global"];
const QUESTIONS: usize = 44;

/// Where a table has its answers.
#[derive(Clone, Debug)]
pub struct Questionnaire {
    /// The column of each question.
    columns: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BadAnswers {
    #[error("there is no column {0:?}; the answers go in 44 columns, numbered from 1")]
    NoColumn(String),
    #[error("column {column:?} has {value:?}; an answer must be a, b or blank")]
    NotAnAnswer { column: String, value: String },
}

impl Questionnaire {
    /// Finds the columns named `prefix` and 1 to 44, in either case.
    pub fn find(data: &Dataset, prefix: &str) -> Result<Self, BadAnswers> {
        let find = |question: usize| {
            let name = format!("{prefix}{question}");
            let found = data.columns.iter().position(|it| it.name.eq_ignore_ascii_case(&name));
            found.ok_or(BadAnswers::NoColumn(name))
        };
        Ok(Self { columns: (1..=QUESTIONS).map(find).collect::<Result<_, _>>()? })
    }

    /// The table's columns with no rows, in which every question allows any one character, and
    /// not only what this table's students wrote. [`Self::score`] refuses the wrong ones.
    pub fn blank_form(&self, data: &Dataset) -> Dataset {
        let mut form = data.with_rows(&[]);
        let marks = Vec::from_iter(('!'..='~').map(String::from));
        for &index in &self.columns {
            form.columns[index].kind = ColumnKind::Nominal(marks.clone());
        }
        form
    }

    /// The table with the four scores first, in place of the answers or as well. A score is the a's
    /// less the b's, from -11 to 11, and is missing if none of its questions was answered.
    pub fn score(&self, data: &Dataset, keep_answers: bool) -> Result<Dataset, BadAnswers> {
        let mut scores =
            DIMENSIONS.map(|name| Column::numeric(name, vec![f64::NAN; data.num_rows()]));
        let mut others = data.columns.clone();
        for (question, &index) in self.columns.iter().enumerate() {
            let signs = signs(&data.columns[index])?;
            for (score, sign) in scores[question % DIMENSIONS.len()].values.iter_mut().zip(&signs) {
                if !sign.is_nan() {
                    *score = if score.is_nan() { *sign } else { *score + sign };
                }
            }
            others[index].kind = ColumnKind::Nominal(vec!["a".into(), "b".into()]);
            others[index].values = signs.iter().map(|sign| (1.0 - sign) / 2.0).collect();
        }
        let is_kept = |(index, _): &(usize, Column)| keep_answers || !self.columns.contains(index);
        let kept = others.into_iter().enumerate().filter(is_kept).map(|(_, column)| column);
        Ok(Dataset { columns: scores.into_iter().chain(kept).collect(), ..data.with_columns(&[]) })
    }
}

/// 1 for an a, -1 for a b, and NaN for no answer.
fn signs(column: &Column) -> Result<Vec<f64>, BadAnswers> {
    let sign = |&value: &f64| {
        let text = match &column.kind {
            _ if value.is_nan() => return Ok(value),
            ColumnKind::Nominal(names) => names[value as usize].clone(),
            ColumnKind::Numeric => value.to_string(),
        };
        match text.as_str() {
            "a" | "A" => Ok(1.0),
            "b" | "B" => Ok(-1.0),
            _ => Err(BadAnswers::NotAnAnswer { column: column.name.clone(), value: text }),
        }
    };
    column.values.iter().map(sign).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One row, with its columns in reverse order. A full stop is no answer.
    fn scores(answers: &str) -> Result<Vec<f64>, BadAnswers> {
        let column = |(index, answer): (usize, char)| Column {
            name: format!("Q{}", index + 1),
            kind: ColumnKind::Nominal(vec![answer.into()]),
            values: vec![if answer == '.' { f64::NAN } else { 0.0 }],
        };
        let columns = answers.char_indices().rev().map(column).collect();
        let data = Dataset::new(columns, vec![0], Vec::new());
        Ok(Questionnaire::find(&data, "q")?.score(&data, false)?.row(0))
    }

    #[test]
    fn every_fourth_question_scores_one_dimension() {
        let answers = format!("{}{}", "abA.".repeat(7), "aBb.".repeat(4));
        assert_eq!(format!("{:?}", scores(&answers).unwrap()), "[11.0, -11.0, 3.0, NaN]");
    }

    #[test]
    fn a_missing_question_or_another_letter_is_refused() {
        assert_eq!(scores(&"a".repeat(43)), Err(BadAnswers::NoColumn("q44".into())));
        assert!(scores(&"ac".repeat(22)).unwrap_err().to_string().contains("\"Q2\" has \"c\""));
    }
}
