//! The loop that runs, prints, checks and times the passes of the [pipeline](crate::pipeline), on a batch of functions.

use crate::Shared;
use crate::pipeline::{FOLD, FRAME, PASSES, Run, SPILL, THREAD_JUMPS};
use crate::provenance::Stages;
use rulec_assembly::{Companions, Located, Marker, Unwinder, Variables};
use rulec_dsl::Evaluator;
use rulec_ir::Function;
use rulec_machine::window::survey::Ssa;
use rulec_machine::{Blocks, Code, Context, Phase, check, dump};
use rulec_passes::{Batcher, Report};
use rulec_select::{Order, Requests};
use rulec_target::{Error, Target};

/// A graph is several times as large as its machine code, so a batch is selected in groups of so many instructions.
const SELECTED_TOGETHER: usize = 600;

/// What one thread keeps from one batch to the next.
pub(crate) struct Worker<'s, 't> {
    shared: &'s Shared<'s, 't>,
    requests: Requests<'t>,
    evaluator: Evaluator,
}

/// What becomes of a function.
pub(crate) struct Outcome {
    pub body: Result<String, Error>,
    pub report: Report,
}

/// A function on its way through the passes.
struct Job<'a> {
    function: &'a Function,
    outcome: &'a mut Outcome,
    /// The position in the table of the pass that is next.
    next: usize,
    code: Code,
    checker: Option<Checker>,
    /// What is known of its variables, if they are to be described.
    variables: Option<Variables<'a>>,
    located: Option<Located>,
    stages: Option<&'a mut Stages>,
}

/// What the checker remembers of a function's earlier passes.
#[derive(Default)]
struct Checker {
    /// The blocks, before the passes that change only control flow.
    framed: Option<Blocks>,
}

impl<'s, 't> Worker<'s, 't> {
    pub fn new(shared: &'s Shared<'s, 't>) -> Self {
        Worker { shared, requests: Requests::new(shared.context.target), evaluator: Evaluator::default() }
    }

    /// `stages` are for the first function. A build with debug assertions always checks the final code.
    pub fn compile(&mut self, functions: &[&Function], mut stages: Option<&mut Stages>) -> Vec<Outcome> {
        let Shared { context, options, combiner, debug, .. } = self.shared;
        let (mut outcomes, mut combined) = (Vec::new(), Vec::new());
        for &function in functions {
            let mut report = Report::default();
            let result = report.timed("combine", options, || combiner.run(function));
            let body = result.as_ref().map(|_| String::new()).map_err(|error| error.clone().into());
            outcomes.push(Outcome { body, report });
            combined.push(result.ok());
        }
        let mut jobs = Vec::with_capacity(functions.len());
        for (function, outcome) in combined.iter().zip(&mut outcomes) {
            let stages = stages.take();
            jobs.extend(function.as_deref().map(|function| Job {
                function,
                outcome,
                next: 0,
                code: Code::default(),
                checker: (options.verify_each || cfg!(debug_assertions)).then(Checker::default),
                variables: debug.and_then(|unit| Variables::new(context, unit, function)),
                located: None,
                stages,
            }));
        }
        // A function that starts again catches up before the others go on.
        while let Some(position) = jobs.iter().map(|job| job.next).min().filter(|&least| least < PASSES.len()) {
            self.run(position, &mut jobs);
            jobs.retain(|job| job.outcome.body.is_ok());
        }
        jobs.into_iter().for_each(|job| self.print(job));
        outcomes
    }

    /// Runs the pass at a position in the table on those that wait for it.
    fn run(&mut self, position: usize, jobs: &mut [Job]) {
        let (Shared { context, options, vocabulary, .. }, pass) = (self.shared, &PASSES[position]);
        let (target, mut selected) = (context.target, Vec::new().into_iter());
        if let Run::Select = pass.run {
            let orders: Vec<_> = jobs.iter().filter(|job| job.next == position).map(Job::order).collect();
            let mut batcher = Batcher::new(SELECTED_TOGETHER);
            let groups = orders.chunk_by(|previous, next| batcher.joins(previous.function, next.function));
            let select = || Vec::from_iter(groups.flat_map(|group| rulec_select::select(context, vocabulary, group)));
            selected = jobs[0].outcome.report.timed(pass.name, options, select).into_iter();
        }
        for job in jobs.iter_mut().filter(|job| job.next == position) {
            let code = &mut job.code;
            let result = job.outcome.report.timed(pass.name, options, || {
                match pass.run {
                    Run::Select => *code = selected.next().expect("each order is answered")?,
                    Run::Locate => job.located = job.variables.as_ref().map(|variables| variables.locate(code)),
                    Run::Code(run) => run(code),
                    Run::Target(run) => run(target, code),
                    Run::Fallible(run) => run(target, code)?,
                    Run::Requests(run) => run(
                        code,
                        &mut Context { target, requests: &mut self.requests, evaluator: &mut self.evaluator },
                    )?,
                }
                Ok(())
            });
            if let Err(error) = result.and_then(|()| job.advance(self.shared)) {
                job.outcome.body = Err(error);
            }
        }
    }

    fn print(&mut self, Job { function, outcome, code, located, mut stages, .. }: Job) {
        let (Shared { context, options, debug, .. }, target) = (self.shared, self.shared.context.target);
        let marker = debug.map(|unit| Marker::new(context, unit, function, &code, located));
        let prefix = context.label_prefix(function.global);
        let listing = stages.as_mut().map(|stages| &mut stages.instructions);
        let landing_mark = target.assembly.landing_mark.as_ref().and_then(|mark| mark.wanted_by(context.module));
        outcome.body = outcome.report.timed("print", options, || {
            let unwinder = Some(Unwinder::new(context, function, &code, marker.is_some())?);
            let companions = Companions { marker, unwinder, listing, landing_mark };
            let mut body = rulec_assembly::function(target, &code, &prefix, &mut self.evaluator, companions)?;
            body.shrink_to_fit();
            Ok(body)
        });
        if let Some(stages) = stages {
            (stages.blocks, stages.placed) = (code.blocks, code.placed);
        }
    }
}

impl<'a> Job<'a> {
    fn order(&self) -> Order<'a> {
        let described = self.variables.as_ref().and_then(Variables::values);
        Order { function: self.function, described, provisions: self.code.provisions }
    }

    /// Prints and checks what a pass has left, and finds the next.
    fn advance(&mut self, Shared { context, options, .. }: &Shared) -> Result<(), Error> {
        let (code, pass, target) = (&mut self.code, &PASSES[self.next], context.target);
        if pass.name == FRAME && code.phase != Phase::Framed {
            self.next = 0;
            return Ok(());
        }
        if options.prints_after(pass.name) {
            let (name, text) = (context.module.display_global(self.function.global), dump::text(target, code));
            let message = format!("; *** Machine code after {} on {name} ***\n{}", pass.name, text.trim_end());
            self.outcome.report.say(message);
        }
        if let Some(stages) = self.stages.as_mut().filter(|_| pass.name == FOLD) {
            stages.ssa = Ssa::of(code);
        }
        if let Some(checker) = &mut self.checker {
            let invalid = |fault| Error::new(format!("the pass `{}` left invalid machine code: {fault}", pass.name));
            checker.after(self.next, options.verify_each, target, code).map_err(invalid)?;
        }
        self.next += 1;
        Ok(())
    }
}

impl Checker {
    /// Checks the result of the pass at a position in the table. Unless it is asked to check `each`, it checks just the
    /// last code that has the values, and the final code.
    fn after(&mut self, position: usize, each: bool, target: &Target, code: &mut Code) -> Result<(), String> {
        let next = PASSES.get(position + 1).map(|pass| pass.name);
        if each || next.is_none() {
            check::form(code)?;
        }
        if next == Some(SPILL) {
            code.open_ledger();
        }
        if next == Some(THREAD_JUMPS) || each && matches!(code.phase, Phase::Allocated | Phase::Framed) {
            check::values(target, code)?;
        }
        match (next, &self.framed) {
            (Some(THREAD_JUMPS), _) => self.framed = Some(code.blocks.clone()),
            (_, Some(framed)) if code.phase == Phase::Placed && (each || next.is_none()) => {
                check::paths(target, framed, code)?
            }
            _ => {}
        }
        Ok(())
    }
}
