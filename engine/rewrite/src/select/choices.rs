//! The forms that each class has been asked for, and how far the choice of a tile for each has come.

use super::TileId;
use egg::Id;
use rulec_dsl::Form;

#[derive(Clone, Copy)]
pub(super) enum Choice {
    Unasked,
    /// Being chosen, at this depth. A tile that needs it would need itself.
    Open(u32),
    Made(Option<Quote>),
}

/// A tile, and what each use of it adds to a function that computes every used value in its own form.
#[derive(Clone, Copy)]
pub(super) struct Quote {
    pub tile: TileId,
    pub extra: i32,
}

/// Ends a list.
const NONE: u32 = u32::MAX;

struct Entry {
    form: Form,
    choice: Choice,
    /// The entry of the same class that was added before this one.
    previous: u32,
}

pub(super) struct Choices {
    /// For each class, its latest entry.
    latest: Vec<u32>,
    entries: Vec<Entry>,
}

impl Choices {
    pub fn new(classes: usize) -> Choices {
        Choices { latest: vec![NONE; classes], entries: Vec::with_capacity(classes) }
    }

    #[inline]
    fn find(&self, id: Id, form: Form) -> Option<usize> {
        let mut position = *self.latest.get(usize::from(id))? as usize;
        while self.entries.get(position)?.form != form {
            position = self.entries[position].previous as usize;
        }
        Some(position)
    }

    #[inline]
    pub fn get(&self, id: Id, form: Form) -> Choice {
        self.find(id, form).map_or(Choice::Unasked, |position| self.entries[position].choice)
    }

    /// Opens a choice, and gives the position at which to close it.
    pub fn open(&mut self, id: Id, form: Form, depth: u32) -> usize {
        let choice = Choice::Open(depth);
        if let Some(position) = self.find(id, form) {
            self.entries[position].choice = choice;
            return position;
        }
        // Pricing adds classes.
        if usize::from(id) >= self.latest.len() {
            self.latest.resize(usize::from(id) + 1, NONE);
        }
        let previous = std::mem::replace(&mut self.latest[usize::from(id)], self.entries.len() as u32);
        self.entries.push(Entry { form, choice, previous });
        self.entries.len() - 1
    }

    pub fn close(&mut self, position: usize, choice: Choice) {
        self.entries[position].choice = choice;
    }
}
