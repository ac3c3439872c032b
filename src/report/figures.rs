//! A small table of figures, as both a page and the terminal show it.

use askama::Template;

#[derive(Template)]
#[template(path = "figures.html")]
pub struct Figures {
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

impl askama::filters::HtmlSafe for Figures {}
