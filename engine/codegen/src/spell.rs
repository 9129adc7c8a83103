//! Spells single instructions and requests over real registers, for programs that are not compiled from IR.

use rulec_dsl::{Evaluator, Register};
use rulec_machine::{Code, Instruction, Lower, MachineBlock, Placed, Request, Statement, Symbols};
use rulec_select::Requests;
use rulec_target::{Error, Target};

pub struct Speller<'t> {
    target: &'t Target,
    requests: Requests<'t>,
    evaluator: Evaluator,
}

impl<'t> Speller<'t> {
    pub fn new(target: &'t Target) -> Self {
        Speller { target, requests: Requests::new(target), evaluator: Evaluator::default() }
    }

    pub fn statement(&mut self, statement: &Statement) -> Result<String, Error> {
        let mut symbols = Symbols::default();
        let instruction = statement.instruction(self.target, &mut symbols);
        self.print(vec![instruction], symbols, "")
    }

    /// Loads a whole register. Like a store, it may overwrite the target's scratch register.
    pub fn load(&mut self, to: Register, base: Register, offset: i32) -> Result<String, Error> {
        self.request(Request::Load { ty: self.target.registers.ty(to), to, base, offset }, "")
    }

    pub fn store(&mut self, from: Register, base: Register, offset: i32) -> Result<String, Error> {
        self.request(Request::Store { ty: self.target.registers.ty(from), from, base, offset }, "")
    }

    pub fn add(&mut self, to: Register, offset: i32) -> Result<String, Error> {
        self.request(Request::Add { to, base: to, offset }, "")
    }

    /// Jumps to the label that is `prefix` followed by a zero.
    pub fn jump(&mut self, prefix: &str) -> Result<String, Error> {
        self.request(Request::Jump, prefix)
    }

    /// A symbol in the request is `label_prefix` followed by a zero.
    pub fn request(&mut self, request: Request, label_prefix: &str) -> Result<String, Error> {
        let instructions = self.requests.required(request)?.instructions.clone();
        self.print(instructions, Symbols::default(), label_prefix)
    }

    fn print(&mut self, instructions: Vec<Instruction>, symbols: Symbols, prefix: &str) -> Result<String, Error> {
        let mut code = Code::default();
        let block = code.blocks.push(MachineBlock { instructions, ..Default::default() });
        (code.symbols, code.placed) = (symbols, vec![Placed::new(block, None)]);
        rulec_assembly::function(self.target, &code, prefix, &mut self.evaluator, Default::default())
    }
}
