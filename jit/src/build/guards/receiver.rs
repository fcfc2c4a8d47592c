//! What kind of thing a keyed access takes its elements from.

use smallvec::SmallVec;
use upshift_vm::ic::PropertySite;
use upshift_vm::{Kind, Value};

use crate::build::Builder;
use crate::ir::{NodeId, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Array,
    /// Any object with dense elements.
    Object,
    TypedArray(Kind),
    String,
}

impl Receiver {
    fn of(kind: Kind) -> Receiver {
        match kind {
            Kind::Array => Receiver::Array,
            _ if kind.is_string() => Receiver::String,
            _ if kind.is_typed_array() => Receiver::TypedArray(kind),
            _ => Receiver::Object,
        }
    }
}

/// What a site has taken elements from, for one target.
pub struct Receivers {
    target: NodeId,
    kinds: SmallVec<[Receiver; 8]>,
}

impl Receivers {
    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    pub fn has_plain_objects(&self) -> bool {
        self.kinds.contains(&Receiver::Object)
    }
}

/// Proof that a node is one kind of receiver.
#[derive(Clone, Copy)]
pub struct Indexed {
    node: NodeId,
    receiver: Receiver,
}

impl Indexed {
    /// The operand of an `ArrayNext`, which an earlier bytecode has shown to be an array in every tier.
    pub fn iterated_array(node: NodeId) -> Indexed {
        Indexed { node, receiver: Receiver::Array }
    }

    pub fn node(self) -> NodeId {
        self.node
    }

    pub fn receiver(self) -> Receiver {
        self.receiver
    }
}

impl Builder<'_> {
    pub fn receivers(&self, site: &PropertySite, target: NodeId) -> Receivers {
        let arrays = site.array_kinds().next().map(|_| Receiver::Array);
        let mut kinds: SmallVec<_> = arrays.into_iter().chain(site.other_kinds().map(Receiver::of)).collect();
        // The test for any object comes last.
        kinds.sort_by_key(|&receiver| receiver == Receiver::Object);
        kinds.dedup();
        let known = self.known(target).and_then(Value::kind).map(Receiver::of);
        if let Some(known) = known.filter(|known| kinds.contains(known)) {
            kinds = SmallVec::from_slice(&[known]);
        }
        Receivers { target, kinds }
    }

    /// Tests the target's kind, builds `action` for each, and joins the results.
    pub fn for_each_receiver(
        &mut self,
        receivers: &Receivers,
        action: impl Fn(&mut Self, Indexed) -> NodeId,
    ) -> NodeId {
        let mut arms = Vec::new();
        for (nth, &receiver) in receivers.kinds.iter().enumerate() {
            let indexed = Indexed { node: receivers.target, receiver };
            let mut others = Vec::new();
            if nth + 1 == receivers.kinds.len() {
                self.require_receiver(indexed);
            } else {
                others = self.collect_failures(|b| b.require_receiver(indexed));
            }
            arms.extend(self.build_arm(|b| action(b, indexed)));
            self.merge(others, &[]);
        }
        self.join(arms)
    }

    fn require_receiver(&mut self, Indexed { node, receiver }: Indexed) {
        match receiver {
            Receiver::Array => self.require_type(node, Type::ARRAY),
            Receiver::Object => self.require_type(node, Type::OTHER_OBJECT | Type::FUNCTION),
            Receiver::String => self.require_type(node, Type::STRING),
            Receiver::TypedArray(kind) => self.require_kind(node, kind),
        }
    }
}
