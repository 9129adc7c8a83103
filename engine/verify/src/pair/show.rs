//! Writes values as a counterexample shows them.

use super::execute::Execution;
use super::lane::Lane;
use super::memory::Cell;
use super::provenance::ANY;
use crate::solver::Model;
use rulec_dsl::{Bits, FloatOperation, Kind, Primitive};
use rulec_ir::{self as ir, TypeKind};

pub fn show(pools: &ir::Pools, ty: ir::Type, lanes: &mut dyn Iterator<Item = String>) -> String {
    let Some(count) = pools.member_count(ty) else {
        return lanes.next().unwrap_or_default();
    };
    let members = (0..count).filter_map(|index| pools.member_type(ty, index));
    let members = members.map(|member| show(pools, member, lanes)).collect::<Vec<_>>().join(", ");
    match pools[ty] {
        TypeKind::Vector { .. } => format!("<{members}>"),
        TypeKind::Array { .. } => format!("[{members}]"),
        _ => format!("{{{members}}}"),
    }
}

impl<'t> Execution<'_, 't> {
    pub fn show_value(&self, ty: ir::Type, lanes: &[Lane<'t>], model: &Model<'t>) -> String {
        show(&self.module.pools, ty, &mut lanes.iter().map(|lane| self.show_lane(*lane, model)))
    }

    /// A lane that this run sees with several values is `undef`.
    pub fn show_argument(&self, lane: Lane<'t>, model: &Model<'t>) -> String {
        let mut values = vec![self.show_lane(lane, model)];
        for (draw, _) in self.draws.iter().filter(|(_, argument)| **argument == lane.bits()) {
            let value = self.show_lane(Lane { views: [*draw; 3], ..lane }, model);
            if !values.contains(&value) {
                values.push(value);
            }
        }
        if values.len() == 1 { values.remove(0) } else { format!("undef ({})", values.join(" or ")) }
    }

    pub fn show_cell(&self, cell: Cell<'t>, is_pointer: bool, model: &Model<'t>) -> String {
        let lane = Lane { provenance: cell.lane.provenance.filter(|_| is_pointer), ..cell.lane };
        if model.holds(!cell.blank.is_zero() & !lane.poison) { "undef".to_owned() } else { self.show_lane(lane, model) }
    }

    pub fn show_lane(&self, lane: Lane<'t>, model: &Model<'t>) -> String {
        let bits = model.value(lane.bits());
        match lane.provenance {
            _ if model.holds(lane.poison) => "poison".to_owned(),
            Some(_) => self.show_pointer(model.value(lane.object()).to_u64().unwrap_or(0) as u32, &bits, model),
            None if lane.ty.kind == Kind::Float => show_float(&bits),
            None if lane.ty.bits == 1 => (!bits.is_zero()).to_string(),
            None => bits.to_string(),
        }
    }

    /// A pointer into a global or a local object is shown by its offset.
    pub fn show_pointer(&self, object: u32, address: &Bits, model: &Model<'t>) -> String {
        let objects = self.setting.objects;
        let global = objects.symbol(object).map(|it| objects.sides[it.side].module.display_global(it.global));
        let local = self.locals.iter().enumerate().find(|(_, local)| local.object == object);
        let local =
            local.map(|(at, it)| it.name.as_ref().map_or_else(|| format!("local {}", at + 1), |it| format!("%{it}")));
        match global.or(local) {
            Some(name) => match address.binary(Primitive::Subtract, &model.value(objects.start_of(object).bits())) {
                offset if offset.is_zero() => name,
                offset => format!("{name} + {offset}"),
            },
            None if object == 0 && address.is_zero() => "null".to_owned(),
            None if object == 0 => format!("{address:#x} in no object"),
            None if object == ANY => format!("{address:#x} from an integer"),
            None => format!("{address:#x} in object {object}"),
        }
    }
}

fn show_float(bits: &Bits) -> String {
    let converted = |width| Primitive::Float(FloatOperation::Convert(width)).apply(&[bits])?.to_u64();
    match converted(64).map(f64::from_bits) {
        Some(number) if number.is_nan() => format!("NaN ({bits:#x})"),
        Some(number) if bits.width() <= 32 => format!("{:?}", number as f32),
        Some(number) if bits.width() == 64 => format!("{number:?}"),
        _ => format!("{bits:#x}"),
    }
}
