//! A tree as an SVG picture. It grows to the right, so that a leaf takes one line and no labels
//! overlap however many there are.

use super::tree::Tree;

const LINE: f64 = 30.0;
const BOX_HEIGHT: f64 = 22.0;
/// The advance of a 12-pixel monospace character.
const CHARACTER: f64 = 7.3;
const PADDING: f64 = 8.0;
const GAP: f64 = 24.0;

#[derive(Default)]
struct Canvas {
    shapes: String,
    lines: f64,
    width: f64,
}

impl Tree {
    /// An `<svg>` element that stands alone or goes inside a page. Names are escaped.
    pub fn svg(&self) -> String {
        let mut canvas = Canvas::default();
        self.place(&mut canvas, 0, 0, "all rows".to_owned(), PADDING);
        let (width, height) = ((canvas.width + PADDING).ceil(), canvas.lines * LINE);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"tree\" role=\"img\" \
             width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"monospace\" font-size=\"12\">\n\
             <title>A decision tree with {} leaves</title>\n{}</svg>\n",
            self.leaves(),
            canvas.shapes
        )
    }

    /// Draws a node and all below it, and returns the height of the node's middle.
    fn place(&self, canvas: &mut Canvas, node: usize, parent: usize, label: String, x: f64) -> f64 {
        let Some(branching) = &self.nodes[node].branching else {
            let (class, support) = self.verdict(node, parent);
            let y = (canvas.lines + 0.5) * LINE;
            canvas.lines += 1.0;
            canvas.add_box(&format!("{label}: {class} ({support})"), x, y, "#dbeafe");
            return y;
        };
        let right = x + box_width(&label);
        let place_child = |child| {
            let label = self.condition(branching, child).to_string();
            self.place(canvas, child, node, label, right + GAP)
        };
        let heights: Vec<f64> = branching.children.clone().map(place_child).collect();
        let y = heights[0].midpoint(heights[heights.len() - 1]);
        for height in heights {
            canvas.shapes += &format!(
                "<path d=\"M{right:.1} {y:.1}h{half}V{height:.1}h{half}\" fill=\"none\" \
                 stroke=\"#64748b\"/>\n",
                half = GAP / 2.0
            );
        }
        canvas.add_box(&label, x, y, "#f1f5f9");
        y
    }
}

impl Canvas {
    fn add_box(&mut self, label: &str, x: f64, y: f64, fill: &str) {
        let width = box_width(label);
        self.width = self.width.max(x + width);
        // XML has no way to write most control characters.
        let label = label.replace(char::is_control, " ");
        let text = label.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        self.shapes += &format!(
            "<rect x=\"{x:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"{BOX_HEIGHT}\" rx=\"4\" \
             fill=\"{fill}\" stroke=\"#64748b\"/>\
             <text x=\"{:.1}\" y=\"{:.1}\" fill=\"#0f172a\">{text}</text>\n",
            y - BOX_HEIGHT / 2.0,
            x + PADDING,
            y + 4.0
        );
    }
}

fn box_width(label: &str) -> f64 {
    label.chars().count() as f64 * CHARACTER + 2.0 * PADDING
}
