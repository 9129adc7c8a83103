//! Passes from IR to IR, and the manager that runs them.
//!
//! A [`Pass`] is a function over the IR and a row in the [`Table`]. A [`Manager`] runs a list of them over a module,
//! and [`Observer`]s may look at the module, or change it, around each pass and around the whole list.

mod address;
mod aggregate;
mod batch;
mod combine;
mod dce;
pub mod debugify;
mod editor;
mod effects;
mod expression;
mod manager;
mod openmp;
mod peephole;
mod phi;
mod redundant_records;
mod rewriting;
mod salvage;
mod saturate;
mod simplifycfg;
mod sroa;
mod table;

pub use batch::Batcher;
pub use combine::Combiner;
pub use manager::{
    Analyses, Changed, Context, Error, LostLocation, Manager, Message, Observer, Options, Pass, Position, Report, Run,
    Unit, Watcher,
};
pub use peephole::Rules;
pub use table::{Table, TableError};
