//! The entries of call sites.
//!
//! A function may describe a variable by what a register held at its entry. A debugger learns that from the caller,
//! whose call site says how to compute each argument while the callee runs. It trusts a call site only if no tail call
//! can have come between, so every tail call is described.

use super::entries::{Attribute, Datum, Entries, Tag};
use super::expression::Expression;
use super::lists::{CallSite, Lists};

pub fn write(entries: &mut Entries, lists: &Lists, call: &CallSite) {
    let mut attributes = vec![(Attribute::LowAddress, Datum::Address(lists.spelling(call.after).to_string()))];
    attributes.extend(call.callee.clone().map(|symbol| (Attribute::AbstractOrigin, Datum::Callee(symbol))));
    attributes.extend(call.is_tail.then_some((Attribute::TailCall, Datum::True)));
    if call.arguments.is_empty() {
        return entries.leaf(Tag::CallSite, attributes);
    }
    entries.open(Tag::CallSite, attributes);
    for &(number, value) in &call.arguments {
        let mut register = Expression::default();
        register.register(number);
        let value = (Attribute::CallValue, Datum::Expression(lists.expressions[value as usize].clone()));
        entries.leaf(Tag::CallArgument, vec![(Attribute::Location, Datum::Expression(register)), value]);
    }
    entries.close();
}
