//! Reads a roster: who is a student, what is kept of them, and whose each id is.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;

use super::TableKind;
use super::read::{distinct, without_lines};
use crate::domain::{Role, RosterRow, Site};
use crate::tables::error::quoted;
use crate::tables::fields::{Columns, Fields};
use crate::tables::table::is_same_name;
use crate::tables::{Table, TableError};

const ROLES: [(Role, &str); 2] = [
    (Role::Student, "student,learner,student enrollment"),
    (
        Role::Staff,
        "staff,teacher,editing teacher,non-editing teacher,tutor,instructor,lecturer,professor,\
         faculty,manager,course creator,ta,teaching assistant,assistant,aide,grader,marker,mentor,\
         designer,observer,proctor,admin,administrator,teacher enrollment,ta enrollment,\
         designer enrollment,observer enrollment",
    ),
];

/// A header that holds one of these, even inside a word, names a contact detail or a secret.
const PRIVATE_PARTS: [&str; 8] =
    ["mail", "phone", "mobile", "address", "street", "postcode", "postal", "password"];
/// These count only as whole words, or `scholarship` would go too.
const PRIVATE_WORDS: [&str; 8] = ["ip", "lastip", "tel", "cell", "fax", "zip", "zipcode", "addr"];

pub(super) fn read(table: &Table, columns: &mut Columns, site: &Site) -> Vec<RosterRow> {
    let attributes = attribute_columns(table, &mut columns.errors);
    let rows = columns.rows(|fields| person(fields, site, &attributes));
    let key = |it: &RosterRow| (it.course.clone(), it.student.clone(), it.role == Role::Staff);
    let mut rows = distinct(rows, "student", key, &mut columns.errors);
    keep_one_role(&mut rows);
    check_aliases(&rows, &mut columns.errors);
    without_lines(rows)
}

fn person(
    fields: &mut Fields,
    site: &Site,
    attributes: &BTreeMap<String, usize>,
) -> Option<RosterRow> {
    let course = fields.id("course", site);
    let student = fields.id("student", site);
    let mut role = Role::Student;
    for word in fields.list("role", &['|', ';', ',']) {
        if fields.keyword_in("role", word, &ROLES) == Some(Role::Staff) {
            role = Role::Staff;
        }
    }
    let (enrolled, withdrawn) = (fields.date("enrolled"), fields.date("withdrawn"));
    if let Some((enrolled, _)) = enrolled.zip(withdrawn).filter(|(from, to)| to < from) {
        let problem = format!("is before the enrolment on {enrolled}; correct or clear one");
        return fields.refuse("withdrawn", problem);
    }
    let cells = &fields.row.cells;
    let filled = attributes.iter().filter(|(_, at)| !cells[**at].is_empty());
    Some(RosterRow {
        attributes: filled.map(|(name, at)| (name.clone(), cells[*at].to_string())).collect(),
        name: fields.text("name").map(str::to_owned),
        tutor: fields.text("tutor").map(str::to_owned),
        aliases: fields.aliases("aliases", site),
        course: course?,
        student: student?,
        role,
        enrolled,
        withdrawn,
    })
}

/// The extra columns that are kept, under names such as `age_band`.
fn attribute_columns(table: &Table, errors: &mut TableError) -> BTreeMap<String, usize> {
    let (known, _) = TableKind::Roster.columns();
    let mut attributes = BTreeMap::new();
    for (at, header) in table.headers.iter().enumerate() {
        let lower = header.to_lowercase();
        let words: Vec<&str> = lower
            .split(|it: char| it.is_whitespace() || it.is_ascii_punctuation())
            .filter(|word| !word.is_empty())
            .collect();
        let is_private = PRIVATE_PARTS.iter().any(|part| words.concat().contains(part))
            || words.iter().any(|word| PRIVATE_WORDS.contains(word))
            || table.rows.iter().any(|row| is_contact_detail(&row.cells[at]));
        if words.is_empty() || is_private || known.iter().any(|name| is_same_name(name, header)) {
            continue;
        }
        if attributes.insert(words.join("_"), at).is_some() {
            let message = "is there twice; remove or rename one".to_owned();
            errors.add(table.header_line, Some(header), message);
        }
    }
    attributes
}

/// Catches e-mail addresses, IPs and international phone numbers under a header in any language.
fn is_contact_detail(cell: &str) -> bool {
    let is_email = cell.split_once('@').is_some_and(|(_, domain)| domain.contains('.'));
    let is_phone = cell.starts_with('+') && cell.bytes().filter(u8::is_ascii_digit).count() >= 8;
    is_email || is_phone || cell.parse::<IpAddr>().is_ok()
}

/// Teachers enrol themselves as students to see their course, and must not be flagged or learnt
/// from. So staff wins, unless that role has ended and the student's has not.
fn keep_one_role(rows: &mut Vec<(u64, RosterRow)>) {
    // A person's student row is sorted just before their staff row.
    rows.dedup_by(|staff, student| {
        let is_same =
            (&staff.1.course, &staff.1.student) == (&student.1.course, &student.1.student);
        if is_same && (staff.1.withdrawn.is_none() || student.1.withdrawn.is_some()) {
            std::mem::swap(staff, student);
        }
        is_same
    });
}

fn check_aliases(rows: &[(u64, RosterRow)], errors: &mut TableError) {
    let mut owners: HashMap<_, u64> =
        rows.iter().map(|(line, row)| ((&row.course, &row.student), *line)).collect();
    for (line, row) in rows {
        for alias in &row.aliases {
            let owner = *owners.entry((&row.course, alias)).or_insert(*line);
            if owner != *line {
                let alias = quoted(alias.as_str());
                let message = format!("{alias} is also the person in row {owner}; give it to one");
                errors.add(*line, Some("aliases"), message);
            }
        }
    }
}
