//! A tree in words: paths, IF-THEN rules and an indented drawing.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::heaviest;
use super::tree::{Branching, Tree};
use crate::learn::ColumnKind;

/// The way from the root to a node, and the training rows that went that way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub conditions: Vec<Condition>,
    pub class: usize,
    pub class_name: String,
    pub class_weights: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub column: usize,
    pub name: String,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    AtMost(f64),
    Above(f64),
    Is(String),
}

impl Tree {
    /// The conditions that a row meets, from the root down. The path stops short of a leaf at a
    /// test that the row has no value for, or whose branch no training row took.
    pub fn path(&self, row: &[f64]) -> Rule {
        let (mut node, mut conditions) = (0, Vec::new());
        while let Some(branching) = &self.nodes[node].branching {
            let child = branching.child(row[branching.column]);
            let Some(child) = child.filter(|&child| !self.nodes[child].is_empty()) else { break };
            conditions.push(self.condition(branching, child));
            node = child;
        }
        self.rule(node, conditions)
    }

    /// A rule for each leaf that has training rows, without conditions that later ones imply.
    pub fn rules(&self) -> Vec<Rule> {
        let mut rules = Vec::new();
        let mut stack = vec![(0, Vec::<Condition>::new())];
        while let Some((node, conditions)) = stack.pop() {
            let Some(branching) = &self.nodes[node].branching else {
                rules.push(self.rule(node, conditions));
                continue;
            };
            for child in branching.children.clone().rev().filter(|&c| !self.nodes[c].is_empty()) {
                let added = self.condition(branching, child);
                let kept = conditions.iter().filter(|earlier| !added.supersedes(earlier));
                stack.push((child, kept.chain([&added]).cloned().collect()));
            }
        }
        rules
    }

    pub(super) fn condition(&self, branching: &Branching, child: usize) -> Condition {
        let (name, kind) = &self.columns[branching.column];
        let branch = child - branching.children.start;
        let threshold = branching.threshold.unwrap_or_default();
        let test = match kind {
            ColumnKind::Nominal(values) => Test::Is(values[branch].clone()),
            ColumnKind::Numeric if branch == 0 => Test::AtMost(threshold),
            ColumnKind::Numeric => Test::Above(threshold),
        };
        Condition { column: branching.column, name: name.clone(), test }
    }

    /// A leaf's class, and its training rows in words. An empty leaf has its parent's class.
    pub(super) fn verdict(&self, leaf: usize, parent: usize) -> (&str, String) {
        let weights = &self.nodes[leaf].class_weights;
        let speaker = if self.nodes[leaf].is_empty() { parent } else { leaf };
        let class = heaviest(&self.nodes[speaker].class_weights);
        (&self.classes[class], support(weights, class))
    }

    fn rule(&self, node: usize, conditions: Vec<Condition>) -> Rule {
        let class_weights = self.nodes[node].class_weights.clone();
        let class = heaviest(&class_weights);
        Rule { conditions, class, class_name: self.classes[class].clone(), class_weights }
    }

    fn draw(&self, out: &mut fmt::Formatter, node: usize, depth: usize) -> fmt::Result {
        let Some(branching) = &self.nodes[node].branching else {
            let (class, support) = self.verdict(node, node);
            return writeln!(out, "always {class} ({support})");
        };
        for child in branching.children.clone() {
            write!(out, "{}{}", "|   ".repeat(depth), self.condition(branching, child))?;
            if self.nodes[child].branching.is_some() {
                writeln!(out)?;
                self.draw(out, child, depth + 1)?;
            } else {
                let (class, support) = self.verdict(child, node);
                writeln!(out, ": {class} ({support})")?;
            }
        }
        Ok(())
    }
}

impl Condition {
    /// Further down a path, a bound on the same side of the same column is always the tighter.
    fn supersedes(&self, earlier: &Self) -> bool {
        self.column == earlier.column
            && std::mem::discriminant(&self.test) == std::mem::discriminant(&earlier.test)
    }
}

/// The text drawing: a line for each branch, indented by depth.
impl fmt::Display for Tree {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.draw(out, 0, 0)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let conditions: Vec<String> = self.conditions.iter().map(Condition::to_string).collect();
        match conditions.is_empty() {
            true => write!(out, "ALWAYS")?,
            false => write!(out, "IF {} THEN", conditions.join(" AND "))?,
        }
        write!(out, " {} ({})", self.class_name, support(&self.class_weights, self.class))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.name, self.test)
    }
}

impl fmt::Display for Test {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::AtMost(limit) => write!(out, "<= {limit}"),
            Self::Above(limit) => write!(out, "> {limit}"),
            Self::Is(value) => write!(out, "= {value}"),
        }
    }
}

/// Such as "12 of 14": the weight that has the class, and the whole weight.
fn support(class_weights: &[f64], class: usize) -> String {
    let rounded = |weight: f64| (weight * 10.0).round() / 10.0;
    format!("{} of {}", rounded(class_weights[class]), rounded(class_weights.iter().sum()))
}
