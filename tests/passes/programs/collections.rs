//! Enums, slices, closures, trait objects and unwinding, as rustc writes them without optimisation.

use std::collections::BTreeMap;
use std::fmt::Debug;

#[derive(Clone, Copy, Debug)]
enum Shape {
    Empty,
    Line(u8, i64),
    Square { side: f32, filled: bool },
}

struct Noisy(u32);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

fn measure(shape: Shape) -> Result<(u128, f32), &'static str> {
    match shape {
        Shape::Empty => Err("empty"),
        Shape::Line(width, length) => Ok((u128::from(width) << 70 | length.checked_mul(3).ok_or("long")? as u128, 0.0)),
        Shape::Square { side, filled } => Ok((filled.into(), side * side)),
    }
}

fn main() {
    let shapes = [Shape::Empty, Shape::Line(3, -4), Shape::Line(1, i64::MAX), Shape::Square { side: 1.5, filled: true }];
    let results: Vec<Box<dyn Debug>> = shapes.iter().map(|&shape| Box::new(measure(shape)) as _).collect();
    let mut counts = BTreeMap::new();
    "one two two three three three".split(' ').for_each(|word| *counts.entry(word.len()).or_insert(0u16) += 1);
    std::panic::set_hook(Box::new(|_| ()));
    let caught = std::panic::catch_unwind(|| {
        let _guards = (Noisy(1), Some(Noisy(2)));
        shapes[counts.len() * 2]
    });
    println!("{results:?} {counts:?} {}", caught.is_err());
}
