//! Which functions make a pair.

use super::Pair;
use super::objects::definition;
use super::setting::Side;
use rulec_ir::{Error, ErrorKind, Function, Module};

fn name(module: &Module, function: &Function) -> String {
    String::from_utf8_lossy(&module.pools.symbol(module.globals[function.global].name)).into_owned()
}

impl<'m> Pair<'m> {
    /// All pairs of a checked module, in the order of their sources: `@src` and `@tgt`, or two functions whose names go
    /// on alike, such as `@src_wide` and `@tgt_wide`.
    pub fn find(module: &'m Module) -> Result<Vec<Pair<'m>>, Error> {
        let mut pairs = Vec::new();
        for function in &module.functions {
            let (header, name) = (&module.globals[function.global], name(module, function));
            let partner = match name.split_at_checked(3) {
                Some(("src", rest)) => format!("tgt{rest}"),
                Some(("tgt", rest)) => format!("src{rest}"),
                _ => continue,
            };
            let refuse = |message: String| Err(Error::new(ErrorKind::Type, header.span, message));
            let Some(other) = module.find_global(&partner).and_then(|global| module.body(global)) else {
                return refuse(format!("`@{name}` needs a definition of `@{partner}` to be compared with"));
            };
            if module.globals[other.global].value_type != header.value_type {
                return refuse(format!("`@{name}` and `@{partner}` have different types"));
            }
            pairs.extend(name.starts_with("src").then(|| Pair::within(module, function, other)));
        }
        Ok(pairs)
    }

    /// Two bodies of one type. If they belong to the same global, they are taken for its body before and after a pass.
    pub fn within(module: &'m Module, source: &'m Function, target: &'m Function) -> Pair<'m> {
        Pair { source: Side { module, function: source }, target: Side { module, function: target } }
    }

    pub(super) fn is_in_place(self) -> bool {
        std::ptr::eq(self.source.module, self.target.module)
            && self.source.function.global == self.target.function.global
    }

    /// The functions that two checked modules define under the same name.
    pub fn across(first: &'m Module, second: &'m Module) -> Vec<Pair<'m>> {
        let pair = |function| {
            let wanted = name(first, function);
            let other = second.functions.iter().find(|other| name(second, other) == wanted)?;
            Some(Pair { source: Side { module: first, function }, target: Side { module: second, function: other } })
        };
        first.functions.iter().filter_map(pair).collect()
    }

    /// The variables of two modules that have the same name, but not the same initializer or `thread_local`.
    pub fn differing_variables(first: &Module, second: &Module) -> Vec<String> {
        let variables = first.globals.iter().filter(|(_, data)| data.as_variable().is_some());
        let differing = variables.filter(|(global, data)| {
            let other = second.find_global(first.pools.symbol(data.name));
            other.is_some_and(|other| definition(first, *global) != definition(second, other))
        });
        differing.map(|(global, _)| first.display_global(global)).collect()
    }
}
