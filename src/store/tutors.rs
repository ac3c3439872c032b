//! Who tutors whom, by the roster as it is now.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use chrono::NaiveDate;

use super::Store;
use super::sql::values;
use crate::domain::{CourseId, StudentId, is_same_address};

impl Store {
    pub async fn tutored_courses(&self, address: String) -> Result<HashSet<CourseId>> {
        let sql = "SELECT DISTINCT course, tutor FROM roster
            WHERE lower(tutor) = lower(?1) AND tutor IS NOT NULL AND is_staff = 0";
        let reading = self.read(move |store| {
            let found: Vec<(CourseId, String)> =
                store.select(sql, &values![&*address], |row| Ok((row.take()?, row.take()?)))?;
            // PostgreSQL folds more letters than addresses allow.
            let own = found.into_iter().filter(|(_, tutor)| is_same_address(tutor, &address));
            Ok(own.map(|(course, _)| course).collect())
        });
        reading.await
    }

    /// Leaves out the students who have none.
    pub async fn tutors(&self, course: CourseId) -> Result<HashMap<StudentId, String>> {
        let sql = "SELECT student, tutor FROM roster WHERE course = ?1 AND tutor IS NOT NULL";
        let reading = self.read(move |store| {
            store.select(sql, &values![&course], |row| Ok((row.take()?, row.take()?)))
        });
        Ok(reading.await?.into_iter().collect())
    }

    pub async fn tutor(&self, course: CourseId, student: StudentId) -> Result<Option<String>> {
        let sql = "SELECT tutor FROM roster WHERE course = ?1 AND student = ?2";
        Ok(self
            .read(move |store| store.select_one(sql, &values![&course, &student]))
            .await?
            .flatten())
    }

    /// The tutors, as the roster spells them, of the students in the courses that run on `day`.
    pub async fn tutors_on(&self, day: NaiveDate) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT tutor FROM courses JOIN roster USING (course)
            WHERE first_day <= ?1 AND ?1 <= last_day AND is_staff = 0 AND tutor IS NOT NULL
            AND (withdrawn IS NULL OR withdrawn > ?1)";
        self.read(move |store| store.select(sql, &values![day], |row| row.take())).await
    }
}
