//! A module: everything that one `.ll` file holds.

use cranelift_entity::PrimaryMap;

use crate::{
    Comdat, Constant, ConstantKind, DataLayout, Function, Global, GlobalData, Identifier, InstructionData, Linkage,
    Metadata, MetadataValue, Name, Pools, Type, Value,
};

/// A pass that edits [`Module::functions`] in parallel can move them out, and share the rest of the module.
#[derive(Default)]
pub struct Module {
    pub pools: Pools,
    /// What its file is called, if whoever read it says so.
    pub name: String,
    pub source_filename: Option<Name>,
    pub triple: Option<String>,
    /// LLVM's default if the text has none, and then its [text](DataLayout::text) is empty.
    pub layout: DataLayout,
    /// The lines of `module asm`.
    pub assembly: Vec<Name>,
    /// The structs that have a name, which the printer defines.
    pub named_types: Vec<Type>,
    pub comdats: Vec<Comdat>,
    pub globals: PrimaryMap<Global, GlobalData>,
    /// The bodies of the functions that are defined, in the order of the text.
    pub functions: Vec<Function>,
    pub named_metadata: Vec<NamedMetadata>,
}

/// `!name = !{…}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedMetadata {
    pub name: Name,
    pub nodes: Vec<Metadata>,
}

impl Module {
    /// Searches all globals for a name.
    pub fn find_global(&self, name: impl AsRef<[u8]>) -> Option<Global> {
        let name = Identifier::Named(self.pools.name(name));
        self.globals.iter().find(|(_, data)| data.name == name).map(|(global, _)| global)
    }

    /// Searches all bodies for that of a global.
    pub fn body(&self, global: Global) -> Option<&Function> {
        self.functions.iter().find(|function| function.global == global)
    }

    /// Whether the module defines a global, and neither linker nor loader can put another definition in its place.
    pub fn has_exact_definition(&self, global: Global) -> bool {
        let data = &self.globals[global];
        let is_sole = data.linkage == Linkage::External || data.linkage.is_local();
        !data.is_declaration() && is_sole && !self.is_interposable(global)
    }

    /// Whether linker or loader can give a global a definition that means something else.
    pub fn is_interposable(&self, global: Global) -> bool {
        use Linkage::{Appending, Common, ExternWeak, Linkonce, Weak};
        let data = &self.globals[global];
        matches!(data.linkage, Weak | Linkonce | Common | Appending | ExternWeak)
            || !data.is_dso_local() && self.int_flag("SemanticInterposition").is_some_and(|on| on != 0)
    }

    /// The contents of a variable that are the same whenever a program reads them.
    pub fn fixed_initializer(&self, global: Global) -> Option<Constant> {
        let variable = self.globals[global].as_variable()?;
        variable
            .initializer
            .filter(|_| variable.is_constant && !variable.externally_initialized && !self.is_interposable(global))
    }

    pub fn address_of(&self, global: Global) -> Constant {
        self.pools.constant(self.pools.pointer_type(self.globals[global].address_space), ConstantKind::Global(global))
    }

    /// The global whose address a value is.
    pub fn as_global(&self, value: Value) -> Option<Global> {
        if let ConstantKind::Global(global) = self.pools[value.as_constant()?].kind { Some(global) } else { None }
    }

    /// The name of the function or intrinsic that an instruction calls directly, whether it is declared or not.
    pub fn callee_name(&self, instruction: &InstructionData) -> Option<&[u8]> {
        let identifier = match self.pools[instruction.callee()?.as_constant()?].kind {
            ConstantKind::Global(global) => self.globals[global].name,
            ConstantKind::Intrinsic(name) => Identifier::Named(name),
            _ => return None,
        };
        if let Identifier::Named(name) = identifier { Some(&self.pools[name]) } else { None }
    }

    /// Whether a call, or the function that it calls directly, has a function attribute such as `returns_twice`.
    pub fn call_has_attribute(&self, instruction: &InstructionData, name: &str) -> bool {
        self.call_attributes(instruction).any(|set| self.pools.has_attribute(set, name))
    }

    /// The function attributes of a call, and those of its callee.
    fn call_attributes(&self, instruction: &InstructionData) -> impl Iterator<Item = crate::AttributeSet> {
        let own = instruction.kind.as_call().map(|call| &self.pools[call].attributes);
        let callee = instruction.callee().and_then(|callee| self.globals[self.as_global(callee)?].as_function());
        own.into_iter().chain(callee.map(|header| &header.attributes)).map(|list| list.function)
    }

    /// Whether an instruction is a call that must be neither merged with another nor copied.
    pub fn is_pinned_call(&self, instruction: &InstructionData) -> bool {
        self.call_attributes(instruction).any(|set| {
            let mut names = self.pools[set].iter().map(|attribute| &self.pools[attribute.name]);
            names.any(|name| matches!(name, b"nomerge" | b"noduplicate" | b"convergent"))
        })
    }

    /// The nodes of `!name`, such as `llvm.dbg.cu`.
    pub fn metadata_named(&self, name: &str) -> &[Metadata] {
        let found = self.named_metadata.iter().find(|named| self.pools[named.name] == *name.as_bytes());
        found.map_or(&[], |named| &named.nodes)
    }

    /// The nodes of `!name`, which is added if the module has none.
    pub fn metadata_named_mut(&mut self, name: &str) -> &mut Vec<Metadata> {
        let name = self.pools.name(name);
        let position = self.named_metadata.iter().position(|named| named.name == name).unwrap_or_else(|| {
            self.named_metadata.push(NamedMetadata { name, nodes: Vec::new() });
            self.named_metadata.len() - 1
        });
        &mut self.named_metadata[position].nodes
    }

    fn flags(&self) -> impl Iterator<Item = (Name, MetadataValue)> {
        self.metadata_named("llvm.module.flags").iter().filter_map(|&node| {
            let [_, key, value] = *self.pools[node].fields else { return None };
            Some((key.value.as_string()?, value.value))
        })
    }

    /// The value of a module flag, such as `PIC Level`.
    pub fn flag(&self, name: &str) -> Option<MetadataValue> {
        self.flags().find_map(|(key, value)| (self.pools[key] == *name.as_bytes()).then_some(value))
    }

    /// The name and the value of each module flag. A value that is neither a number nor a string is empty.
    pub fn stated_flags(&self) -> impl Iterator<Item = (String, String)> {
        self.flags().map(|(key, value)| {
            let number = value.as_constant().and_then(|value| self.pools.as_u64(value)).map(|value| value.to_string());
            let text = number.or_else(|| Some(self.pools.text(value.as_string()?).into_owned()));
            (self.pools.text(key).into_owned(), text.unwrap_or_default())
        })
    }

    /// Adds a module flag that is an integer. LLVM's linker warns if another module has another value.
    pub fn add_flag(&mut self, name: &str, value: u64) {
        let number = |value: u64| MetadataValue::Constant(self.pools.int(Type::I32, value));
        let flag = self.pools.tuple([number(2), MetadataValue::String(self.pools.name(name)), number(value)]);
        self.metadata_named_mut("llvm.module.flags").push(flag);
    }

    /// The value of a module flag that is an integer.
    pub fn int_flag(&self, name: &str) -> Option<u64> {
        self.pools.as_u64(self.flag(name)?.as_constant()?)
    }
}
