//! The rewrite engine. A [`Builder`] adds operations to an e-graph, and rules are matched on each as it is added. A
//! [`Selection`] then picks the cheapest lowering rule for every value in every form that its users need.
//!
//! A graph may instead hold [IR as it is written](Policy). Nothing is lowered there: rules replace terms wherever a policy
//! finds that they pay, and [saturation](Graph::saturate) searches among equal terms for a cheaper one.

mod build;
mod candidates;
mod compiled;
mod constant;
mod context;
mod estimate;
mod facts;
mod firing;
mod fold;
mod graph;
mod index;
mod ir;
mod lanes;
mod matcher;
mod memo;
mod node;
mod overlap;
mod packing;
mod pattern;
mod reach;
mod reuse;
mod saturate;
mod select;
mod sieve;
mod subnormals;
mod table;
mod terms;
mod timeline;
pub mod trace;
mod verbatim;
mod window_memo;
mod written;

pub use build::{Builder, Detached};
pub use compiled::Lowering;
pub use constant::{Constant, Constants};
pub use context::Witness;
pub use egg::Id;
pub use firing::Firing;
pub use graph::Graph;
pub use index::{RuleSet, WindowRule};
pub use ir::{Dictionary, Operand, Overloads, Reader, Reading, Spelling, path_to_leaves};
pub use memo::SharedMemo;
pub use node::Node;
pub use overlap::Overlap;
pub use saturate::Group;
pub use select::{Selection, Tile, TileId, Usage};
pub use subnormals::Subnormals;
pub use window_memo::{WindowMemo, WindowQuestion};
pub use written::{Policy, Sort};

/// A term that no rule lowers, or a rule that went wrong on a term.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    /// What [`Graph::set_origin`] said when the term was added.
    pub origin: Option<u32>,
    pub rule: Option<rulec_dsl::Span>,
    pub unlowered: Option<Box<trace::Unlowered>>,
}
