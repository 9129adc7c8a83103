//! Draws an e-graph as SVG. It reads downwards like the function: each class lies below its operands.

use super::html::escape;
use super::reasons::History;
use rulec_rewrite::Id;
use std::collections::HashSet;

/// Sizes in pixels. The page's monospace font has letters of about this width.
const LETTER: usize = 8;
const BOX_HEIGHT: usize = 24;
const ROW_HEIGHT: usize = 56;
const GAP: usize = 16;
const ROW_WIDTH: usize = 560;

struct Shape {
    label: String,
    row: usize,
    left: usize,
    width: usize,
}

impl Shape {
    fn top(&self) -> usize {
        GAP + self.row * ROW_HEIGHT
    }

    fn middle(&self) -> usize {
        self.left + self.width / 2
    }
}

pub fn draw(history: &History) -> String {
    let (record, shapes) = (history.record, lay_out(history));
    let shape = |id: Id| shapes[usize::from(id)].as_ref();
    let tiles = record.tiles.values();
    let covered = tiles.clone().flat_map(|tile| &tile.bid).flat_map(|bid| history.covered(bid));
    let chosen: HashSet<Id> = covered.chain(tiles.map(|tile| tile.class)).collect();
    let (mut edges, mut boxes) = (String::new(), String::new());
    for rewrite in &record.rewrites {
        edges.extend(shape(rewrite.from).zip(shape(rewrite.to)).map(|(from, to)| edge(from, to, "rewrite")));
    }
    for (id, class) in record.classes.iter().enumerate().map(|(index, class)| (Id::from(index), class)) {
        let Some(own @ Shape { label, left, width, .. }) = shape(id) else { continue };
        edges.extend(
            class.operands.iter().filter_map(|operand| shape(*operand)).map(|operand| edge(operand, own, "operand")),
        );
        let kind = if chosen.contains(&id) { "chosen" } else { "unused" };
        boxes += &boxed(kind, class.origin, [*left, own.top(), *width], label);
    }
    let extent = |end: fn(&Shape) -> usize| shapes.iter().flatten().map(end).max().unwrap_or(0) + GAP;
    let (width, height) = (extent(|shape| shape.left + shape.width), extent(|shape| shape.top() + BOX_HEIGHT));
    format!("<svg width=\"{width}\" height=\"{height}\">\n{edges}{boxes}</svg>")
}

/// Draws the classes of each saturation that paid, from its root on. A class is a frame around a row of equal terms.
pub fn saturations(history: &History) -> String {
    let picture = |classes: &Vec<Vec<Id>>| {
        let (mut frames, mut widest) = (String::new(), 0);
        for (row, class) in classes.iter().enumerate() {
            let (top, mut left, mut terms) = (GAP + row * (BOX_HEIGHT + 2 * GAP), GAP + GAP / 2, String::new());
            let mut labels: Vec<String> = Vec::new();
            for label in class.iter().map(|term| history.terms.term(*term)) {
                if !labels.contains(&label) {
                    let width = LETTER * label.chars().count() + GAP;
                    terms +=
                        &boxed("unused", history.record.class(class[0]).origin, [left, top + GAP / 2, width], &label);
                    left += width + GAP / 2;
                    labels.push(label);
                }
            }
            let (width, height) = (left - GAP, BOX_HEIGHT + GAP);
            frames +=
                &format!(r#"<g class="class"><rect x="{GAP}" y="{top}" width="{width}" height="{height}" rx="8"/>"#);
            frames += &format!("\n{terms}</g>\n");
            widest = widest.max(left + GAP);
        }
        format!(
            "<svg width=\"{widest}\" height=\"{}\">\n{frames}</svg>\n",
            GAP + classes.len() * (BOX_HEIGHT + 2 * GAP)
        )
    };
    history.record.saturations.iter().map(picture).collect()
}

fn boxed(kind: &str, origin: Option<u32>, [left, top, width]: [usize; 3], label: &str) -> String {
    let origin = origin.map(|origin| origin.to_string()).unwrap_or_default();
    let frame = format!(r#"<rect x="{left}" y="{top}" width="{width}" height="{BOX_HEIGHT}" rx="5"/>"#);
    let text = format!(r#"<text x="{}" y="{}">{}</text>"#, left + width / 2, top + BOX_HEIGHT / 2, escape(label));
    format!("<g class=\"{kind}\" data-origins=\"{origin}\">{frame}{text}</g>\n")
}

/// Constants have no box, since they are written in their users.
fn lay_out(history: &History) -> Vec<Option<Shape>> {
    let (mut shapes, mut filled): (Vec<Option<Shape>>, Vec<usize>) = (Vec::new(), Vec::new());
    // No class lies above the first of the instruction before its own.
    let (mut origin, mut floor) = (None, 0);
    for (id, class) in history.record.classes.iter().enumerate().map(|(index, class)| (Id::from(index), class)) {
        let label = match &class.head {
            Some(_) if class.operands.is_empty() => {
                shapes.push(None);
                continue;
            }
            Some(_) => format!("{} = {}", history.terms.name(id), history.terms.spell(id, 1)),
            None => format!("{}: {}", history.terms.name(id), class.ty),
        };
        let width = LETTER * label.chars().count() + GAP;
        let operands = class.operands.iter().filter_map(|operand| shapes[usize::from(*operand)].as_ref());
        let mut row = operands.map(|operand| operand.row + 1).fold(floor, usize::max);
        while filled.get(row).is_some_and(|used| *used > 0 && used + width > ROW_WIDTH) {
            row += 1;
        }
        filled.resize(filled.len().max(row + 1), 0);
        shapes.push(Some(Shape { label, row, left: filled[row] + GAP, width }));
        filled[row] += width + GAP;
        if std::mem::replace(&mut origin, class.origin) != class.origin {
            floor = row;
        }
    }
    shapes
}

fn edge(one: &Shape, other: &Shape, kind: &str) -> String {
    let (upper, lower) = if one.row <= other.row { (one, other) } else { (other, one) };
    let (start, bend) = (upper.top() + BOX_HEIGHT, GAP + GAP / 2);
    let (end, approach) =
        if upper.row == lower.row { (start, start + bend) } else { (lower.top(), lower.top() - bend) };
    let (from, to) = (upper.middle(), lower.middle());
    format!("<path class=\"{kind}\" d=\"M{from} {start}C{from} {} {to} {approach} {to} {end}\"/>\n", start + bend)
}
