//! Which case of an inline cache an object falls under.
//!
//! A site's cases are tested one after another, and the last test is a requirement. Cases that need the same code share it. For
//! shapes A and B with `x` in one slot, and C with it in another:
//!
//! ```text
//! HasShape[A] ─┬─▶ load slot 0 ─┐
//! HasShape[B] ─┘                ├─▶ phi
//! Guard HasShape[C] ─▶ slot 1 ──┘
//! ```
//!
//! Without C, it would be one `Guard HasShape[A B]`.

use smallvec::SmallVec;
use upshift_vm::ic::{self, Action, Case, PropertySite, SiteFlags};
use upshift_vm::{PropertyKey, ShapeId, Value};

use crate::build::known::KnownShape;
use crate::build::{Builder, Flow};
use crate::ir::{NodeId, Op, Reason, ShapeSetId, Type};

/// A larger object is cloned by a helper.
const MAX_CLONED_FIELDS: usize = 24;

type Cases<'a> = SmallVec<[&'a Case; 8]>;

/// The fast paths of a site, for one target.
pub struct Plan {
    target: NodeId,
    key: PropertyKey,
    cases: SmallVec<[Case; 1]>,
    /// Some accesses have had none.
    pub is_partial: bool,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.cases.is_empty()
    }
}

/// Proof that the target falls under one of some cases, which all have the same code.
pub struct Matched<'a> {
    plan: &'a Plan,
    cases: &'a [&'a Case],
}

impl Matched<'_> {
    pub fn target(&self) -> NodeId {
        self.plan.target
    }

    pub fn key(&self) -> PropertyKey {
        self.plan.key
    }

    pub fn cases(&self) -> &[&Case] {
        self.cases
    }
}

impl Builder<'_> {
    /// `receiver` is the target too, except after `super`.
    pub fn plan(&mut self, site: &PropertySite, key: PropertyKey, target: NodeId, receiver: NodeId) -> Plan {
        let mut cases = if site.key() == Some(key) { site.cases() } else { SmallVec::new() };
        let mut is_partial = site.flags().intersects(SiteFlags::MEGAMORPHIC | SiteFlags::UNCACHED);
        // What is known of the target here beats what the site has seen in all its callers.
        let known = self.known_cell(target);
        let shape = known.map(ShapeId::of).or_else(|| self.flow.as_ref()?.known.shape_of(target));
        let seen = cases.iter().find(|case| Some(case.shape) == shape && case.is_valid()).cloned();
        let planned = || match (known, site.access) {
            _ if shape.is_none() || self.exits() > 0 => None,
            (Some(known), ic::Access::Get | ic::Access::Enumerate) => {
                Case::plan(self.vm, site.access, known, key, Value::UNDEFINED)
            }
            _ => Case::plan_for_shape(self.vm, site.access, self.vm.shape(shape.filter(|id| id.is_object())?), key),
        };
        if let Some(case) = seen.or_else(planned) {
            cases = SmallVec::from_buf([case]);
            is_partial = false;
        }
        cases.retain(|case| {
            let is_slow = match case.action {
                Action::StoreCell(cell) => cell.is_constant(),
                Action::TypedArrayLength => receiver != target,
                Action::Clone => {
                    self.vm.shape(case.shape).field_count().max(self.vm.shape(case.shape).in_object())
                        > MAX_CLONED_FIELDS
                }
                Action::FunctionLength
                | Action::FunctionName
                | Action::SetArrayLength
                | Action::ProxyGet
                | Action::Generic => true,
                _ => false,
            };
            is_partial |= is_slow;
            !is_slow && case.is_valid()
        });
        is_partial |= cases.is_empty();
        Plan { target, key, cases, is_partial }
    }

    /// Like [`speculate`](Self::speculate), where `fast` follows the plan.
    pub fn speculate_on(
        &mut self,
        plan: &Plan,
        fast: impl FnOnce(&mut Self) -> NodeId,
        generic: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        if self.stance.expects_more_shapes && plan.cases.len() > 1 && !plan.is_partial {
            return self.attempt_with_cold(fast, generic);
        }
        self.speculate(plan.is_partial, fast, generic)
    }

    /// Tests the target's shape, builds `action` for each group of cases, and joins the results.
    pub fn for_each_case(&mut self, plan: &Plan, action: impl Fn(&mut Self, Matched<'_>) -> NodeId) -> NodeId {
        let target = plan.target;
        if plan.is_empty() {
            return self.give_up(Reason::WrongShape);
        }
        if plan.cases.iter().all(|case| case.action == Action::ArrayLength) {
            self.require_type(target, Type::ARRAY);
            return action(self, Matched { plan, cases: &[&plan.cases[0]] });
        }
        if self.stance.explains_exits {
            let position = self.position();
            self.expected_shapes.insert(position, plan.cases.iter().map(|case| case.shape).collect());
        }
        self.assumptions.extend(plan.cases.iter().filter_map(|case| case.watch.clone()));
        if let [case] = &plan.cases[..] {
            self.require_shape(target, case.shape);
            return self.if_reachable(|b| action(b, Matched { plan, cases: &[case] }));
        }
        if plan.cases.iter().all(|case| case.shape.is_object()) {
            let is_cell = self.is(target, Type::CELL);
            self.require(is_cell, Reason::WrongShape);
        }
        let groups = group_by_code(&plan.cases);
        if let [cases] = &groups[..]
            && cases.iter().all(|case| case.shape.is_object())
        {
            self.require_shape_among(target, cases.iter().map(|case| case.shape).collect());
            return self.if_reachable(|b| action(b, Matched { plan, cases }));
        }
        let mut arms = Vec::new();
        let mut left = plan.cases.len();
        for cases in groups {
            let mut matches = Vec::new();
            for case in &cases {
                left -= 1;
                let others = self.test_shape(target, case.shape, left == 0);
                matches.extend(self.flow.take());
                self.merge(others, &[]);
            }
            let others = self.flow.take();
            self.merge(matches, &[]);
            arms.extend(self.build_arm(|b| action(b, Matched { plan, cases: &cases })));
            self.flow = others;
        }
        self.join(arms)
    }

    pub fn require_shape(&mut self, value: NodeId, shape: ShapeId) {
        self.test_shape(value, shape, true);
    }

    /// One test, unlike a series of them, is a fact that makes the next one needless.
    fn require_shape_among(&mut self, cell: NodeId, shapes: SmallVec<[ShapeId; 4]>) {
        let mut stable = true;
        // Each shape must be kept, so there is no stopping early.
        for &shape in &shapes {
            stable &= self.assume_stable(shape, self.stance.trusts_shapes);
        }
        let ty = shapes.iter().map(|&shape| Type::of_kind(self.vm.shape(shape).kind)).collect();
        let id = ShapeSetId(self.graph.shape_sets.len() as u32);
        self.graph.shape_sets.push(shapes);
        let has_shape = self.emit(Op::HasShapeAmong { shapes: id, stable }, &[cell]);
        self.require(has_shape, Reason::WrongShape);
        self.learn_type(cell, ty);
    }

    /// Goes on if `value` has the shape, and returns the other paths. The last test of a series is a requirement.
    fn test_shape(&mut self, value: NodeId, shape: ShapeId, is_last: bool) -> Vec<Flow> {
        let mut others = Vec::new();
        if self.flow.as_ref().is_none_or(|flow| flow.known.shape_of(value) == Some(shape)) {
            return others;
        }
        let mut test = |b: &mut Self, condition| {
            if is_last {
                b.require(condition, Reason::WrongShape);
            } else {
                others.extend(b.branch(condition, true));
            }
        };
        let has_type = self.is(value, type_to_test(shape));
        test(self, has_type);
        if shape.is_object() {
            let stable = self.assume_stable(shape, self.stance.trusts_shapes || self.known(value).is_some());
            let has_shape = match self.known(value) {
                Some(known) if stable && ShapeId::of(known) == shape => self.graph.boolean(true),
                _ => self.emit(Op::HasShape { shape, stable }, &[value]),
            };
            test(self, has_shape);
            self.learn(|known| known.learn_shape(KnownShape { object: value, shape, stable }));
            self.learn_type(value, Type::of_kind(self.vm.shape(shape).kind));
        }
        others
    }

    /// Keeps the shape, and says whether the code may take it that no object leaves it.
    fn assume_stable(&mut self, id: ShapeId, is_wanted: bool) -> bool {
        let assumed = self.constants.shapes.get(&id).copied();
        if assumed == Some(true) || assumed.is_some() && !is_wanted {
            return assumed == Some(true);
        }
        let shape = self.vm.shape(id);
        self.keep(shape);
        let stability = shape.stability().filter(|_| is_wanted && self.stance.bets);
        self.constants.shapes.insert(id, stability.is_some());
        stability.map(|watch| self.assume(watch)).is_some()
    }
}

/// A primitive's shape is its type. An object's can be read from any cell.
fn type_to_test(shape: ShapeId) -> Type {
    match shape {
        ShapeId::STRING => Type::STRING,
        ShapeId::SYMBOL => Type::SYMBOL,
        ShapeId::BIGINT => Type::BIGINT,
        ShapeId::NUMBER => Type::NUMBER,
        ShapeId::BOOLEAN => Type::BOOLEAN,
        ShapeId::NULLISH => Type::NULLISH,
        _ => Type::CELL,
    }
}

fn group_by_code(cases: &[Case]) -> Vec<Cases<'_>> {
    let mut groups: Vec<Cases<'_>> = Vec::new();
    for case in cases {
        match groups.iter_mut().find(|group| have_same_code(group[0].action, case.action)) {
            Some(group) => group.push(case),
            None => groups.push(Cases::from_slice(&[case])),
        }
    }
    groups
}

/// Whether one piece of code serves both, as it does for a field that subclasses inherit.
fn have_same_code(a: Action, b: Action) -> bool {
    match (a, b) {
        (Action::LoadField { slot: a, .. }, Action::LoadField { slot: b, .. }) => a == b,
        (Action::StoreField { slot: a, cell }, Action::StoreField { slot: b, cell: other }) => {
            a == b && cell.field_type() == other.field_type()
        }
        (Action::Clone, Action::Clone) => false,
        _ => a == b,
    }
}
