//! Random calls, each to a function of its own: with many mixed arguments, by value, variadic, indirect and in tail
//! position.

use super::function::{Step, Writer};
use super::types::{Choose, Shape, Type};

/// What survives the promotions of a variadic call.
const PROMOTED: [Type; 3] = [Type::integer(32), Type::integer(64), Type { is_float: true, bits: 64, lanes: None }];

enum Parameter {
    /// With its attribute.
    Value(Shape, &'static str),
    /// A copy of so many bytes.
    Memory(u32),
    Unnamed(Type),
}

impl Parameter {
    fn declaration(&self) -> String {
        match self {
            Parameter::Value(shape, attribute) => format!("{shape} {attribute}"),
            Parameter::Memory(bytes) => format!("ptr byval([{bytes} x i8]) align 8"),
            Parameter::Unnamed(ty) => ty.to_string(),
        }
    }
}

impl Writer<'_> {
    /// The first body is the callee's, and each further one is that of a function that the one before ends in.
    pub fn call(&mut self, step: &Step) {
        let result = self.shape();
        let attribute = self.extension(&result);
        let value = self.call_of(&step.bodies, step.depth / 2, (&result, attribute), false);
        self.keep(&result, &value);
    }

    fn extension(&mut self, shape: &Shape) -> &'static str {
        let is_narrow = matches!(shape, Shape::Plain(Type { is_float: false, bits: ..=32, lanes: None }));
        if is_narrow { self.random.choose(&["", "zeroext", "signext"]) } else { "" }
    }

    fn parameters(&mut self, is_tail: bool) -> Vec<Parameter> {
        let (count, unnamed) = (self.random.choose(&[0, 1, 2, 3, 5, 9, 14, 22]), self.random.choose(&[0, 0, 0, 3, 11]));
        let named = |_| match self.random.below(16) {
            0 if !is_tail => Parameter::Memory(self.random.choose(&[4, 8, 13, 16, 40, 160])),
            choice => {
                let shape = if choice < 6 { Shape::Plain(self.random.choose(&PROMOTED)) } else { self.shape() };
                let attribute = self.extension(&shape);
                Parameter::Value(shape, attribute)
            }
        };
        let mut parameters: Vec<_> = (0..count).map(named).collect();
        parameters.extend((0..unnamed).map(|_| Parameter::Unnamed(self.random.choose(&PROMOTED))));
        parameters
    }

    fn call_of(&mut self, bodies: &[Vec<Step>], depth: u32, result: (&Shape, &str), is_tail: bool) -> String {
        let parameters = self.parameters(is_tail);
        let mut callee = Writer::new(self.module, self.random.number(), self.types.clone());
        let (mut target, declared) = (callee.name.clone(), callee.receive(&parameters));
        callee.body(&bodies[0]);
        let returned = match &bodies[1..] {
            [] => callee.value(result.0, depth),
            rest => callee.call_of(rest, depth, result, true),
        };
        callee.line(&format!("ret {} {returned}", result.0));
        callee.finish(&format!("{} {}", result.1, result.0), &declared);

        let argument = |parameter: &Parameter| {
            let value = match parameter {
                Parameter::Value(shape, _) => self.value(shape, depth),
                Parameter::Memory(bytes) => self.source(*bytes, 8).0,
                Parameter::Unnamed(ty) => self.expression(*ty, depth),
            };
            format!("{} {value}", parameter.declaration())
        };
        let arguments = parameters.iter().map(argument).collect::<Vec<_>>().join(", ");
        if self.random.one_in(4) {
            let global = format!("@pointer.{}", &target[1..]);
            self.module.text += &format!("\n{global} = global ptr {target}\n");
            target = self.define(&format!("load ptr, ptr {global}"));
        }
        let (marker, types) = (if is_tail { "tail " } else { "" }, types(&parameters));
        self.define(&format!("{marker}call {} {} ({types}) {target}({arguments})", result.1, result.0))
    }

    /// Takes the arguments in, and gives the text of the parameters.
    fn receive(&mut self, parameters: &[Parameter]) -> String {
        let (mut declared, mut list) = (Vec::new(), None);
        for parameter in parameters {
            let name = self.name();
            match parameter {
                Parameter::Value(shape, _) => self.keep(shape, &name),
                &Parameter::Memory(bytes) => self.receive_memory(&name, bytes),
                Parameter::Unnamed(ty) => {
                    let list = list.get_or_insert_with(|| self.variadic_list());
                    self.line(&format!("{name} = va_arg ptr {list}, {ty}"));
                    self.keep(&Shape::Plain(*ty), &name);
                    continue;
                }
            }
            declared.push(format!("{} {name}", parameter.declaration()));
        }
        declared.extend(list.map(|_| "...".to_owned()));
        declared.join(", ")
    }

    /// Reads both ends of a copy, and changes it, which the caller must not see.
    fn receive_memory(&mut self, base: &str, bytes: u32) {
        for offset in [0, bytes - 4] {
            let address = self.define(&format!("getelementptr inbounds i8, ptr {base}, i32 {offset}"));
            let word = self.define(&format!("load i32, ptr {address}, align 1"));
            self.keep(&Shape::Plain(Type::INDEX), &word);
            self.line(&format!("store volatile i8 1, ptr {address}"));
        }
    }
}

/// The parameters as the type of a function lists them.
fn types(parameters: &[Parameter]) -> String {
    let ty = |parameter: &Parameter| match parameter {
        Parameter::Value(shape, _) => shape.to_string(),
        Parameter::Memory(_) => "ptr".to_owned(),
        Parameter::Unnamed(_) => "...".to_owned(),
    };
    let mut types: Vec<_> = parameters.iter().map(ty).collect();
    types.dedup_by(|next, last| next == "..." && last == "...");
    types.join(", ")
}
