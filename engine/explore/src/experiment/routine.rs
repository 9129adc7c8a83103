//! The routines that an experiment adds to a program, as LLVM IR.

use super::COUNTERS;
use super::meaning::Writer;
use super::probe::Area;
use rulec_codegen::{Error, Operand, Statement, Target};
use rulec_dsl::{EvaluationError, Evaluator, Type, Value, World};

/// A routine that takes the address of the area, and changes it as the statement would change the machine.
pub(super) fn define(target: &Target, area: &Area, statement: &Statement, name: &str) -> Result<String, Error> {
    let template = &target.rules.library.instructions[statement.instruction];
    let mut routine = Routine { target, area, writer: Writer::default(), evaluator: Evaluator::default() };
    routine.perform(statement).map_err(|error| Error {
        rule: Some(template.span),
        ..Error::new(format!("`{}` cannot be emulated: {error}", template.name))
    })?;
    let (word, body) = (target.machine().address(), routine.writer.text);
    Ok(format!(
        "define internal void @{name}(ptr %area) {{\n  %v0 = ptrtoint ptr %area to {word}\n{body}  br label %end\nend:\n  ret void\n}}\n"
    ))
}

/// A destructor that writes the counters to a file.
pub(super) fn report(word: Type, counters: usize, path: &[u8]) -> String {
    let (length, bytes) = (path.len() + 1, counters * word.bytes() as usize);
    let path: String = path.iter().map(|byte| format!("\\{byte:02X}")).collect();
    format!(
        r#"@{COUNTERS} = external dso_local global i8
@path = private constant [{length} x i8] c"{path}\00"
@mode = private constant [2 x i8] c"w\00"
@llvm.global_dtors = appending global [1 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} {{ i32 101, ptr @rulec.report, ptr null }}]
declare ptr @fopen(ptr, ptr)
declare {word} @fwrite(ptr, {word}, {word}, ptr)
declare i32 @fclose(ptr)
define internal void @rulec.report() {{
  %file = call ptr @fopen(ptr @path, ptr @mode)
  %written = call {word} @fwrite(ptr @{COUNTERS}, {word} 1, {word} {bytes}, ptr %file)
  %closed = call i32 @fclose(ptr %file)
  ret void
}}
"#
    )
}

struct Routine<'a> {
    target: &'a Target,
    area: &'a Area,
    writer: Writer,
    evaluator: Evaluator,
}

impl Routine<'_> {
    fn perform(&mut self, statement: &Statement) -> Result<(), EvaluationError> {
        let library = &self.target.rules.library;
        if let Some(predicate) = &statement.predicate {
            let condition = self.value(predicate)?;
            self.writer.leave_unless(&condition)?;
        }
        let inputs = statement.inputs.iter().map(|input| self.value(input)).collect::<Result<Vec<_>, _>>()?;
        let template = &library.instructions[statement.instruction];
        let (results, _) = self.evaluator.instruction(library, template, &inputs, &mut self.writer)?;
        for (output, result) in statement.outputs.iter().zip(results) {
            let address = self.address(self.offset(output))?;
            self.writer.write(&address, &result)?;
        }
        Ok(())
    }

    fn offset(&self, operand: &Operand) -> u32 {
        match *operand {
            Operand::Register(_, register) => self.area.register(register),
            Operand::State(class) => self.area.state(class),
            _ => 0,
        }
    }

    fn address(&mut self, offset: u32) -> Result<Value, EvaluationError> {
        let width = self.target.machine().address_bits;
        self.writer.apply(
            rulec_dsl::Primitive::Add,
            &[&Value::Unknown { id: 0, width }, &rulec_dsl::Bits::new(width, offset.into()).into()],
        )
    }

    fn value(&mut self, operand: &Operand) -> Result<Value, EvaluationError> {
        let library = &self.target.rules.library;
        match operand {
            Operand::Register(_, register) if *register == self.target.stack_pointer => self.address(self.area.size),
            Operand::Register(class, _) | Operand::State(class) => {
                let address = self.address(self.offset(operand))?;
                self.writer.load(&address, library.machine.classes[*class].bits)
            }
            Operand::Symbol(_) | Operand::Constant(Value::Unknown { .. }) => {
                Err(EvaluationError::new("it takes a symbol"))
            }
            Operand::Constant(value) => Ok(value.clone()),
            Operand::Variant(variant, inputs) => {
                let inputs = inputs.iter().map(|input| self.value(input)).collect::<Result<Vec<_>, _>>()?;
                self.evaluator.variant(library, *variant, &inputs, &mut self.writer)
            }
        }
    }
}
