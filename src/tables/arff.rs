//! Weka's ARFF tables, dense or sparse, with row weights.

use compact_str::CompactString;

use super::TableError;
use super::dataset::{Cell, Source, SourceColumn};
use super::error::quoted;
use crate::learn::ColumnKind;

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Word(CompactString),
    Missing,
    Open,
    Close,
}

pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Source, TableError> {
    let mut source = Source::empty(name);
    let mut errors = TableError::empty(name);
    let mut in_data = false;
    for (line, text) in (1..).zip(encoding_rs::UTF_8.decode(bytes).0.lines()) {
        let outcome = tokens(text).and_then(|tokens| match &tokens[..] {
            [] => Ok(()),
            _ if in_data => add_row(&mut source, &tokens, line),
            _ => declare(&mut source, &tokens).map(|is_last| in_data = is_last),
        });
        if let Err(problem) = outcome {
            errors.add(line, None, problem);
            if !in_data {
                break;
            }
        }
    }
    errors.into_result()?;
    if in_data { Ok(source) } else { Err(TableError::new(name, "has no @data line; add one")) }
}

/// Reads a line of the header, and says whether it was the last.
fn declare(source: &mut Source, tokens: &[Token]) -> Result<bool, String> {
    let is = |word: &str, keywords: &[&str]| keywords.contains(&word.to_lowercase().as_str());
    let (name, kind) = match tokens {
        [Token::Word(word), ..] if is(word, &["@relation"]) => return Ok(false),
        [Token::Word(word)] if is(word, &["@data"]) => return Ok(true),
        [Token::Word(word), Token::Word(name), kind @ ..] if is(word, &["@attribute"]) => {
            (name, kind)
        }
        _ => return Err("must start with @relation, @attribute or @data".into()),
    };
    let declared = match kind {
        [Token::Word(kind), ..] if is(kind, &["numeric", "real", "integer"]) => {
            Some(ColumnKind::Numeric)
        }
        [Token::Word(kind), ..] if is(kind, &["string", "date"]) => None,
        [Token::Open, values @ .., Token::Close] => {
            let word = |token: &Token| match token {
                Token::Word(word) => Ok(word.to_string()),
                _ => Err("must list values between one pair of braces; quote any other { } or ?"),
            };
            Some(ColumnKind::Nominal(values.iter().map(word).collect::<Result<_, _>>()?))
        }
        _ => return Err(format!("{} must be numeric, string, date or {{a, b}}", quoted(name))),
    };
    source.columns.push(SourceColumn { name: name.to_string(), declared, cells: Vec::new() });
    Ok(false)
}

fn add_row(source: &mut Source, tokens: &[Token], line: u64) -> Result<(), String> {
    let (tokens, weight) = match tokens {
        [row @ .., Token::Open, Token::Word(weight), Token::Close] => {
            (row, number(weight).filter(|weight| (0.0..1e12).contains(weight)))
        }
        _ => (tokens, Some(1.0)),
    };
    let weight = weight.ok_or("the weight in braces must be a number from 0 to a trillion")?;
    let tokens = match tokens {
        [Token::Open, pairs @ .., Token::Close] => &dense(pairs, &source.columns)?,
        _ => tokens,
    };
    if tokens.len() != source.columns.len() {
        let (values, columns) = (tokens.len(), source.columns.len());
        return Err(format!("has {values} values, but {columns} attributes are declared"));
    }
    for (column, token) in source.columns.iter_mut().zip(tokens) {
        column.cells.push(match token {
            Token::Word(text) => Some(Cell { text: text.clone(), number: number(text) }),
            Token::Missing => None,
            _ => return Err("has a stray brace; put quotes round a value that holds one".into()),
        });
    }
    source.lines.push(line);
    source.weights.push(weight);
    Ok(())
}

/// A sparse row lists positions and values. The rest are zero, or the first nominal value.
fn dense(pairs: &[Token], columns: &[SourceColumn]) -> Result<Vec<Token>, String> {
    let zero = |column: &SourceColumn| match &column.declared {
        Some(ColumnKind::Nominal(values)) => {
            values.first().map_or(Token::Missing, |value| Token::Word(value.into()))
        }
        _ => Token::Word("0".into()),
    };
    let mut row: Vec<Token> = columns.iter().map(zero).collect();
    let problem = "a sparse row must hold pairs of an attribute's position, from 0, and a value";
    for pair in pairs.chunks(2) {
        let [Token::Word(position), value] = pair else { return Err(problem.into()) };
        *position.parse().ok().and_then(|at: usize| row.get_mut(at)).ok_or(problem)? =
            value.clone();
    }
    Ok(row)
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn tokens(line: &str) -> Result<Vec<Token>, String> {
    let is_separator = |it: char| it.is_whitespace() || it == ',';
    let (mut tokens, mut characters) = (Vec::new(), line.chars().peekable());
    while let Some(first) = characters.next() {
        let mut word = CompactString::default();
        tokens.push(match first {
            '%' => break,
            '{' => Token::Open,
            '}' => Token::Close,
            _ if is_separator(first) => continue,
            '\'' | '"' => loop {
                let mut next = || characters.next().ok_or("opens a quote and never closes it");
                word.push(match next()? {
                    quote if quote == first => break Token::Word(word),
                    '\\' => match next()? {
                        'n' => '\n',
                        'r' => '\r',
                        't' => '\t',
                        escaped => escaped,
                    },
                    plain => plain,
                });
            },
            _ => {
                let goes_on = |it: &char| !is_separator(*it) && !"{}%".contains(*it);
                word.push(first);
                word.extend(std::iter::from_fn(|| characters.next_if(goes_on)));
                if word == "?" { Token::Missing } else { Token::Word(word) }
            }
        });
    }
    Ok(tokens)
}
