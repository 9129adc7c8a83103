//! Defines and declares the symbols of a module: functions, variables, aliases and the lists of constructors.

use crate::{File, data, sections};
use rulec_ir::{Align, Constant, ConstantKind, Global, GlobalData, GlobalKind, Linkage, TypeKind, Visibility};
use rulec_machine::module::{is_elsewhere, scalar};
use rulec_target::Error;

/// The priority of a constructor that asks for none.
const DEFAULT_PRIORITY: u64 = 65535;

impl File<'_> {
    pub fn function(&mut self, global: Global, body: &str) -> Result<(), Error> {
        let context = self.context;
        let data = &context.module.globals[global];
        let (name, header) = (context.symbol(global), data.as_function());
        self.text.push('\n');
        self.switch_to(self.sections.of(global)?);
        self.align(data.align.map_or(1, Align::bytes).max(context.target.assembly.function_alignment.into()));
        self.describe(global, "function");
        // `-fsanitize=function` looks before a function for a signature and the hash of its type.
        let signature = context.module.pools.attachment(data.attachments, "func_sanitize");
        for word in signature.into_iter().flat_map(|node| context.module.pools[node].values()) {
            word.as_constant().map_or(Ok(()), |word| data::write(context, word, &mut self.text))?;
        }
        if let Some(prefix) = header.and_then(|header| header.prefix) {
            data::write(context, prefix, &mut self.text)?;
        }
        self.text.extend([name, ":\n"]);
        if let Some(prologue) = header.and_then(|header| header.prologue) {
            data::write(context, prologue, &mut self.text)?;
        }
        self.text.push_str(body);
        directive!(&mut self.text, ".size {name}, .-{name}");
        Ok(())
    }

    /// Defines the name that operands use for a global, if it is not its symbol.
    pub fn introduce(&mut self, global: Global) {
        if let Some(alias) = self.context.alias(global) {
            let symbol = self.context.symbol(global);
            directive!(&mut self.text, ".weakref {alias}, {symbol}");
            // A symbol that only such an alias names would be weak.
            if self.context.module.globals[global].linkage == Linkage::External {
                directive!(&mut self.text, ".globl {symbol}");
            }
        }
    }

    /// Describes a symbol that another file defines. It comes after all uses, since the linker demands a definition
    /// of any hidden symbol that a file so much as describes.
    pub fn declare(&mut self, global: Global) {
        let data = &self.context.module.globals[global];
        if data.linkage == Linkage::ExternWeak {
            directive!(&mut self.text, ".weak {}", self.context.symbol(global));
            self.visibility(global);
        } else if is_elsewhere(data) && self.context.is_mentioned(global) {
            self.visibility(global);
        }
    }

    /// Writes the definition of a global, unless it is a function.
    pub fn global(&mut self, global: Global) -> Result<(), Error> {
        let module = self.context.module;
        let data = &module.globals[global];
        if is_elsewhere(data) {
            return Ok(());
        }
        match data.kind {
            GlobalKind::Function(_) => Ok(()),
            GlobalKind::Alias { target } => self.alias(global, target, self.alias_type(data)),
            GlobalKind::IFunc { resolver } => self.alias(global, resolver, "gnu_indirect_function"),
            GlobalKind::Variable(ref variable) => {
                let Some(initializer) = variable.initializer else { return Ok(()) };
                match &*module.pools.symbol(data.name) {
                    b"llvm.global_ctors" => self.constructors(initializer, "init_array"),
                    b"llvm.global_dtors" => self.constructors(initializer, "fini_array"),
                    b"llvm.used" | b"llvm.compiler.used" => Ok(()),
                    _ if data.section.is_some_and(|name| module.pools[name] == *b"llvm.metadata") => Ok(()),
                    _ if data.linkage == Linkage::Appending => Err(Error::new("`appending` linkage is not supported")),
                    _ => self.variable(global, initializer),
                }
            }
        }
    }

    fn variable(&mut self, global: Global, initializer: Constant) -> Result<(), Error> {
        let context = self.context;
        let data = &context.module.globals[global];
        let name = context.symbol(global);
        let size = context.layout.size(&context.module.pools, data.value_type);
        if size.checked_shr(context.target.machine().address_bits - 1).is_some_and(|excess| excess != 0) {
            return Err(Error::new(format!("a variable of {size} bytes is too large for the target's addresses")));
        }
        let alignment = data::alignment(context, data).bytes();
        self.text.push('\n');
        if data.linkage == Linkage::Common && data.thread_local.is_none() && data.section.is_none() {
            self.visibility(global);
            directive!(&mut self.text, ".comm {name}, {}, {alignment}", size.max(1));
            return Ok(());
        }
        self.switch_to(self.sections.of(global)?);
        self.align(alignment);
        self.describe(global, "object");
        self.text.extend([name, ":\n"]);
        data::write(context, initializer, &mut self.text)?;
        // Different variables have different addresses, except where the user lays out a section.
        if size == 0 && sections::chosen(context, data).is_none() {
            directive!(&mut self.text, ".zero 1");
        }
        if data.linkage != Linkage::Private {
            directive!(&mut self.text, ".size {name}, {size}");
        }
        Ok(())
    }

    fn alias_type(&self, data: &GlobalData) -> &'static str {
        match self.context.module.pools[data.value_type] {
            TypeKind::Function(_) => "function",
            _ if data.thread_local.is_some() => "tls_object",
            _ => "object",
        }
    }

    fn alias(&mut self, global: Global, target: Constant, symbol_type: &str) -> Result<(), Error> {
        let context = self.context;
        let (name, ty) = (context.symbol(global), context.module.globals[global].value_type);
        self.text.push('\n');
        self.describe(global, symbol_type);
        directive!(&mut self.text, ".set {name}, {}", scalar::evaluate(context, target)?);
        if context.module.pools.is_sized(ty) {
            directive!(&mut self.text, ".size {name}, {}", context.layout.size(&context.module.pools, ty));
        }
        Ok(())
    }

    /// Each entry has a priority, a function, and perhaps a global without which the function must not run.
    fn constructors(&mut self, list: Constant, array: &str) -> Result<(), Error> {
        let context = self.context;
        let (module, pools) = (context.module, &context.module.pools);
        let ConstantKind::Aggregate(entries) = &pools[list].kind else { return Ok(()) };
        for &entry in entries {
            let priority = pools.member(entry, 0).and_then(|priority| pools.as_u64(priority));
            let (Some(priority), Some(function)) = (priority, pools.member(entry, 1)) else {
                return Err(Error::new("a constructor or destructor needs a priority and a function"));
            };
            if pools[function].kind == ConstantKind::Null {
                break;
            }
            let key =
                pools.member(entry, 2).and_then(|key| module.as_global(key.into())).map(|key| &module.globals[key]);
            if key.is_some_and(is_elsewhere) {
                continue;
            }
            // The linker sorts these sections by the numbers in their names.
            let name =
                if priority < DEFAULT_PRIORITY { format!(".{array}.{priority:05}") } else { format!(".{array}") };
            self.switch_to(self.sections.arguments(
                name.as_bytes(),
                "aw",
                array,
                None,
                key.and_then(|key| key.comdat),
            )?);
            self.align(context.layout.abi_align(pools, pools[function].ty).bytes());
            data::write(context, function, &mut self.text)?;
        }
        Ok(())
    }

    fn align(&mut self, bytes: u64) {
        if bytes > 1 {
            directive!(&mut self.text, ".balign {bytes}");
        }
    }

    /// Gives the linkage, visibility and type of a symbol that is defined here.
    fn describe(&mut self, global: Global, symbol_type: &str) {
        let name = self.context.symbol(global);
        match self.context.module.globals[global].linkage {
            Linkage::Private if symbol_type == "object" => return,
            Linkage::Private | Linkage::Internal => {}
            Linkage::External => directive!(&mut self.text, ".globl {name}"),
            _ => directive!(&mut self.text, ".weak {name}"),
        }
        self.visibility(global);
        directive!(&mut self.text, ".type {name}, {}{symbol_type}", self.context.target.assembly.type_prefix);
    }

    fn visibility(&mut self, global: Global) {
        let name = self.context.symbol(global);
        match self.context.module.globals[global].visibility {
            Visibility::Default => {}
            Visibility::Hidden => directive!(&mut self.text, ".hidden {name}"),
            Visibility::Protected => directive!(&mut self.text, ".protected {name}"),
        }
    }
}
