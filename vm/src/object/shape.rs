//! Shapes: what objects that were built alike have in common.
//!
//! A *fast* shape lists its objects' named properties in the order in which they were added, and is a node of a
//! transition tree whose root fixes the prototype, the kind and the number of in-object slots. Property `i` lies
//! in the object while `i` is below that number, and out of line after. A *dictionary* shape belongs to one object,
//! whose properties are in a hash table; it is replaced only when the object's prototype is.
//!
//! An object's header holds its shape's 32-bit id, so that a shape check compares memory with an immediate.

use super::{Attributes, Exotic, Integrity, Object};
use crate::events::Work;
use crate::heap::{Field, Gc, Header, HeapCell, Kind, Space, Trace, Tracer, ValueArray, blank_header, heap_cell};
use crate::{FieldType, LazyWatch, Name, PropertyCell, PropertyKey, Realm, Value, Vm, Watch};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::rc::Rc;
use upshift_gc::Survivors;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

impl ShapeId {
    /// No cell that a program can see has this id.
    pub const NONE: ShapeId = ShapeId(0);
    // Primitives have ids with no shape behind them, so that inline caches treat them like objects.
    pub const STRING: ShapeId = ShapeId(1);
    pub const SYMBOL: ShapeId = ShapeId(2);
    pub const BIGINT: ShapeId = ShapeId(3);
    pub const NUMBER: ShapeId = ShapeId(4);
    pub const BOOLEAN: ShapeId = ShapeId(5);
    pub const NULLISH: ShapeId = ShapeId(6);
    const RESERVED: usize = 7;

    #[inline(always)]
    pub fn of(value: Value) -> ShapeId {
        match value.as_cell() {
            // SAFETY: a value keeps its cell alive.
            Some(cell) => ShapeId(unsafe { cell.as_ref() }.word.get()),
            None if value.is_number() => ShapeId::NUMBER,
            None if value.as_boolean().is_some() => ShapeId::BOOLEAN,
            None => ShapeId::NULLISH,
        }
    }

    pub fn is_object(self) -> bool {
        self.0 as usize >= ShapeId::RESERVED
    }
}

/// Where a fast object keeps a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    InObject(u16),
    /// An index into the object's property array, whose first word is the identity hash.
    OutOfLine(u16),
}

impl Slot {
    /// That of the field at `index`, in an object with so many slots `in_object`.
    #[inline(always)]
    pub fn of(index: usize, in_object: usize) -> Slot {
        match index.checked_sub(in_object) {
            None => Slot::InObject(index as u16),
            Some(outside) => Slot::OutOfLine(outside as u16 + 1),
        }
    }

    /// In bytes, from the start of the object or of its property array.
    #[inline(always)]
    pub fn offset(self) -> usize {
        match self {
            Slot::InObject(index) => size_of::<Object>() + 8 * usize::from(index),
            Slot::OutOfLine(index) => ValueArray::DATA_OFFSET + 8 * usize::from(index),
        }
    }
}

/// One property of a fast shape. Its cells are old, and kept alive by the shape that added it.
#[derive(Clone, Copy)]
pub struct FieldInfo {
    pub key: PropertyKey,
    pub attributes: Attributes,
    pub slot: Slot,
    pub cell: Gc<PropertyCell>,
}

/// The fields of a chain of shapes, each of which sees its own prefix. Fields past a live shape's may be dead.
#[derive(Default)]
struct Fields {
    list: Vec<FieldInfo>,
    /// Covers a prefix of the list, and catches up when a long list is searched.
    index: FxHashMap<PropertyKey, u16>,
    indexed: usize,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct ShapeFlags: u16 {
        const DICTIONARY = 1;
        const NOT_EXTENSIBLE = 2;
        /// A function whose `length`, `name` and `prototype` have not been made yet. It may have other fields.
        const BARE_FUNCTION = 4;
        /// The dictionary is some object's prototype.
        const PROTOTYPE = 8;
        /// The dictionary's own prototype has been replaced.
        const REPARENTED = 16;
        /// Some object has gone from this shape to another.
        const UNSTABLE = 32;
        /// Some field is private, or has other attributes than an assignment gives.
        const IRREGULAR = 64;
        /// Some object of this shape has lost a field other than its last.
        const LOST_A_FIELD = 128;
        /// It is known that no field is configurable, private ones aside.
        const SEALED = 256;
        /// Likewise that none is writable.
        const FROZEN = 512;
/// It has an `exotic`.
const EXOTIC = 1024;
    }
}

/// What all the shapes of a tree share.
#[derive(Clone, Copy)]
pub struct Layout {
    pub kind: Kind,
    pub exotic: Option<&'static dyn Exotic>,
    pub in_object: u16,
}

impl Layout {
    /// For an object that is made to be filled.
    pub const EMPTY_OBJECT: Layout = Layout::ordinary(4);

    pub const fn of(kind: Kind) -> Layout {
        Layout { kind, exotic: None, in_object: 0 }
    }

    pub const fn ordinary(in_object: u16) -> Layout {
        Layout { kind: Kind::Object, exotic: None, in_object }
    }
}

#[repr(C)]
pub struct Shape {
    header: Header,
    pub id: ShapeId,
    /// The id of the tree's root, unless a field could override a protocol: `constructor`, or a symbol.
    plain_root: ShapeId,
    prototype: Field<Option<Gc<Object>>>,
    pub exotic: Option<&'static dyn Exotic>,
    parent: Option<Gc<Shape>>,
    /// `None` in a root, whose next two fields speak for its whole tree.
    root: Option<Gc<Shape>>,
    in_object: Cell<u16>,
    most_fields: Cell<u16>,
    count: u16,
    flags: Cell<ShapeFlags>,
    pub kind: Kind,
    fields: Option<Rc<RefCell<Fields>>>,
    last_field: Option<FieldInfo>,
    /// Weak, and only a short cut past the engine's tables: the child with one more field that was last asked for,
    /// and in a prototype's shape, the root that was.
    recent_child: Cell<Option<Gc<Shape>>>,
    recent_root: Cell<Option<Gc<Shape>>>,
    stability: LazyWatch,
    /// In a prototype's shape.
    keys_watch: LazyWatch,
    /// The realm of a builtin object, whose properties are made on first use. Setting it needs the write barrier.
    pub(crate) realm: Cell<Option<Gc<Realm>>>,
    /// What `for…in` and `Object.keys` find among the named properties of a fast shape.
    pub(crate) enumerable_keys: Field<Option<Gc<ValueArray>>>,
}
heap_cell!(Shape);

impl Trace for Shape {
    fn trace(&self, tracer: &mut Tracer) {
        self.prototype.trace(tracer);
        self.enumerable_keys.trace(tracer);
        let field = self.last_field();
        let key = field.and_then(|field| field.key.word().as_cell());
        let cells = [self.parent.map(Gc::cell), self.realm.get().map(Gc::cell), key, field.map(|f| f.cell.cell())];
        cells.into_iter().flatten().for_each(|cell| tracer.visit_old(cell));
    }
}

impl Shape {
    /// Past this many properties an object becomes a dictionary.
    pub const MAX_FIELDS: usize = 1000;
    /// The word there is zero if there is no prototype.
    pub const PROTOTYPE_OFFSET: usize = std::mem::offset_of!(Shape, prototype);

    pub const FLAGS_OFFSET: usize = std::mem::offset_of!(Shape, flags);
    pub const PLAIN_ROOT_OFFSET: usize = std::mem::offset_of!(Shape, plain_root);

    /// The root of a new tree, or with `DICTIONARY` the shape of one object.
    pub fn new_root(vm: &Vm, prototype: Option<Gc<Object>>, layout: Layout, flags: ShapeFlags) -> Gc<Shape> {
        if let Some(prototype) = prototype {
            prototype.make_prototype(vm);
        }
        vm.shapes.register(vm, Shape::blank(prototype, layout, flags))
    }

    /// The shared root for objects with this prototype and layout.
    #[inline]
    pub fn root(vm: &Vm, prototype: Option<Gc<Object>>, layout: Layout) -> Gc<Shape> {
        let Some(object) = prototype else { return Shape::find_root(vm, None, layout) };
        let fits = |root: &Gc<Shape>| {
            (root.kind, root.in_object.get()) == (layout.kind, layout.in_object)
                && root.exotic.map(std::any::Any::type_id) == layout.exotic.map(std::any::Any::type_id)
        };
        object.shape(vm).recent_root.get().filter(fits).unwrap_or_else(|| {
            object.make_prototype(vm);
            let root = Shape::find_root(vm, prototype, layout);
            object.shape(vm).recent_root.set(Some(root));
            root
        })
    }

    /// The root that was last asked for, if it is of a `kind` that has only one layout.
    #[inline(always)]
    pub(crate) fn recent_root(vm: &Vm, prototype: Gc<Object>, kind: Kind) -> Option<Gc<Shape>> {
        prototype.shape(vm).recent_root.get().filter(|root| root.kind == kind)
    }

    fn find_root(vm: &Vm, prototype: Option<Gc<Object>>, layout: Layout) -> Gc<Shape> {
        let exotic = layout.exotic.map(std::any::Any::type_id);
        let key = (prototype.map_or(ShapeId::NONE, |object| object.shape_id()), layout.kind, layout.in_object, exotic);
        // A prototype's old id may have been given to another object since.
        let known = vm.shapes.roots.borrow().get(&key).copied().filter(|root| root.prototype() == prototype);
        known.unwrap_or_else(|| {
            let root = Shape::new_root(vm, prototype, layout, ShapeFlags::empty());
            vm.shapes.roots.borrow_mut().insert(key, root);
            root
        })
    }

    fn blank(prototype: Option<Gc<Object>>, layout: Layout, flags: ShapeFlags) -> Shape {
        Shape {
            header: blank_header(),
            id: ShapeId::NONE,
            plain_root: ShapeId::NONE,
            count: 0,
            kind: layout.kind,
            flags: Cell::new(if layout.exotic.is_some() { flags | ShapeFlags::EXOTIC } else { flags }),
            prototype: Field::new(prototype),
            exotic: layout.exotic,
            parent: None,
            root: None,
            in_object: Cell::new(layout.in_object),
            most_fields: Cell::new(0),
            fields: None,
            last_field: None,
            recent_child: Cell::new(None),
            recent_root: Cell::new(None),
            stability: LazyWatch::default(),
            keys_watch: LazyWatch::default(),
            realm: Cell::new(None),
            enumerable_keys: Field::default(),
        }
    }

    #[inline(always)]
    pub fn prototype(&self) -> Option<Gc<Object>> {
        self.prototype.get()
    }

    #[inline(always)]
    pub fn has(&self, flag: ShapeFlags) -> bool {
        self.flags.get().intersects(flag)
    }

    pub(crate) fn add_flags(&self, flags: ShapeFlags) {
        self.flags.set(self.flags.get() | flags);
    }

    pub(crate) fn flags(&self) -> ShapeFlags {
        self.flags.get()
    }

    #[inline(always)]
    pub fn is_dictionary(&self) -> bool {
        self.has(ShapeFlags::DICTIONARY)
    }

    #[inline(always)]
    pub fn field_count(&self) -> usize {
        self.count.into()
    }

    /// Whether one more field would be too many. A bare function has three still to come.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.field_count() + if self.has(ShapeFlags::BARE_FUNCTION) { 3 } else { 0 } >= Shape::MAX_FIELDS
    }

    #[inline(always)]
    fn tree(&self) -> &Shape {
        self.root.map_or(self, Gc::borrow)
    }

    #[inline(always)]
    pub fn in_object(&self) -> usize {
        self.tree().in_object.get().into()
    }

    pub fn layout(&self) -> Layout {
        Layout { kind: self.kind, exotic: self.exotic, in_object: self.in_object() as u16 }
    }

    /// Gives later objects of this tree no more slots than any has used so far. No field moves.
    pub(crate) fn drop_slack(&self) {
        let tree = self.tree();
        tree.in_object.set(tree.in_object.get().min(tree.most_fields.get()));
    }

    pub(crate) fn parent(&self) -> Option<Gc<Shape>> {
        self.parent
    }

    #[inline]
    pub fn field(&self, index: usize) -> FieldInfo {
        self.fields.as_ref().expect("the index is below the count").borrow().list[index]
    }

    pub fn fields(&self) -> impl DoubleEndedIterator<Item = FieldInfo> + ExactSizeIterator {
        (0..self.field_count()).map(|index| self.field(index))
    }

    #[inline(always)]
    pub fn last_field(&self) -> Option<FieldInfo> {
        self.last_field
    }

    #[inline]
    pub fn find(&self, key: PropertyKey) -> Option<FieldInfo> {
        let Fields { list, index, indexed } = &mut *self.fields.as_ref()?.borrow_mut();
        let own = &list[..self.field_count()];
        if own.len() <= 12 {
            return own.iter().find(|field| field.key == key).copied();
        }
        for (position, field) in own.iter().enumerate().skip(*indexed) {
            index.insert(field.key, position as u16);
        }
        *indexed = own.len().max(*indexed);
        own.get(usize::from(*index.get(&key)?)).copied()
    }

    /// The shape with one more field, which is about to be given `value`.
    #[inline]
    pub fn with_field(&self, vm: &Vm, key: PropertyKey, attributes: Attributes, value: Value) -> Gc<Shape> {
        let child = self.recent_child(key, attributes).unwrap_or_else(|| {
            let known = self.transition(vm, Some(key), attributes);
            let child = known.unwrap_or_else(|| self.new_child(vm, key, attributes, value));
            self.recent_child.set(Some(child));
            child
        });
        child.last_field.inspect(|field| field.cell.admit(vm, key, value));
        child
    }

    /// An answer shows that this shape is fast, and lacks `key`.
    #[inline(always)]
    pub(crate) fn recent_child(&self, key: PropertyKey, attributes: Attributes) -> Option<Gc<Shape>> {
        let adds_it = |field: FieldInfo| field.key == key && field.attributes == attributes;
        self.recent_child.get().filter(|child| child.last_field.is_some_and(adds_it))
    }

    #[inline]
    pub(crate) fn transition(&self, vm: &Vm, key: Option<PropertyKey>, attributes: Attributes) -> Option<Gc<Shape>> {
        vm.shapes.transitions.borrow().get(&(self.id, key, attributes)).copied()
    }

    #[cold]
    fn new_child(&self, vm: &Vm, key: PropertyKey, attributes: Attributes, value: Value) -> Gc<Shape> {
        let cell = PropertyCell::new(vm, Value::UNDEFINED, FieldType::of(value));
        let slot = Slot::of(self.field_count(), self.in_object());
        let fields = match &self.fields {
            Some(fields) if fields.borrow().list.len() == self.field_count() => fields.clone(),
            _ => Rc::new(RefCell::new(Fields { list: self.fields().collect(), ..Fields::default() })),
        };
        let field = FieldInfo { key, attributes, slot, cell };
        fields.borrow_mut().list.push(field);
        let count = self.count + 1;
        self.tree().most_fields.set(self.tree().most_fields.get().max(count));
        let mut child = Shape { count, fields: Some(fields), last_field: Some(field), ..self.child() };
        if key == vm.name(Name::constructor) || key.as_symbol().is_some() && !key.is_private() {
            child.plain_root = ShapeId::NONE;
        }
        if attributes != Attributes::DEFAULT || key.is_private() {
            child.add_flags(ShapeFlags::IRREGULAR);
        }
        let child = self.link(vm, Some(key), attributes, child);
        cell.keep_alive();
        child
    }

    /// The shape that is not extensible, and whose fields are as `level` leaves them. They keep their cells.
    #[inline]
    pub(crate) fn restricted(&self, vm: &Vm, level: Option<Integrity>) -> Gc<Shape> {
        let lost = level.map_or(Attributes::empty(), Integrity::lost);
        self.transition(vm, None, lost).unwrap_or_else(|| {
            let restrict = |field: FieldInfo| match field.key.is_private() {
                true => field,
                false => FieldInfo { attributes: field.attributes - lost, ..field },
            };
            let list: Vec<_> = self.fields().map(restrict).collect();
            let last_field = list.last().copied();
            let fields = Some(Rc::new(RefCell::new(Fields { list, ..Fields::default() })));
            let child = Shape { count: self.count, fields, last_field, ..self.child() };
            child.add_flags(ShapeFlags::NOT_EXTENSIBLE);
            level.inspect(|level| child.add_flags(level.flags() | ShapeFlags::IRREGULAR));
            self.link(vm, None, lost, child)
        })
    }

    fn child(&self) -> Shape {
        let inherited = ShapeFlags::NOT_EXTENSIBLE | ShapeFlags::IRREGULAR | ShapeFlags::BARE_FUNCTION;
        Shape {
            parent: Some(self.gc()),
            root: Some(self.tree().gc()),
            plain_root: self.plain_root,
            ..Shape::blank(self.prototype(), self.layout(), self.flags.get() & inherited)
        }
    }

    fn link(&self, vm: &Vm, key: Option<PropertyKey>, attributes: Attributes, child: Shape) -> Gc<Shape> {
        let child = vm.shapes.register(vm, child);
        vm.shapes.transitions.borrow_mut().insert((self.id, key, attributes), child);
        self.leave(vm);
        child
    }

    /// Holds while every object of this shape keeps it, so that a check of the shape outlives calls.
    pub fn stability(&self) -> Option<Watch> {
        (!self.has(ShapeFlags::UNSTABLE)).then(|| self.stability.get())
    }

    /// Whether this is `root`, or has only added fields to it that no builtin looks for.
    #[inline(always)]
    pub fn plainly_extends(&self, root: &Shape) -> bool {
        self.plain_root == root.id
    }

    /// Holds while the one object of this shape keeps its prototype, its keys and their attributes.
    pub(crate) fn keys_watch(&self) -> Watch {
        self.keys_watch.get()
    }

    #[inline]
    pub(crate) fn keys_changed(&self, vm: &Vm) {
        self.keys_watch.fire(vm, &|| "the keys of a prototype changed".into());
    }

    /// Notes that objects may go from this shape to another.
    pub(crate) fn leave(&self, vm: &Vm) {
        self.add_flags(ShapeFlags::UNSTABLE);
        self.stability.fire(vm, &|| format!("an object of shape {} changed shape", self.describe()));
    }
}

type RootKey = (ShapeId, Kind, u16, Option<std::any::TypeId>);
/// With no key, it is the transition that prevents extensions, and takes these attributes from every field.
type TransitionKey = (ShapeId, Option<PropertyKey>, Attributes);

/// The engine's weak tables of shapes.
pub(crate) struct Shapes {
    by_id: UnsafeCell<Vec<Option<Gc<Shape>>>>,
    /// The start of `by_id`, for optimized code.
    table: Cell<*const Option<Gc<Shape>>>,
    free_ids: RefCell<Vec<ShapeId>>,
    roots: RefCell<FxHashMap<RootKey, Gc<Shape>>>,
    transitions: RefCell<FxHashMap<TransitionKey, Gc<Shape>>>,
}

impl Shapes {
    pub fn new() -> Shapes {
        let by_id = UnsafeCell::new(vec![None; ShapeId::RESERVED]);
        let (table, free_ids, roots, transitions) = Default::default();
        Shapes { by_id, table, free_ids, roots, transitions }
    }

    fn register(&self, vm: &Vm, shape: Shape) -> Gc<Shape> {
        vm.charge(Work::NewShape, 1);
        let id = self.free_ids.borrow_mut().pop().unwrap_or_else(|| {
            // SAFETY: no reference into the table outlives a statement.
            let by_id = unsafe { &mut *self.by_id.get() };
            by_id.push(None);
            self.table.set(by_id.as_ptr());
            ShapeId(by_id.len() as u32 - 1)
        });
        let plain_root = if shape.root.is_none() { id } else { shape.plain_root };
        let shape = vm.allocate(Space::Old, Kind::Shape, 0, 0, Shape { id, plain_root, ..shape });
        // SAFETY: as above.
        unsafe { (&mut *self.by_id.get())[id.0 as usize] = Some(shape) };
        shape
    }

    pub fn sweep(&self, survivors: &Survivors) {
        let survives = |shape: Gc<Shape>| survivors.find(shape.cell()).is_some();
        self.roots.borrow_mut().retain(|_, shape| survives(*shape));
        self.transitions.borrow_mut().retain(|_, shape| survives(*shape));
        // SAFETY: no reference into the table outlives a statement, and nothing here reads it.
        for (id, entry) in unsafe { &mut *self.by_id.get() }.iter_mut().enumerate() {
            if entry.take_if(|shape| !survives(*shape)).is_some() {
                self.free_ids.borrow_mut().push(ShapeId(id as u32));
            }
            for recent in entry.iter().flat_map(|shape| [&shape.recent_child, &shape.recent_root]) {
                recent.take();
            }
        }
    }
}

impl Vm {
    /// `id` is that of a live object, or of a shape that is kept alive.
    #[inline(always)]
    pub fn shape(&self, id: ShapeId) -> Gc<Shape> {
        // SAFETY: the reference ends here.
        unsafe { (&*self.shapes.by_id.get())[id.0 as usize] }.expect("the shape is alive")
    }

    /// The address of a word that holds the address of the array of shapes by id.
    pub fn shape_table_address(&self) -> usize {
        self.shapes.table.as_ptr() as usize
    }
}
