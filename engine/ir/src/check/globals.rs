//! Checks variables, aliases and the headers of functions.

use cranelift_entity::SecondaryMap;

use super::{Checked, Checker, at, fail, require};
use crate::{
    Cfg, Constant, ConstantKind, Error, ErrorKind, FunctionHeader, Global, GlobalData, GlobalKind, Linkage, Module,
    Type, TypeKind, Variable,
};

pub(super) fn check_globals(module: &Module) -> Result<(), Error> {
    let checker = Checker { module, pools: &module.pools };
    let mut bodies = SecondaryMap::<Global, u32>::new();
    module.functions.iter().for_each(|function| bodies[function.global] += 1);
    let aliases = checker.alias_ranks();
    for (global, data) in &module.globals {
        let checked = checker.global(global, bodies[global]).and_then(|()| checker.alias_is_acyclic(global, &aliases));
        at(data.span, checked).map_err(|error| {
            let message = format!("in `{}`: {}", module.display_global(global), error.message);
            Error { message, ..*error }
        })?;
    }
    Ok(())
}

impl Checker<'_> {
    fn global(self, global: Global, body_count: u32) -> Checked {
        let data = &self.module.globals[global];
        let needs_body = data.as_function().is_some_and(|header| header.is_definition);
        require(body_count == u32::from(needs_body), ErrorKind::Structure, "only a defined function has a body")?;
        if data.is_declaration() {
            let is_external = matches!(data.linkage, Linkage::External | Linkage::ExternWeak);
            require(is_external, ErrorKind::Structure, "a declaration must have external linkage")?;
        } else {
            require(data.linkage != Linkage::ExternWeak, ErrorKind::Structure, "a definition cannot be `extern_weak`")?;
        }
        match &data.kind {
            GlobalKind::Variable(variable) => self.variable(data, variable),
            _ if matches!(data.linkage, Linkage::Common | Linkage::Appending) => {
                fail(ErrorKind::Structure, "only a variable can be `common` or `appending`")
            }
            GlobalKind::Function(header) => self.header(global, header),
            GlobalKind::Alias { target } | GlobalKind::IFunc { resolver: target } => {
                self.constant(*target)?;
                self.address(self.pools[*target].ty, global)?;
                if let GlobalKind::IFunc { resolver } = data.kind {
                    self.resolver(resolver)?;
                }
                let targets = self.mentioned_globals(*target);
                let is_defined = |&target: &Global| !self.module.globals[target].is_declaration();
                require(targets.iter().all(is_defined), ErrorKind::Structure, "the target must be a definition")
            }
        }
    }

    fn resolver(self, resolver: Constant) -> Checked {
        let data = self.module.as_global(resolver.into()).map(|global| &self.module.globals[global]);
        let Some(data) = data.filter(|data| !matches!(data.kind, GlobalKind::Alias { .. })) else { return Ok(()) };
        require(data.as_function().is_some(), ErrorKind::Type, "a resolver must be a function")?;
        self.pointer(self.pools.signature(data.value_type).result, "the result of a resolver")
    }

    /// The lists that a module hands to the linker.
    fn special_variable(self, data: &GlobalData) -> Checked {
        let (pools, ty) = (self.pools, data.value_type);
        let is_pointer = |ty| pools.address_space(ty).is_some();
        let entry = if let TypeKind::Array { element, .. } = pools[ty] { element } else { Type::VOID };
        match &*pools.symbol(data.name) {
            b"llvm.used" | b"llvm.compiler.used" => self.expect(is_pointer(entry), ty, "it", "an array of pointers"),
            b"llvm.global_ctors" | b"llvm.global_dtors" => {
                let fields = if let TypeKind::Struct { fields, .. } = &pools[entry] { &fields[..] } else { &[] };
                let fits = matches!(*fields, [Type::I32, function, key] if is_pointer(function) && is_pointer(key));
                self.expect(fits, ty, "it", "an array of `{ i32, ptr, ptr }`")
            }
            _ => Ok(()),
        }
    }

    fn variable(self, data: &GlobalData, variable: &Variable) -> Checked {
        let ty = data.value_type;
        let is_appendable = matches!(self.pools[ty], TypeKind::Array { .. });
        self.expect(is_appendable || data.linkage != Linkage::Appending, ty, "an `appending` variable", "an array")?;
        self.expect(!self.pools.is_scalable(ty), ty, "a variable", "of a fixed size")?;
        self.ordinary(ty, "the type of a variable")?;
        self.special_variable(data)?;
        let Some(initializer) = variable.initializer else { return Ok(()) };
        self.sized(ty, "the type of a variable")?;
        self.same(self.pools[initializer].ty, ty, "the initialiser")?;
        self.constant(initializer)?;
        let is_valid = data.linkage != Linkage::Common || (self.is_zero(initializer) && !variable.is_constant);
        require(is_valid, ErrorKind::Structure, "a `common` variable must be zero, and not constant")
    }

    fn is_zero(self, constant: Constant) -> bool {
        match &self.pools[constant].kind {
            ConstantKind::Aggregate(members) => members.iter().all(|&member| self.is_zero(member)),
            ConstantKind::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
            ConstantKind::Splat(lane) => self.is_zero(*lane),
            _ => constant == self.pools.zero(self.pools[constant].ty),
        }
    }

    fn header(self, global: Global, header: &FunctionHeader) -> Checked {
        let ty = self.module.globals[global].value_type;
        let TypeKind::Function(signature) = &self.pools[ty] else {
            return self.mismatch(ty, "the type of a function", "a function type");
        };
        if self.is_intrinsic(global) {
            require(!header.is_definition, ErrorKind::Structure, "an intrinsic cannot be defined")?;
        } else {
            for &ty in signature.parameters.iter().chain(Some(&signature.result).filter(|&&ty| ty != Type::VOID)) {
                self.ordinary(ty, "a parameter or result")?;
                if header.is_definition {
                    self.sized(ty, "a parameter or result")?;
                }
            }
        }
        let mut attributes = header.attributes.parameters.iter().flat_map(|&set| &self.pools[set]);
        if attributes.any(|attribute| self.pools[attribute.name] == *b"sret") {
            self.same(signature.result, Type::VOID, "the result of a function with `sret`")?;
        }
        self.attribute_list(&header.attributes, signature.result, &signature.parameters)?;
        [header.prefix, header.prologue, header.personality]
            .into_iter()
            .flatten()
            .try_for_each(|own| self.constant(own))
    }

    fn mentioned_globals(self, constant: Constant) -> Vec<Global> {
        match &self.pools[constant].kind {
            ConstantKind::Global(global) => vec![*global],
            ConstantKind::Expression(expression) => {
                expression.operands.iter().flat_map(|&operand| self.mentioned_globals(operand)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn alias_targets(self, global: Global) -> Vec<Global> {
        match self.module.globals[global].kind {
            GlobalKind::Alias { target } => self.mentioned_globals(target),
            _ => Vec::new(),
        }
    }

    /// Positions in an order in which each alias comes before its targets, except on a cycle.
    fn alias_ranks(self) -> SecondaryMap<Global, usize> {
        // Node 0 is a root that leads to every global.
        let count = self.module.globals.len() as u32;
        let graph = Cfg::from_successors(count as usize + 1, |node: u32| match node.checked_sub(1) {
            None => (1..=count).collect::<Vec<_>>(),
            Some(global) => self.alias_targets(Global::from_u32(global)).iter().map(|to| to.as_u32() + 1).collect(),
        });
        let mut ranks = SecondaryMap::new();
        for (rank, node) in graph.reverse_postorder().iter().enumerate().skip(1) {
            ranks[Global::from_u32(node - 1)] = rank;
        }
        ranks
    }

    fn alias_is_acyclic(self, global: Global, ranks: &SecondaryMap<Global, usize>) -> Checked {
        let is_acyclic = self.alias_targets(global).iter().all(|&target| ranks[target] > ranks[global]);
        require(is_acyclic, ErrorKind::Structure, "aliases cannot form a cycle")
    }
}
