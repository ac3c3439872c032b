//! Identifiers, and the LMS site that scopes them.

use std::fmt;

use compact_str::{CompactString, format_compact};
use serde::{Deserialize, Serialize};

/// The longest id accepted from outside. Open edX course keys and xAPI IRIs fit several times over.
pub const MAX_ID_BYTES: usize = 512;

const SITE_SEPARATOR: &str = "::";

/// An id as its own LMS writes it.
pub fn without_site(id: &str) -> &str {
    id.split_once(SITE_SEPARATOR).map_or(id, |(_, bare)| bare)
}

macro_rules! text_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[derive(utoipa::ToSchema)]
        #[schema(value_type = String)]
        #[serde(transparent)]
        pub struct $name(CompactString);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        /// For text that is known to be an id. Outside text goes through [`Site::scope`].
        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.into())
            }
        }

        impl From<CompactString> for $name {
            fn from(text: CompactString) -> Self {
                Self(text)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&self.0)
            }
        }
    };
}

text_id!(
    /// A course, by our name for it or by one of the LMS's.
    CourseId
);
text_id!(
    /// A person, by our name for them or by one of the LMS's.
    StudentId
);
text_id!(
    /// A subject that is taught again and again.
    ModuleId
);
text_id!(
    /// A piece of assessed work, unique within its course.
    AssessmentId
);

impl AssessmentId {
    const GRADE_ITEM: &str = "grade-";

    /// Moodle's log names a mark's place in the gradebook, and not the work that it is for.
    pub fn of_grade_item(item: impl fmt::Display) -> Self {
        Self(format_compact!("{}{item}", Self::GRADE_ITEM))
    }

    pub fn is_grade_item(&self) -> bool {
        self.0.starts_with(Self::GRADE_ITEM)
    }
}

/// The LMS site that a source names. The default site is unnamed, so its ids are written bare;
/// those of a site called `north` are written `north::42`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Site(CompactString);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadId {
    #[error("is empty")]
    Empty,
    #[error("is longer than {MAX_ID_BYTES} bytes")]
    TooLong,
    #[error("holds a control character")]
    ControlCharacter,
}

impl Site {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Checks an id from outside, trims it and ties it to this site.
    pub fn scope<Id: From<CompactString>>(&self, text: &str) -> Result<Id, BadId> {
        let text = text.trim();
        if text.is_empty() {
            return Err(BadId::Empty);
        }
        if text.len() > MAX_ID_BYTES {
            return Err(BadId::TooLong);
        }
        if text.bytes().any(|byte| byte.is_ascii_control()) {
            return Err(BadId::ControlCharacter);
        }
        Ok(self.tie(text))
    }

    /// As [`Self::scope`], for text that needs no check, such as a number's digits.
    pub fn tie<Id: From<CompactString>>(&self, id: &str) -> Id {
        match self.as_str() {
            "" => CompactString::from(id).into(),
            site => format_compact!("{site}{SITE_SEPARATOR}{id}").into(),
        }
    }
}

impl std::str::FromStr for Site {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
        if name.len() > 64 || !name.chars().all(is_allowed) {
            return Err(format!(
                "the site name {name:?} must be at most 64 letters, digits, dots, dashes or underscores"
            ));
        }
        Ok(Self(name.into()))
    }
}

impl TryFrom<String> for Site {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_id_on_two_sites_is_two_ids() {
        let north: Site = "north".parse().unwrap();
        assert_eq!(north.scope(" 42 "), Ok(CourseId::from("north::42")));
        assert_eq!(Site::default().scope("42"), Ok(CourseId::from("42")));
    }

    #[test]
    fn unusable_ids_are_refused() {
        let scope = |text: &str| Site::default().scope::<StudentId>(text);
        assert_eq!(scope("  "), Err(BadId::Empty));
        assert_eq!(scope("a\0b"), Err(BadId::ControlCharacter));
        assert_eq!(scope(&"9".repeat(513)), Err(BadId::TooLong));
        assert!("a::b".parse::<Site>().is_err());
    }
}
