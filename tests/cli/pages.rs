//! The Courses, Course and Model pages, and the downloads.

use crate::support::{Daemon, Workspace, agent};
use crate::{AS_OF, simulated};

/// Someone who has opened a sign-in link.
struct Visitor<'a> {
    daemon: &'a Daemon,
    cookie: String,
}

impl<'a> Visitor<'a> {
    fn new(space: &Workspace, daemon: &'a Daemon, options: &str) -> Self {
        Self { daemon, cookie: daemon.session(space, options) }
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.daemon.get(path, &[("Cookie", &self.cookie)])
    }

    #[track_caller]
    fn sees(&self, path: &str, texts: &[&str]) -> String {
        let (status, page) = self.get(path);
        assert!(status == 200 && !page.contains("style=\""), "{path}: {status}: {page}");
        for text in texts {
            assert!(page.contains(text), "{path} lacks {text}: {page}");
        }
        page
    }

    #[track_caller]
    fn submit(&self, path: &str, form: &[(&str, &str)]) {
        let request = agent().post(format!("{}{path}", self.daemon.url));
        let request = request.header("Cookie", &self.cookie).header("Origin", &self.daemon.url);
        assert_eq!(request.send_form(form.iter().copied()).unwrap().status(), 303);
    }
}

#[test]
fn a_contact_and_a_pause_reach_the_pages_the_downloads_and_the_files() {
    let (space, finished, running) = simulated("native");
    space.run(&format!("analyse --as-of {AS_OF}"));
    let daemon = space.serve(&format!("--as-of {AS_OF}"));
    let (admin, course) = (Visitor::new(&space, &daemon, ""), format!("/courses/{running}"));
    admin.sees("/", &[&course, "on week 7", "href=\"/status\""]);
    admin.sees(&format!("/courses/{finished}"), &["only while a course runs"]);
    admin.sees(&format!("{course}/model"), &["Model card", "Held-out AUC", "Pareto front"]);

    let flags = space.json(&format!("flags {running} --week 8"));
    let [student, tutor] =
        ["student", "tutor"].map(|it| flags["students"][0][it].as_str().unwrap());
    let own = format!("{course}/students/{student}");
    admin.sees(&format!("{course}?tutor={tutor}"), &[&own, "<b>0</b> contacted"]);
    admin.submit(&format!("{own}/actions"), &[("step", "contacted"), ("note", "=1+1")]);
    admin.sees(&course, &["<b>1</b> contacted", "Contacted on 6 May"]);
    let csv = admin.sees(&format!("{course}/report.csv"), &[",2026-05-06,", ",'=1+1,"]);
    space.run(&format!("report {running} --out report.csv"));
    assert_eq!(space.read("report.csv"), csv);
    let file = admin.sees(&format!("{course}/report.html"), &["Contacted on 6 May"]);
    assert!(!file.contains("href=") && !file.contains("<form"));
    assert_eq!(admin.get(&format!("{course}/report.csv?tutor=nobody@example.org")).0, 404);

    admin.submit(&format!("{course}/pause"), &[("reason", "wrong <roster>")]);
    space.run(&format!("report {running} --out report.html"));
    let files = [format!("weekwise-reports/{running}.html"), "report.html".to_owned()];
    let pages = ["/", &course, &format!("{course}/report.html")].map(|path| admin.sees(path, &[]));
    for page in pages.into_iter().chain(files.map(|file| space.read(&file))) {
        assert!(page.contains("wrong &#60;roster&#62;") && !page.contains("sim-"), "{page}");
    }
    assert_eq!(admin.get(&format!("{course}/report.xlsx")).0, 409);
    admin.submit(&format!("{course}/resume"), &[]);
    admin.sees(&course, &["Who to contact", "Pause the flags"]);
}

#[test]
fn a_small_class_has_no_share_and_many_courses_are_paged() {
    let space = Workspace::new();
    let later = (0..100).map(|number| format!("LATER{number:03},L,2026-05-07,2026-07-01\n"));
    let courses = "course,module,start,end\nSMALL,M,2026-04-20,2026-07-01\n".to_owned();
    space.import("courses", &(courses + &String::from_iter(later)));
    let roster = (0..9).map(|number| format!("SMALL,s{number},t{}@example.org\n", number % 2));
    space.import("roster", &format!("course,student,tutor\n{}", String::from_iter(roster)));
    let events = (0..8).flat_map(|number| {
        ["04-21", "04-29"].map(|day| format!("s{number},SMALL,2026-{day}T10:00:00Z\n"))
    });
    space.write("events.csv", format!("student,course,time\n{}", String::from_iter(events)));
    space.run("import events --format native events.csv");
    space.run(&format!("analyse --as-of {AS_OF}"));
    let daemon = space.serve(&format!("--as-of {AS_OF}"));

    let admin = Visitor::new(&space, &daemon, "");
    admin.sees("/", &["No share for a class of under 10", "of 9 students"]);
    admin.sees("/?show=all", &["Courses 1 to 40 of 101", "SMALL"]);
    admin.sees("/?show=all&page=99", &["Courses 81 to 101 of 101", "LATER099"]);
    let found = admin.sees("/?show=all&find=later04", &["LATER040", "LATER049"]);
    assert!(!found.contains("LATER050"));
    admin.sees("/courses/SMALL", &["8 of 9 were active"]);
    let tutor = Visitor::new(&space, &daemon, "--as t0@example.org");
    let courses = tutor.sees("/", &["</b> to contact", "of your 5"]);
    assert!(!courses.contains("of 9") && !courses.contains("/status"));
    tutor.sees("/api/v1/courses/SMALL", &[r#""summary":null"#]);
    admin.sees("/api/v1/courses/SMALL", &[r#""summary":{"#]);
    let course = tutor.sees("/courses/SMALL", &["class of under 10 are left out", "/students/s8"]);
    assert!(!course.contains("were active") && !course.contains("Pause"));
    for (path, expected) in [
        ("/courses/SMALL/", 404),
        ("/?page=x", 400),
        ("/courses/SMALL?page=x", 400),
        ("/courses/%FF", 400),
        ("/sign-out", 405),
    ] {
        let (status, page) = admin.get(path);
        assert!(status == expected && page.contains("Go to your courses"), "{path}: {page}");
    }
    space.run("report SMALL --week 2 --tutor t0@example.org --out own.html");
    assert!(!space.read("own.html").contains("were active"));
    admin.sees("/courses/SMALL/model", &["An engagement score", "What a model needs"]);
}

/// Twelve students of `tutors` in turn, of whom the first three have never come.
fn class_of_twelve(tutors: &[&str]) -> (Workspace, String) {
    let space = Workspace::new();
    space.import("courses", "course,module,start,end\nC,M,2026-04-20,2026-07-01\n");
    let rows = (0..12).map(|at| format!("C,s/é {at},{},\n", tutors[at % tutors.len()]));
    let roster = format!("course,student,tutor,withdrawn\n{}", String::from_iter(rows));
    space.import("roster", &roster);
    let events = (3..12).flat_map(|number| {
        ["04-21", "04-29"].map(|day| format!("s/é {number},C,2026-{day}T10:00:00Z\n"))
    });
    space.write("events.csv", format!("student,course,time\n{}", String::from_iter(events)));
    space.run("import events --format native events.csv");
    (space, roster)
}

#[test]
fn nobody_is_told_to_contact_a_student_who_has_left_since_the_week_ended() {
    let (space, roster) = class_of_twelve(&["T@example.org"]);
    let leaving = |roster: String, (number, day): (u8, &str)| {
        let row = format!("s/é {number},T@example.org,");
        roster.replace(&row, &format!("{row}{day}"))
    };
    space.import("roster", &[(0, AS_OF), (1, "2026-05-20")].into_iter().fold(roster, leaving));
    space.run(&format!("analyse --as-of {AS_OF}"));
    let daemon = space.serve(&format!("--as-of {AS_OF}"));
    let tutor = Visitor::new(&space, &daemon, "--as t@example.org");
    let link = |number: u8| format!("/courses/C/students/s%2F%C3%A9%20{number}");

    let list = tutor.sees("/list", &[&link(1), &link(2), "1 left the course"]);
    assert!(!list.contains(&link(0)));
    tutor.sees("/courses/C", &["<b>2</b> to contact", "since left the course", "Sunday 3 May"]);
    tutor.sees(&link(0), &["has left the course"]);
    assert_eq!(tutor.sees("/courses/C/report.csv", &[]).matches(",left,").count(), 1);
}

#[test]
fn odd_tutors_are_noted_and_their_students_can_still_be_listed() {
    let (space, roster) = class_of_twelve(&["a@example.org;b@example.org", "None", "", "c@x.org"]);
    space.write("roster.csv", roster);
    let notes = space.json("import roster roster.csv")["notes"].to_string();
    let odd = ["nobody can sign in", "a@example.org;b@example.org", "None"];
    assert!(odd.iter().all(|it| notes.contains(it)) && !notes.contains("c@x"), "{notes}");
    space.run(&format!("analyse --as-of {AS_OF}"));
    let daemon = space.serve(&format!("--as-of {AS_OF}"));
    let admin = Visitor::new(&space, &daemon, "");
    admin.sees("/courses/C/report.html?tutor=none", &["The students of no tutor", "of 6<"]);
}

#[test]
fn only_administrators_learn_why_an_analysis_failed() {
    let (space, _) = class_of_twelve(&["t@example.org"]);
    space.run(&format!("analyse --as-of {AS_OF}"));
    let daemon = space.serve(&format!("--as-of {AS_OF}"));
    let [admin, tutor] = ["", "--as t@example.org"].map(|it| Visitor::new(&space, &daemon, it));
    let store = space.store();
    // The daemon's own first analysis may yet overwrite a result.
    let sql = "CREATE TRIGGER failing AFTER UPDATE OF state ON results WHEN new.state <> 'failed'
        BEGIN UPDATE results SET state = 'failed', reason = 'private cause'; END;
        UPDATE results SET state = 'scored'";
    store.execute_batch(sql).unwrap();
    for path in ["/", "/courses/C", "/api/v1/courses", "/api/v1/courses/C"] {
        admin.sees(path, &["private cause"]);
        assert!(!tutor.sees(path, &["an administrator can see why"]).contains("private cause"));
    }
}

#[test]
fn a_students_page_says_why_their_course_has_no_flags() {
    let space = Workspace::new();
    space.import("courses", "course,module,start,end\nC,M,2026-04-20,2026-07-01\n");
    space.import("roster", "course,student\nC,s\n");
    space.run(&format!("analyse --as-of {AS_OF}"));
    let daemon = space.serve(&format!("--as-of {AS_OF}"));
    let admin = Visitor::new(&space, &daemon, "");
    admin.sees("/courses/C/students/s", &["The course has no flags this week"]);
}

#[test]
fn only_a_download_that_is_given_is_audited() {
    let (space, _) = class_of_twelve(&["t@example.org"]);
    space.import("courses", "course,module,start,end\nLATER,M,2027-04-20,2027-07-01\n");
    space.run(&format!("analyse --as-of {AS_OF}"));
    let daemon = space.serve(&format!("--as-of {AS_OF}"));
    let admin = Visitor::new(&space, &daemon, "");
    admin.sees("/courses/C/report.csv", &[]);
    assert_eq!(admin.get("/courses/C/report.csv?tutor=nobody@example.org").0, 404);
    assert_eq!(admin.get("/courses/LATER/report.csv").0, 404);
    admin.submit("/courses/C/pause", &[]);
    assert_eq!(admin.get("/courses/C/report.csv").0, 409);
    assert_eq!(space.json("audit").to_string().matches(r#""exported""#).count(), 1);
}

#[test]
fn ids_of_dots_have_links_that_a_browser_keeps() {
    let space = Workspace::new();
    space.import("courses", "course,module,start,end\n..,M,2026-04-20,2026-07-01\n");
    space.import("roster", "course,student\n..,.\n..,..\n..,s\n");
    space.write("events.csv", "student,course,time\ns,..,2026-04-21\ns,..,2026-04-29\n");
    space.run("import events events.csv");
    space.run(&format!("analyse --as-of {AS_OF}"));
    let daemon = space.serve(&format!("--as-of {AS_OF}"));
    let (admin, course) = (Visitor::new(&space, &daemon, ""), "/courses/%20..");
    admin.sees("/", &[&format!("href=\"{course}\"")]);
    for student in [".", ".."] {
        let link = format!("{course}/students/%20{student}");
        assert_eq!(url::Url::parse(&daemon.url).unwrap().join(&link).unwrap().path(), link);
        admin.sees(course, &[&format!("href=\"{link}\"")]);
        admin.submit(&format!("{link}/actions"), &[("step", "contacted")]);
        admin.sees(&link, &[&format!("<h1>Student {student}</h1>"), "Contacted today"]);
    }
}
