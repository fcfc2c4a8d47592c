//! The megamorphic cache's plans for copying all the properties of one shape into an object of another.

use super::{Access, Action, Case, MegamorphicCache};
use crate::{Attributes, FieldInfo, Gc, Object, PropertyCell, PropertyKey, Shape, ShapeFlags, ShapeId, Slot, Vm};
use smallvec::SmallVec;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

const SIZE: usize = 256;

struct Move {
    from: Slot,
    to: Slot,
    cell: Gc<PropertyCell>,
}

struct Plan {
    moves: Vec<Move>,
    result: Gc<Shape>,
}

struct Entry {
    shapes: [ShapeId; 2],
    access: Access,
    excluded: SmallVec<[PropertyKey; 4]>,
    /// It is made for the second such copy, when the first has left the transitions behind.
    plan: OnceCell<Option<Plan>>,
}

#[derive(Default)]
pub(super) struct Copies(RefCell<Vec<Option<Rc<Entry>>>>);

impl Copies {
    pub(super) fn clear(&self) {
        self.0.borrow_mut().clear();
    }

    /// Notes a copy that is new to it, and gives `None`.
    #[inline]
    fn find(&self, shapes: [ShapeId; 2], access: Access, excluded: &[PropertyKey]) -> Option<Rc<Entry>> {
        let index =
            (shapes[0].0 as usize * MegamorphicCache::SHAPE_FACTOR + shapes[1].0 as usize + excluded.len()) % SIZE;
        let entries = &mut *self.0.borrow_mut();
        if let Some(Some(entry)) = entries.get(index)
            && entry.shapes == shapes
            && entry.access == access
            && entry.excluded.iter().eq(excluded)
        {
            return Some(entry.clone());
        }
        entries.resize(SIZE, None);
        entries[index] = Some(Rc::new(Entry { shapes, access, excluded: excluded.into(), plan: OnceCell::new() }));
        None
    }
}

impl MegamorphicCache {
    /// Does [`Object::copy_properties`] by a plan, and returns whether it could. If not, the copy may be repeated.
    #[inline]
    pub(crate) fn try_copy(
        &self,
        vm: &Vm,
        access: Access,
        target: Gc<Object>,
        source: Gc<Object>,
        excluded: &[PropertyKey],
    ) -> bool {
        if target.dictionary().is_some() || source.dictionary().is_some() || !source.has_no_elements() {
            return false;
        }
        let Some(entry) = self.copies.find([target.shape_id(), source.shape_id()], access, excluded) else {
            return false;
        };
        let Some(plan) = entry.plan.get_or_init(|| self.plan_copy(vm, &entry)) else { return false };
        let result = plan.result;
        target.reserve_fields(vm, result);
        for step in &plan.moves {
            let value = source.read(step.from);
            if !step.cell.field_type().admits(value) {
                return false;
            }
            target.write(step.to, value);
        }
        target.set_shape(result);
        true
    }

    #[cold]
    fn plan_copy(&self, vm: &Vm, entry: &Entry) -> Option<Plan> {
        self.clear_if_overgrown();
        let [target, source] = entry.shapes.map(|id| vm.shape(id));
        if source.has(ShapeFlags::BARE_FUNCTION | ShapeFlags::EXOTIC) {
            return None;
        }
        let is_copied = |field: &FieldInfo| {
            field.attributes.contains(Attributes::ENUMERABLE) && !entry.excluded.contains(&field.key)
        };
        let mut fields: Vec<_> = source.fields().filter(is_copied).collect();
        fields.sort_by_key(|field| field.key.as_symbol().is_some());
        let mut plan = Plan { moves: Vec::with_capacity(fields.len()), result: target };
        for field in fields {
            if field.attributes.contains(Attributes::ACCESSOR) {
                return None;
            }
            let case = Case::plan_for_shape(vm, entry.access, plan.result, field.key)?;
            let (to, cell) = match case.action {
                Action::StoreField { slot, cell } => (slot, cell),
                Action::AddField { slot, cell, next } => {
                    plan.result = next;
                    (slot, cell)
                }
                _ => return None,
            };
            self.rely_on(&case);
            plan.moves.push(Move { from: field.slot, to, cell });
        }
        Some(plan).filter(|plan| !plan.moves.is_empty())
    }
}
