//! What the builder knows at one place on one path: the types that checks have shown, the shapes of objects, and the
//! results of loads and conversions.
//!
//! It spares the graph most repeated checks before they are built. That is all the redundancy elimination that Maglev
//! has, and it leaves TurboFan's passes less to do. Only the latest few facts are kept, so that a branch can copy them
//! and a join can intersect them in constant time.

use upshift_vm::ShapeId;

use crate::ir::{Access, Class, Classes, NodeId, Type};

/// The last `N` items, the newest last.
#[derive(Clone, Copy)]
struct Recent<T, const N: usize> {
    items: [T; N],
    count: u8,
}

impl<T: Copy, const N: usize> Recent<T, N> {
    const fn new(filler: T) -> Self {
        Recent { items: [filler; N], count: 0 }
    }

    fn all(&self) -> &[T] {
        &self.items[..self.count.into()]
    }

    fn push(&mut self, item: T) {
        if usize::from(self.count) == N {
            self.items.copy_within(1.., 0);
            self.count -= 1;
        }
        self.items[usize::from(self.count)] = item;
        self.count += 1;
    }

    fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        let mut kept = 0;
        for index in 0..self.count.into() {
            let mut item = self.items[index];
            if keep(&mut item) {
                self.items[usize::from(kept)] = item;
                kept += 1;
            }
        }
        self.count = kept;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct KnownShape {
    pub object: NodeId,
    pub shape: ShapeId,
    /// No object ever leaves it.
    pub stable: bool,
}

/// An operation of one input whose result is worth remembering.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Derivation {
    Int32,
    Float64,
    Load(Access),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Derived {
    input: NodeId,
    how: Derivation,
    result: NodeId,
}

#[derive(Clone, Copy)]
pub struct Known {
    types: Recent<(NodeId, Type), 12>,
    shapes: Recent<KnownShape, 8>,
    values: Recent<Derived, 10>,
}

impl Known {
    pub const NOTHING: Known = Known {
        types: Recent::new((NodeId(0), Type::empty())),
        shapes: Recent::new(KnownShape { object: NodeId(0), shape: ShapeId::NONE, stable: false }),
        values: Recent::new(Derived { input: NodeId(0), how: Derivation::Int32, result: NodeId(0) }),
    };

    pub fn type_of(&self, node: NodeId) -> Type {
        self.types.all().iter().find(|known| known.0 == node).map_or(Type::all(), |known| known.1)
    }

    pub fn learn_type(&mut self, node: NodeId, ty: Type) {
        let narrowed = ty & self.type_of(node);
        self.types.retain(|known| known.0 != node);
        self.types.push((node, narrowed));
    }

    pub fn shape_of(&self, object: NodeId) -> Option<ShapeId> {
        self.shapes.all().iter().find(|known| known.object == object).map(|known| known.shape)
    }

    pub fn learn_shape(&mut self, known: KnownShape) {
        self.shapes.retain(|old| old.object != known.object);
        self.shapes.push(known);
    }

    /// This path has come through the place at which `earlier` held.
    pub fn learn_stable_shapes(&mut self, earlier: &Known) {
        earlier.shapes.all().iter().filter(|known| known.stable).for_each(|&known| self.learn_shape(known));
    }

    pub fn derived(&self, how: Derivation, input: NodeId) -> Option<NodeId> {
        self.values.all().iter().rfind(|known| known.input == input && known.how == how).map(|known| known.result)
    }

    pub fn learn_derived(&mut self, how: Derivation, input: NodeId, result: NodeId) {
        self.values.push(Derived { input, how, result });
    }

    /// Anything may have happened to these classes of memory.
    pub fn forget(&mut self, written: Classes) {
        self.forget_loads(written);
        if written.has(Class::SHAPE) {
            self.shapes.retain(|known| known.stable);
        }
    }

    /// One object has changed its shape. Those that had another are other objects, and keep theirs.
    pub fn forget_shape_of(&mut self, object: NodeId) {
        let before = self.shape_of(object);
        self.shapes.retain(|known| known.stable || before.is_some_and(|before| before != known.shape));
        self.forget_loads(Classes::NONE.with(Class::SHAPE));
    }

    fn forget_loads(&mut self, written: Classes) {
        self.values.retain(|known| !matches!(known.how, Derivation::Load(access) if written.has(access.class)));
    }

    /// Keeps what also holds on another path.
    pub fn meet(&mut self, other: &Known) {
        self.types.retain(|(node, ty)| {
            *ty |= other.type_of(*node);
            *ty != Type::all()
        });
        self.shapes.retain(|known| other.shapes.all().contains(known));
        self.values.retain(|known| other.values.all().contains(known));
    }
}
