//! Random control flow: graphs of blocks that may be irreducible, and counted loops over arrays.

use super::function::{Scope, Step, Writer};
use super::types::{Choose, Shape, Type};
use rulec_dsl::Bits;
use std::collections::BTreeSet;

/// A block, and the phis that it starts with.
struct Join {
    label: String,
    phis: Vec<Phi>,
}

struct Phi {
    shape: Shape,
    name: String,
    incoming: Vec<String>,
    /// Its position among the function's lines.
    line: usize,
}

impl Writer<'_> {
    /// The first phi counts, and the rest carry values.
    fn join(&mut self, counter: Type, carried: &[Shape]) -> Join {
        let shapes = [Shape::Plain(counter)].into_iter().chain(carried.iter().cloned());
        let phis = shapes.map(|shape| Phi { shape, name: self.name(), incoming: Vec::new(), line: 0 }).collect();
        Join { label: self.name(), phis }
    }

    fn carried(&mut self) -> Vec<Shape> {
        let count = self.random.choose(&[0, 1, 1, 2, 2, 3, 4, 9]);
        (0..count).map(|_| self.shape()).collect()
    }

    /// Notes some edges from the current block, which all pass the same values.
    fn arrive(&mut self, join: &mut Join, count: &str, depth: u32, edges: usize) {
        for (index, phi) in join.phis.iter_mut().enumerate() {
            let value = if index == 0 { count.to_owned() } else { self.value(&phi.shape, depth) };
            phi.incoming.extend(vec![format!("[{value}, {}]", self.block); edges]);
        }
    }

    fn begin(&mut self, label: &str) {
        self.lines.push(format!("{}:", &label[1..]));
        self.block = label.to_owned();
    }

    fn enter(&mut self, join: &mut Join, scope: Scope) {
        self.begin(&join.label);
        self.scope = scope;
        for phi in &mut join.phis {
            phi.line = self.lines.len();
            self.lines.push(String::new());
        }
        join.phis[1..].iter().for_each(|phi| self.keep(&phi.shape, &phi.name));
    }

    fn close(&mut self, join: Join) {
        for Phi { shape, name, incoming, line } in join.phis {
            self.lines[line] = format!("  {name} = phi {shape} {}", incoming.join(", "));
        }
    }

    fn inner_scope(&self) -> Scope {
        Scope { unseen: Vec::new(), ..self.scope.clone() }
    }

    /// A block for each body, and one to leave by. Each edge uses up fuel, and none goes back without any.
    pub fn graph(&mut self, step: &Step) {
        let (carried, has_cycles) = (self.carried(), self.random.one_in(3));
        let mut joins: Vec<_> = (0..=step.bodies.len()).map(|_| self.join(Type::INDEX, &carried)).collect();
        let (outer, inner) = (self.scope.clone(), self.inner_scope());
        self.branch_forward(&mut joins, "7", step.depth);
        for (index, body) in step.bodies.iter().enumerate() {
            self.enter(&mut joins[index], inner.clone());
            self.body(body);
            let fuel = self.define(&format!("add i32 {}, -1", joins[index].phis[0].name));
            if has_cycles && !self.random.one_in(3) {
                let (back, onward) = (&mut joins[self.random.below(index as u32 + 1) as usize], self.name());
                let (wanted, allowed) =
                    (self.expression(Type::CONDITION, 1), self.define(&format!("icmp sgt i32 {fuel}, 0")));
                let condition = self.define(&format!("and i1 {wanted}, {allowed}"));
                self.arrive(back, &fuel, step.depth / 2, 1);
                self.line(&format!("br i1 {condition}, label {}, label {onward}", back.label));
                self.begin(&onward);
            }
            self.branch_forward(&mut joins[index + 1..], &fuel, step.depth);
        }
        self.enter(&mut joins[step.bodies.len()], outer);
        joins.into_iter().for_each(|join| self.close(join));
    }

    /// Ends the block with edges to some of the joins, and always to the first.
    fn branch_forward(&mut self, joins: &mut [Join], fuel: &str, depth: u32) {
        let (style, last) = (self.random.below(10), joins.len() as u32 - 1);
        let count = match style {
            _ if last == 0 && style > 0 => 1,
            0..3 => self.random.choose(&[2, 4, 8, 20]),
            _ => 2,
        };
        let mut targets: Vec<_> = (0..count).map(|_| self.random.below(last + 1) as usize).collect();
        targets[0] = last.min(1 + self.random.below(last)) as usize;
        targets[count - 1] = 0;
        let turn = self.random.below(count as u32) as usize;
        targets.rotate_left(turn);
        let labels: Vec<_> = targets.iter().map(|&target| joins[target].label.clone()).collect();
        let terminator = match &labels[..] {
            [only] => format!("br label {only}"),
            [first, second] if style > 2 => self.two_ways(first, second, depth, style == 3),
            _ => self.switch(&labels, depth),
        };
        for (index, join) in joins.iter_mut().enumerate().filter(|(index, _)| targets.contains(index)) {
            self.arrive(join, fuel, depth / 2, targets.iter().filter(|&&target| target == index).count());
        }
        self.line(&terminator);
    }

    fn two_ways(&mut self, first: &str, second: &str, depth: u32, is_indirect: bool) -> String {
        let condition = self.expression(Type::CONDITION, depth.max(1));
        if !is_indirect {
            return format!("br i1 {condition}, label {first}, label {second}");
        }
        let [yes, no] = [first, second].map(|label| format!("ptr blockaddress({}, {label})", self.name));
        let address = self.define(&format!("select i1 {condition}, {yes}, {no}"));
        format!("indirectbr ptr {address}, [label {first}, label {second}]")
    }

    /// The cases lie in a range that may wrap around, and the value is in or just beside it.
    fn switch(&mut self, labels: &[String], depth: u32) -> String {
        let ty = Type::integer(self.random.choose(&[8, 13, 16, 32, 32, 32, 64, 64, 100]));
        let (span, base) = (labels.len() as u32 * self.random.choose(&[1, 1, 2, 3]), self.random.integer(ty.bits));
        let mut offsets = BTreeSet::new();
        while offsets.len() < labels.len() - 1 {
            offsets.insert(1 + self.random.below(span));
        }
        let (any, stride) = (self.expression(ty, depth), self.random.choose(&[1, 1, 1, 3, 1001]));
        let offset = self.define(&format!("urem {ty} {any}, {}", span + 2));
        let scaled = self.define(&format!("mul {ty} {offset}, {}", ty.number(stride)));
        let value = self.define(&format!("add {ty} {scaled}, {base}"));
        let case = |(offset, label): (u32, &String)| {
            let distance = Bits::from_signed(ty.bits, i64::from(offset) * stride);
            format!(" {ty} {}, label {label}", base.binary(rulec_dsl::Primitive::Add, &distance))
        };
        let cases: String = offsets.into_iter().zip(&labels[1..]).map(case).collect();
        format!("switch {ty} {value}, label {} [{cases} ]", labels[0])
    }

    /// A loop of up to eight rounds, whose counter stays between 0 and 63.
    pub fn counted_loop(&mut self, step: &Step) {
        let (ty, carried) = (Type::integer(self.random.choose(&[8, 16, 32, 32, 32, 64, 64, 64])), self.carried());
        let stride: i32 = self.random.choose(&[1, 1, 1, 2, 3, 4, -1, -1, -2]);
        let (start, end) = self.bounds(ty, stride);
        let (mut head, mut exit) = (self.join(ty, &carried), self.join(ty, &carried));
        let (outer, counter) = (self.scope.clone(), head.phis[0].name.clone());
        self.arrive(&mut head, &start, 0, 1);
        self.line(&format!("br label {}", head.label));
        self.enter(&mut head, self.inner_scope());
        self.scope.counters.push((ty, counter.clone()));
        self.scope.values.push((ty, counter.clone()));
        for (index, body) in step.bodies.iter().enumerate() {
            if index > 0 && self.random.one_in(3) {
                let (leaves, onward) = (self.expression(Type::CONDITION, 2), self.name());
                self.arrive(&mut exit, &counter, 0, 1);
                self.line(&format!("br i1 {leaves}, label {}, label {onward}", exit.label));
                self.begin(&onward);
            }
            self.body(body);
        }
        let flag = self.random.choose(&["", "nsw"]);
        let next = self.define(&format!("add {flag} {ty} {counter}, {stride}"));
        let predicate = self.random.choose(&["eq", "eq", "ne", if stride > 0 { "slt" } else { "sgt" }]);
        let test = self.define(&format!("icmp {predicate} {ty} {next}, {end}"));
        self.arrive(&mut head, &next, step.depth, 1);
        self.arrive(&mut exit, &next, 0, 1);
        let [first, second] = if predicate == "eq" { [&exit, &head] } else { [&head, &exit] }.map(|join| &join.label);
        self.line(&format!("br i1 {test}, label {first}, label {second}"));
        self.enter(&mut exit, outer);
        if self.random.one_in(4) {
            self.keep(&Shape::Plain(ty), &exit.phis[0].name);
        }
        [head, exit].into_iter().for_each(|join| self.close(join));
    }

    /// The first value of a counter, and the one after its last.
    fn bounds(&mut self, ty: Type, stride: i32) -> (String, String) {
        let low = self.random.choose(&[0, 0, 1, 5, 20]);
        let high = if self.random.one_in(2) {
            (low + stride.abs() * (1 + self.random.below(8) as i32)).to_string()
        } else {
            let any = self.expression(ty, 0);
            let rounds = self.define(&format!("and {ty} {any}, 7"));
            let distance = self.define(&format!("mul {ty} {rounds}, {}", stride.abs()));
            self.define(&format!("add {ty} {distance}, {}", low + stride.abs()))
        };
        if stride > 0 { (low.to_string(), high) } else { (high, low.to_string()) }
    }
}
