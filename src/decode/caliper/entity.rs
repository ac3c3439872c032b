//! The people, courses and things that an event refers to.

use std::iter::successors;
use std::ops::Deref;
use std::sync::LazyLock;

use jiter::Peek;

use crate::decode::canvas::{Fields, Score};
use crate::decode::json::{Fault, Field, List, Optional, Reader, Text, fields};

/// An entity, given as an object or by its IRI alone. One that is left out has empty fields.
#[derive(Default)]
pub(super) struct Reference<'a>(Option<Box<Entity<'a>>>);

fields! {
    /// The fields that matter, of any type of entity.
    pub(super) struct Entity<'a> {
        pub id: Text<'a>,
        pub class: Text<'a> = "type",
        pub is_part_of: Reference<'a> = "isPartOf",
        pub sub_organization_of: Reference<'a> = "subOrganizationOf",
        pub organization: Reference<'a>,
        pub roles: List<Text<'a>>,
        pub assignee: Reference<'a>,
        pub assignable: Reference<'a>,
        pub attempt: Reference<'a>,
        pub score_given: Score<'a> = "scoreGiven",
        pub max_score: Score<'a> = "maxScore",
        pub extensions: Optional<Extensions<'a>>,
    }
}

fields! {
    pub(super) struct Extensions<'a> {
        pub canvas: Optional<Fields<'a>> = "com.instructure.canvas",
        /// Where Open edX names the course.
        pub is_part_of: Reference<'a> = "isPartOf",
    }
}

impl<'a> Entity<'a> {
    pub fn is_given(&self) -> bool {
        !self.id.is_empty()
    }

    pub fn is_a(&self, class: &str) -> bool {
        self.class.as_str() == class
    }

    pub fn is_course(&self) -> bool {
        self.is_a("CourseOffering") || self.is_a("CourseSection")
    }

    pub fn canvas(&self) -> &Fields<'a> {
        Extensions::canvas(&self.extensions)
    }

    /// The entity itself, then each thing that it is part of.
    pub fn wholes(&self) -> impl Iterator<Item = &Entity<'a>> {
        successors(Some(self), |part| {
            let extended = || part.extensions.as_ref()?.is_part_of.0.as_deref();
            part.is_part_of.0.as_deref().or_else(extended)
        })
    }

    /// The course that an organisation is or belongs to: the offering if it is named, or else
    /// the section. A study group on its own is no course.
    pub fn course(&self) -> Option<&Entity<'a>> {
        let line = || successors(Some(self), |it| it.sub_organization_of.0.as_deref());
        let offering = line().find(|it| it.is_a("CourseOffering"));
        let bare_parent = || line().skip(1).find(|it| it.class.is_empty());
        let section = || line().find(|it| it.is_a("CourseSection"));
        let itself = || Some(self).filter(|it| !it.is_a("Group"));
        offering.or_else(bare_parent).or_else(section).or_else(itself).filter(|it| it.is_given())
    }
}

impl<'a> Extensions<'a> {
    pub fn canvas<'e>(extensions: &'e Option<Box<Self>>) -> &'e Fields<'a> {
        Fields::or_empty(extensions.as_ref().and_then(|it| it.canvas.as_deref()))
    }
}

impl<'a> Deref for Reference<'a> {
    type Target = Entity<'a>;

    fn deref(&self) -> &Entity<'a> {
        static LEFT_OUT: LazyLock<Entity<'static>> = LazyLock::new(Entity::default);
        self.0.as_deref().unwrap_or_else(|| &LEFT_OUT)
    }
}

impl<'a> Field<'a> for Reference<'a> {
    fn read(&mut self, json: &mut Reader<'a>, next: Peek) -> Result<(), Fault> {
        if next == Peek::Object {
            return self.0.read(json, next);
        }
        let mut id = Text::default();
        id.read(json, next)?;
        self.0 = (!id.is_empty()).then(|| Box::new(Entity { id, ..Entity::default() }));
        Ok(())
    }
}
