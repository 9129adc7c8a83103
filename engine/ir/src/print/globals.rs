//! Prints the start of a module, variables, aliases and the headers of functions.

use super::Printer;
use super::locals::LocalNames;
use crate::{
    Align, Argument, Constant, Function, FunctionHeader, Global, GlobalData, GlobalKind, Identifier, Linkage, Name,
    ThreadLocalModel, Variable, Visibility,
};

impl Printer<'_> {
    pub fn preamble(&mut self) {
        let module = self.module();
        if let Some(name) = module.source_filename {
            self.put("source_filename = ").string(name).put("\n");
        }
        if !module.layout.text().is_empty() {
            self.put("target datalayout = ").quoted(module.layout.text().as_bytes()).put("\n");
        }
        if let Some(triple) = &module.triple {
            self.put("target triple = ").quoted(triple.as_bytes()).put("\n");
        }
        self.start_paragraph(!module.assembly.is_empty());
        module.assembly.iter().for_each(|&line| _ = self.put("module asm ").string(line).put("\n"));
        self.start_paragraph(!module.named_types.is_empty());
        module.named_types.iter().for_each(|&ty| self.type_definition(ty));
        self.start_paragraph(!module.comdats.is_empty());
        for comdat in &module.comdats {
            self.identifier("$", Identifier::Named(comdat.name))
                .put(" = comdat ")
                .put(comdat.selection.into())
                .put("\n");
        }
        self.start_paragraph(module.globals.values().next().is_some_and(|first| first.as_function().is_none()));
    }

    fn start_paragraph(&mut self, has_content: bool) {
        self.put_if(has_content && !self.output.is_empty(), "\n");
    }

    pub fn global(&mut self, global: Global, body: Option<&Function>) {
        let data = &self.module().globals[global];
        match &data.kind {
            GlobalKind::Function(header) => self.function(data, header, body),
            GlobalKind::Variable(variable) => self.variable(data, variable),
            GlobalKind::Alias { target } => self.alias(data, " alias ", *target),
            GlobalKind::IFunc { resolver } => self.alias(data, " ifunc ", *resolver),
        }
        self.put("\n");
    }

    fn linker_properties(&mut self, data: &GlobalData) -> &mut Self {
        // Only this keyword tells the reader not to expect an initialiser.
        let is_needed = data.linkage != Linkage::External || (data.as_variable().is_some() && data.is_declaration());
        self.keyword(is_needed.then_some(data.linkage)).put_if(data.dso_local, " dso_local");
        self.keyword((data.visibility != Visibility::Default).then_some(data.visibility)).keyword(data.dll_storage)
    }

    fn name_and_properties(&mut self, data: &GlobalData) -> &mut Self {
        self.identifier("@", data.name).put(" =").linker_properties(data);
        match data.thread_local {
            None => self,
            Some(ThreadLocalModel::GeneralDynamic) => self.put(" thread_local"),
            Some(model) => self.put(" thread_local(").put(model.into()).put(")"),
        }
        .keyword(data.unnamed_address)
    }

    fn placement(&mut self, separator: &str, data: &GlobalData) -> &mut Self {
        for (keyword, text) in [("section ", data.section), ("partition ", data.partition)] {
            self.put_if(text.is_some(), separator).optional_string(keyword, text);
        }
        match data.comdat.map(Identifier::Named) {
            None => self,
            Some(comdat) if comdat == data.name => self.put(separator).put("comdat"),
            Some(comdat) => self.put(separator).identifier("comdat($", comdat).put(")"),
        }
        .alignment(separator, data.align)
    }

    pub fn alignment(&mut self, separator: &str, align: Option<Align>) -> &mut Self {
        match align {
            Some(align) => self.put(separator).put("align ").number(align.bytes()),
            None => self,
        }
    }

    fn variable(&mut self, data: &GlobalData, variable: &Variable) {
        self.name_and_properties(data).address_space(" ", data.address_space, 0);
        self.put_if(variable.externally_initialized, " externally_initialized");
        self.put(if variable.is_constant { " constant " } else { " global " }).ty(data.value_type);
        if let Some(initializer) = variable.initializer {
            self.put(" ").constant(initializer);
        }
        self.optional_string(", code_model ", variable.code_model);
        variable.sanitizer_keywords.iter().for_each(|&keyword| _ = self.put(", ").verbatim(keyword));
        self.placement(", ", data).attachments(", ", data.attachments).group(variable.attributes);
    }

    fn alias(&mut self, data: &GlobalData, keyword: &str, target: Constant) {
        self.name_and_properties(data).put(keyword).ty(data.value_type).put(", ").typed_constant(target);
        self.placement(", ", data).attachments(", ", data.attachments);
    }

    pub fn convention(&mut self, convention: Option<Name>) -> &mut Self {
        match convention {
            Some(convention) => self.put(" ").verbatim(convention),
            None => self,
        }
    }

    fn function(&mut self, data: &GlobalData, header: &FunctionHeader, body: Option<&Function>) {
        let names = body.map(|body| LocalNames::new(self.pools, body)).unwrap_or_default();
        let signature = self.pools.signature(data.value_type);
        match body {
            Some(_) => self.put("\ndefine"),
            None => self.put("\ndeclare").attachments(" ", data.attachments),
        };
        self.linker_properties(data).convention(header.convention).attributes(header.attributes.result);
        self.put(" ").ty(signature.result).identifier(" @", data.name).put("(");
        self.separated(signature.parameters.iter().enumerate(), |printer, (index, &ty)| {
            printer.ty(ty).attributes(header.attributes.parameter(index));
            match names.arguments[Argument::from_u32(index as u32)] {
                Some(name) => printer.identifier(" %", name),
                None => printer,
            }
        });
        self.close_parameters(signature.variadic, signature.parameters.len()).keyword(data.unnamed_address);
        self.address_space(" ", data.address_space, self.module().layout.program_address_space());
        self.group(header.attributes.function).placement(" ", data).optional_string(" gc ", header.garbage_collector);
        let constants = [header.prefix, header.prologue, header.personality];
        for (keyword, constant) in [" prefix ", " prologue ", " personality "].into_iter().zip(constants) {
            if let Some(constant) = constant {
                self.put(keyword).typed_constant(constant);
            }
        }
        if let Some(body) = body {
            self.attachments(" ", data.attachments).body(body, &names);
        }
    }
}
