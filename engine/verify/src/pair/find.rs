//! Which functions make a pair.

use super::Pair;
use super::lane::leaves;
use super::setting::Side;
use rulec_ir::{Error, ErrorKind, Function, Module};

fn name(module: &Module, function: &Function) -> String {
    String::from_utf8_lossy(&module.pools.symbol(module.globals[function.global].name)).into_owned()
}

/// A function's type in a form that two modules can compare, whose structs may have the same name and other fields.
fn signature(Side { module, function }: Side) -> impl PartialEq {
    let (pools, ty) = (&module.pools, module.globals[function.global].value_type);
    let parts = pools.signature(ty).parameters.iter().copied().chain([pools.signature(ty).result]);
    (pools.display_type(ty), parts.map(|part| leaves(module, part).ok()).collect::<Vec<_>>())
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

    /// The functions that two checked modules define under the same name. An error is about the second module.
    pub fn across(first: &'m Module, second: &'m Module) -> Result<Vec<Pair<'m>>, Error> {
        let mut pairs = Vec::new();
        for function in &first.functions {
            let wanted = name(first, function);
            let Some(other) = second.functions.iter().find(|other| name(second, other) == wanted) else { continue };
            let (source, target) = (Side { module: first, function }, Side { module: second, function: other });
            if signature(source) != signature(target) {
                let message = format!("`@{wanted}` has another type in the source");
                return Err(Error::new(ErrorKind::Type, second.globals[other.global].span, message));
            }
            pairs.push(Pair { source, target });
        }
        Ok(pairs)
    }
}
