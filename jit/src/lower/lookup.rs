//! The operations that find their way through the heap: to a shape, or up a prototype chain.

use upshift_vm::{Kind, Shape, Value};

use super::Lowering;
use crate::ir::{Access, Class, NodeId, Reason, Width};
use crate::machine::{Address, Condition, MachineType, Target, Temp, Test};

impl Lowering<'_> {
    pub(super) fn inherits_from(&mut self, id: NodeId) -> Temp {
        let [object, wanted] = [0, 1].map(|nth| self.tagged(self.graph[id].inputs[nth]));
        let step = self.m.loop_label([MachineType::Word]);
        let [found, end] = [self.m.label(), self.m.label()];
        let done = self.m.join_label([MachineType::Int32]);
        let shapes = self.shape_table();
        self.m.jump_with(step, &[object]);

        let current = self.m.bind_join(step);
        let shape = self.shape_in(shapes, current);
        let prototype = self.m.load_word(shape, Shape::PROTOTYPE_OFFSET);
        self.m.jump_if(Condition::new(Test::Equal, prototype, wanted), found);
        let is_last = self.m.test(Test::Equal, prototype, 0);
        self.m.jump_if(is_last, end);
        self.m.jump_with(step, &[prototype]);

        // A proxy's shape has no prototype.
        self.m.bind(end);
        let exit = self.exit(id, Reason::Proxy, None);
        for proxy in [Kind::Proxy, Kind::CallableProxy] {
            let is_proxy = self.test_kind(Test::Equal, current, proxy);
            self.m.jump_if(is_proxy, Target::Exit(exit));
        }
        let no = self.m.int32(0);
        self.m.jump_with(done, &[no]);
        self.m.bind(found);
        let yes = self.m.int32(1);
        self.m.jump_with(done, &[yes]);
        self.m.bind_join(done)
    }

    fn shape_table(&mut self) -> Temp {
        let table = self.absolute(self.env.shape_table);
        self.m.load(Width::Word, table)
    }

    fn shape_in(&mut self, table: Temp, object: Temp) -> Temp {
        let id = self.m.load(Width::I32, Address::new(object, 0));
        self.m.load(Width::Word, Address::new(table, 0).indexed(id, Width::Word))
    }

    pub(super) fn load_from_shape(&mut self, access: Access, object: NodeId) -> Temp {
        let object = self.tagged(object);
        let table = self.shape_table();
        let shape = self.shape_in(table, object);
        self.m.load(access.width, Address::new(shape, access.offset as usize))
    }

    pub(super) fn prototype_of(&mut self, object: NodeId) -> Temp {
        let prototype = self.load_from_shape(Access::new(Shape::PROTOTYPE_OFFSET, Width::Word, Class::SHAPE), object);
        let has_none = self.m.test(Test::Equal, prototype, 0);
        let null = self.m.word(Value::NULL.bits());
        self.m.select(has_none, null, prototype)
    }
}
