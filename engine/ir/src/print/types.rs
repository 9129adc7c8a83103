//! Prints types and attributes.

use super::Printer;
use crate::{Attribute, AttributeSet, AttributeValue, Type, TypeKind};

impl Printer<'_> {
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match &self.pools[ty] {
            TypeKind::Void => self.put("void"),
            TypeKind::Int(bits) => self.put("i").number(*bits),
            TypeKind::Float(kind) => self.put(kind.into()),
            TypeKind::Pointer { address_space } => self.put("ptr").address_space(" ", *address_space, 0),
            TypeKind::Vector { element, lanes, scalable } => {
                self.put("<").put_if(*scalable, "vscale x ").number(*lanes).put(" x ").ty(*element).put(">")
            }
            TypeKind::Array { element, length } => self.put("[").number(*length).put(" x ").ty(*element).put("]"),
            TypeKind::Struct { name: Some(name), .. } | TypeKind::Opaque(name) => self.identifier("%", *name),
            TypeKind::Struct { name: None, fields, packed } => self.braced(fields, *packed, Self::ty),
            TypeKind::Function(function) => {
                self.ty(function.result).put(" (").separated(function.parameters.iter().copied(), Self::ty);
                self.close_parameters(function.variadic, function.parameters.len())
            }
            TypeKind::Label => self.put("label"),
            TypeKind::Metadata => self.put("metadata"),
            TypeKind::Token => self.put("token"),
            TypeKind::Tile => self.put("x86_amx"),
            TypeKind::Target { name, types, integers } => {
                self.put("target(").string(*name);
                types.iter().for_each(|&ty| _ = self.put(", ").ty(ty));
                integers.iter().for_each(|&integer| _ = self.put(", ").number(integer));
                self.put(")")
            }
        }
    }

    pub fn close_parameters(&mut self, variadic: bool, count: usize) -> &mut Self {
        self.put_if(variadic && count > 0, ", ").put_if(variadic, "...").put(")")
    }

    /// The fields of a struct type or constant.
    pub fn braced<T: Copy>(&mut self, fields: &[T], packed: bool, print: fn(&mut Self, T) -> &mut Self) -> &mut Self {
        let padding = if fields.is_empty() { "" } else { " " };
        self.put_if(packed, "<").put("{").put(padding).separated(fields.iter().copied(), print);
        self.put(padding).put("}").put_if(packed, ">")
    }

    /// An address space, unless both it and the one that the reader would assume are 0.
    pub fn address_space(&mut self, prefix: &str, address_space: u32, assumed: u32) -> &mut Self {
        if address_space == 0 && assumed == 0 {
            return self;
        }
        self.put(prefix).put("addrspace(").number(address_space).put(")")
    }

    pub fn type_definition(&mut self, ty: Type) {
        self.ty(ty).put(" = type ");
        match &self.pools[ty] {
            TypeKind::Struct { fields, packed, .. } => self.braced(fields, *packed, Self::ty),
            _ => self.put("opaque"),
        };
        self.put("\n");
    }

    /// The attributes of a parameter or a result, each after a space.
    pub fn attributes(&mut self, set: AttributeSet) -> &mut Self {
        self.pools[set].iter().for_each(|&attribute| _ = self.attribute(attribute, false));
        self
    }

    fn attribute(&mut self, Attribute { name, value }: Attribute, in_group: bool) -> &mut Self {
        self.put(" ");
        match (value, &self.pools[name]) {
            (AttributeValue::None, _) => self.verbatim(name),
            (AttributeValue::Int(bytes), b"align" | b"alignstack") if in_group => {
                self.verbatim(name).put("=").number(bytes)
            }
            (AttributeValue::Int(bytes), b"align") => self.put("align ").number(bytes),
            (AttributeValue::Int(number), _) => self.verbatim(name).put("(").number(number).put(")"),
            (AttributeValue::Type(ty), _) => self.verbatim(name).put("(").ty(ty).put(")"),
            (AttributeValue::Arguments(text), _) => self.verbatim(name).put("(").verbatim(text).put(")"),
            (AttributeValue::String(text), _) => {
                let text = Some(text).filter(|&text| !self.pools[text].is_empty());
                self.string(name).optional_string("=", text)
            }
        }
    }

    /// The attributes of a function, call or variable, as the number of a group.
    pub fn group(&mut self, set: AttributeSet) -> &mut Self {
        if set == AttributeSet::EMPTY {
            return self;
        }
        let number = self.groups.number(set);
        self.put(" #").number(number)
    }

    pub fn attribute_groups(&mut self) {
        for (number, set) in std::mem::take(&mut self.groups.order).into_iter().enumerate() {
            self.put_if(number == 0, "\n").put("attributes #").number(number).put(" = {");
            self.pools[set].iter().for_each(|&attribute| _ = self.attribute(attribute, true));
            self.put(" }\n");
        }
    }
}
