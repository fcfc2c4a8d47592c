//! Cases: working out the fast path for an access, and running it.

use crate::{
    Accessor, Attributes, ForInKeys, Function, Gc, JsResult, Kind, Known, Name, Object, Property, PropertyCell,
    PropertyKey, Shape, ShapeFlags, ShapeId, Slot, Tracer, Value, ValueArray, Vm, Watch,
};

/// What a site does with a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Get,
    /// `super.name`, whose receiver is not the object at which the search starts.
    GetSuper,
    Set {
        strict: bool,
    },
    /// CreateDataPropertyOrThrow, for literals and class fields.
    Define,
    Has,
    GetPrivate,
    SetPrivate,
    DefinePrivate,
    HasPrivate,
    /// `{ ...target }`. Like the next, it ignores its key.
    Spread,
    /// The [`ForInKeys`] of an object.
    Enumerate,
}

impl Access {
    fn is_private(self) -> bool {
        matches!(self, Access::GetPrivate | Access::SetPrivate | Access::DefinePrivate | Access::HasPrivate)
    }

    pub fn is_of_whole_object(self) -> bool {
        matches!(self, Access::Spread | Access::Enumerate)
    }

    fn inherits(self) -> bool {
        !self.is_private() && self != Access::Define
    }

    /// The access by the specification's steps. `value` is what is stored, or the receiver of a getter.
    pub fn perform(self, vm: &Vm, target: Value, key: PropertyKey, value: Value) -> JsResult {
        let not_object = || vm.type_error(format_args!("Cannot use 'in' operator to search for '{key}' in {target:?}"));
        let private =
            || target.as_object().and_then(|object| Some((object, object.ordinary_get_own_property(vm, key)?)));
        let undeclared = |verb| vm.type_error(format_args!("Cannot {verb} an object whose class did not declare it"));
        match self {
            Access::Get | Access::GetSuper => {
                return target.as_object().map_or_else(|| target.get(vm, key), |object| object.get_for(vm, key, value));
            }
            Access::Has => return Ok(target.as_object().ok_or_else(not_object)?.has_property(vm, key)?.into()),
            Access::HasPrivate => return target.as_object().ok_or_else(not_object).map(|_| private().is_some().into()),
            Access::GetPrivate => {
                return private()
                    .ok_or_else(|| undeclared(format!("read private member {key} from")))?
                    .1
                    .read(vm, target);
            }
            Access::Spread => return Object::spread(vm, target).map(Value::from),
            Access::Enumerate => return ForInKeys::of(vm, target.to_object(vm)?).map(Value::from),
            Access::Set { strict } => target.set(vm, key, value, strict)?,
            Access::Define => target.to_object(vm)?.create_data_property_or_throw(vm, key, value)?,
            Access::SetPrivate => {
                private()
                    .ok_or_else(|| undeclared(format!("write private member {key} to")))?
                    .0
                    .overwrite_named(vm, key, value);
            }
            Access::DefinePrivate if private().is_some() => {
                return Err(vm.type_error(format_args!("Cannot initialize {key} twice on the same object")));
            }
            Access::DefinePrivate => target.to_object(vm)?.put(vm, key, value, Attributes::WRITABLE),
        }
        Ok(value)
    }
}

/// A `cell` beside a slot says what the field has held; any other holds the value of a dictionary's property.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    LoadField {
        slot: Slot,
        cell: Gc<PropertyCell>,
    },
    LoadCell(Gc<PropertyCell>),
    /// `undefined` for a missing property, or the answer of `in`.
    Immediate(Value),
    ArrayLength,
    StringLength,
    TypedArrayLength,
    /// The `length` or `name` of a bare function, which stays bare.
    FunctionLength,
    FunctionName,
    /// An export, through a module's namespace.
    LoadBinding {
        cell: Gc<ValueArray>,
        index: u32,
    },
    /// Makes an object with the same shape and fields. Like the next, it is only for an object with no elements.
    Clone,
    /// The keys for a `for…in`.
    Keys(Gc<ValueArray>),
    /// Calls the getter of the accessor in the cell.
    CallGetter(Gc<PropertyCell>),
    /// Calls the getter of the accessor in a field. Each object of the shape has its own, which may lack one.
    CallFieldGetter {
        slot: Slot,
        cell: Gc<PropertyCell>,
    },
    StoreField {
        slot: Slot,
        cell: Gc<PropertyCell>,
    },
    AddField {
        slot: Slot,
        cell: Gc<PropertyCell>,
        next: Gc<Shape>,
    },
    StoreCell(Gc<PropertyCell>),
    CallSetter(Gc<PropertyCell>),
    /// Like `CallFieldGetter`.
    CallFieldSetter {
        slot: Slot,
        cell: Gc<PropertyCell>,
    },
    SetArrayLength,
    /// Goes straight to the `[[Get]]` of a proxy.
    ProxyGet,
    /// There is no fast path for this shape.
    Generic,
}

impl Action {
    /// Runs a load that calls nothing.
    #[inline(always)]
    pub(super) fn try_load(&self, target: Value) -> Option<Value> {
        // SAFETY: the case's shape check has shown what `target` is.
        unsafe {
            Some(match *self {
                Action::LoadField { slot, .. } => target.as_object().unwrap_unchecked().read(slot),
                Action::LoadCell(cell) => cell.value(),
                Action::Immediate(value) => value,
                Action::ArrayLength => target.as_array().unwrap_unchecked().length().into(),
                Action::StringLength => Value::int(target.as_string().unwrap_unchecked().len() as i32),
                Action::TypedArrayLength => target.as_typed_array().unwrap_unchecked().length.get().into(),
                Action::FunctionLength => target.as_function().unwrap_unchecked().initial_length().into(),
                Action::LoadBinding { cell, index } => cell.get(index as usize),
                Action::Keys(keys) if target.as_object().unwrap_unchecked().has_no_elements() => keys.into(),
                _ => return None,
            })
        }
    }

    /// Runs a store that calls nothing, if the property admits `value`. It may allocate.
    #[inline(always)]
    pub(super) fn try_store(&self, vm: &Vm, target: Value, value: Value) -> bool {
        // SAFETY: only objects have cases that store.
        let object = || unsafe { target.as_object().unwrap_unchecked() };
        match *self {
            Action::StoreField { slot, cell } if cell.field_type().admits(value) => object().write(slot, value),
            Action::AddField { slot, cell, next } if cell.field_type().admits(value) => {
                object().append_field(vm, next, slot, value)
            }
            Action::StoreCell(cell) if !cell.is_constant() && cell.field_type().admits(value) => cell.store(value),
            _ => return false,
        }
        true
    }

    /// The function that an accessor's action calls.
    #[inline]
    pub fn accessor_function(&self) -> Option<Value> {
        match self {
            Action::CallGetter(cell) => Some(cell.value().cast::<Accessor>()?.getter()),
            Action::CallSetter(cell) => Some(cell.value().cast::<Accessor>()?.setter()),
            _ => None,
        }
    }

    /// Runs any action, with `access`, `key` and `value` as for [`Access::perform`].
    #[inline]
    pub(super) fn run(self, vm: &Vm, access: Access, target: Value, key: PropertyKey, value: Value) -> JsResult {
        match self {
            Action::CallGetter(_) => vm.call(self.accessor_function().unwrap_or_default(), value, &[]),
            Action::CallFieldGetter { slot, .. } => {
                let accessor = target.as_object().expect("only objects have fields").read(slot);
                Property::new(accessor, Attributes::ACCESSOR).read(vm, value)
            }
            Action::CallSetter(_) => {
                vm.call(self.accessor_function().unwrap_or_default(), target, &[value]).map(|_| value)
            }
            Action::CallFieldSetter { slot, .. }
                if let Some(accessor) = target.as_object().and_then(|object| object.read(slot).cast::<Accessor>())
                    && let Some(setter) = accessor.setter().as_function() =>
            {
                setter.call(vm, target, &[value]).map(|_| value)
            }
            Action::SetArrayLength if target.as_array().is_some_and(|array| array.try_truncate(vm, value)) => Ok(value),
            Action::ProxyGet
                if let Some(proxy) = target.as_object()
                    && let Some(methods) = proxy.shape(vm).exotic =>
            {
                vm.check_stack()?;
                methods.get(vm, proxy, key, value)
            }
            Action::FunctionName => Ok(target.expect_function(vm)?.initial_name(vm).into()),
            Action::Clone if let Some(object) = target.as_object().filter(|object| object.has_no_elements()) => {
                Ok(object.clone_fields(vm).into())
            }
            Action::StoreField { cell, .. } | Action::AddField { cell, .. } | Action::StoreCell(cell) => {
                if matches!(self, Action::StoreCell(_)) {
                    cell.overwritten(vm, key);
                }
                self.try_store(vm, target, cell.narrow_and_admit(vm, key, value));
                Ok(value)
            }
            _ => self.try_load(target).map_or_else(|| access.perform(vm, target, key, value), Ok),
        }
    }
}

#[derive(Clone)]
pub struct Case {
    pub shape: ShapeId,
    pub action: Action,
    /// Stands for what the case assumes about dictionaries, prototypes above all.
    pub watch: Option<Watch>,
    /// Keeps the id from being reused.
    keep: Option<Gc<Shape>>,
}

/// What a search along the prototype chain found.
enum Found {
    Field(crate::FieldInfo),
    Cell { cell: Gc<PropertyCell>, attributes: Attributes, own: bool },
    Nothing,
    Uncacheable,
}

impl Found {
    fn may_be_accessor(&self) -> bool {
        match self {
            Found::Field(field) => field.attributes.contains(Attributes::ACCESSOR),
            found => matches!(found, Found::Cell { .. }),
        }
    }
}

impl Case {
    #[inline(always)]
    pub fn is_valid(&self) -> bool {
        self.watch.as_ref().is_none_or(Watch::is_valid)
    }

    pub(super) fn trace(&self, tracer: &mut Tracer) {
        self.keep.into_iter().for_each(|shape| tracer.visit_old(shape.cell()));
        match self.action {
            Action::LoadCell(cell) | Action::CallGetter(cell) | Action::StoreCell(cell) | Action::CallSetter(cell) => {
                tracer.visit_old(cell.cell());
            }
            Action::LoadBinding { cell, .. } | Action::Keys(cell) => tracer.visit_old(cell.cell()),
            Action::AddField { next, .. } => tracer.visit_old(next.cell()),
            _ => {}
        }
    }

    /// The case for accessing the name or symbol `key` of values like `target`, with `value` about to be stored.
    /// `None` if the access will not look like this again.
    pub fn plan(vm: &Vm, access: Access, target: Value, key: PropertyKey, value: Value) -> Option<Case> {
        if let Some(case) = target.as_object().and_then(|object| Case::plan_special(vm, access, object, key)) {
            return Some(case);
        }
        if access.is_of_whole_object() {
            return None;
        }
        let keep = target.as_object().map(|object| object.shape_for(vm, key));
        let mut case = Case { shape: ShapeId::of(target), action: Action::Generic, watch: None, keep };
        if key == vm.name(Name::length) && (target.is_string() || target.as_array().is_some()) {
            case.action = match access {
                Access::Get if target.is_string() => Action::StringLength,
                Access::Get => Action::ArrayLength,
                Access::Set { .. } if !target.is_string() => Action::SetArrayLength,
                _ => Action::Generic,
            };
            return Some(case);
        }
        let start = target.as_object().or_else(|| target.primitive_prototype(vm).filter(|_| access == Access::Get))?;
        let found = case.search(vm, start, key, target.is_object(), access.inherits());
        case.action = choose_action(vm, found, access, start.shape(vm), key, Some(value))?;
        Some(case)
    }

    /// The cases that no search for a property finds.
    fn plan_special(vm: &Vm, access: Access, object: Gc<Object>, key: PropertyKey) -> Option<Case> {
        let shape = object.shape(vm);
        let mut watch = None;
        let action = match access {
            Access::Spread => (shape.is_clonable(vm) && object.has_no_elements()).then_some(Action::Clone)?,
            Access::Enumerate => Action::Keys(ForInKeys::of_shape(vm, object, watch.insert(Watch::new()))?),
            Access::Get if shape.has(ShapeFlags::BARE_FUNCTION) && Function::is_made_lazily(vm, key) => match key {
                _ if key == vm.name(Name::length) => Action::FunctionLength,
                _ if key == vm.name(Name::name) => Action::FunctionName,
                _ => return None,
            },
            Access::Get if shape.kind.is_proxy() && !key.is_private() => Action::ProxyGet,
            Access::Get => {
                let (cell, index) = object.interceptor(vm, key)?.binding(vm, object, key)?;
                Action::LoadBinding { cell, index }
            }
            _ => return None,
        };
        Some(Case { shape: shape.id, action, watch, keep: Some(shape) })
    }

    /// Like `plan`, for the optimizer, which may know an ordinary object's shape before there is an object.
    pub fn plan_for_shape(vm: &Vm, access: Access, shape: Gc<Shape>, key: PropertyKey) -> Option<Case> {
        if shape.kind != Kind::Object || shape.is_dictionary() || shape.exotic.is_some() {
            return None;
        }
        let mut case = Case { shape: shape.id, action: Action::Generic, watch: None, keep: Some(shape) };
        if access.is_of_whole_object() {
            return (access == Access::Spread && shape.is_clonable(vm))
                .then_some(Case { action: Action::Clone, ..case });
        }
        let found = match (shape.find(key), shape.prototype().filter(|_| access.inherits())) {
            (Some(field), _) => Found::Field(field),
            (None, Some(prototype)) => case.search(vm, prototype, key, false, true),
            (None, None) => Found::Nothing,
        };
        case.action = choose_action(vm, found, access, shape, key, None)?;
        Some(case)
    }

    fn search(&mut self, vm: &Vm, start: Gc<Object>, key: PropertyKey, mut own: bool, inherit: bool) -> Found {
        let mut next = Some(start);
        while let Some(holder) = next {
            let array_length = holder.kind() == Kind::Array && key == vm.name(Name::length);
            if holder.interceptor(vm, key).is_some() || array_length {
                return Found::Uncacheable;
            }
            if own && !holder.shape(vm).is_dictionary() {
                if let Some(field) = holder.shape(vm).find(key) {
                    return Found::Field(field);
                }
            } else {
                let (cell, attributes) = holder.watch_property(vm, key);
                self.watch.get_or_insert_default().depend_on(&cell.existence.get());
                if let Some(attributes) = attributes {
                    return Found::Cell { cell, attributes, own };
                }
            }
            (next, own) = (holder.shape(vm).prototype().filter(|_| inherit), false);
        }
        Found::Nothing
    }
}

/// With no `value` to type a new field by, a property is added only along a transition that exists.
fn choose_action(
    vm: &Vm,
    found: Found,
    access: Access,
    shape: Gc<Shape>,
    key: PropertyKey,
    value: Option<Value>,
) -> Option<Action> {
    Some(match access {
        Access::Get | Access::GetSuper if found.may_be_accessor() && vm.is_reflective(key) => Action::Generic,
        Access::Get | Access::GetSuper | Access::GetPrivate => load_action(found, access, shape),
        Access::Has | Access::HasPrivate if matches!(found, Found::Uncacheable) => Action::Generic,
        Access::Has | Access::HasPrivate => Action::Immediate((!matches!(found, Found::Nothing)).into()),
        _ => store_action(vm, found, access, shape, key, value)?,
    })
}

fn load_action(found: Found, access: Access, shape: Gc<Shape>) -> Action {
    match found {
        Found::Field(field) if !field.attributes.contains(Attributes::ACCESSOR) => {
            Action::LoadField { slot: field.slot, cell: field.cell }
        }
        Found::Field(field) if access == Access::Get => Action::CallFieldGetter { slot: field.slot, cell: field.cell },
        Found::Cell { cell, attributes, .. } if !attributes.contains(Attributes::ACCESSOR) => Action::LoadCell(cell),
        Found::Cell { cell, .. } => match Action::CallGetter(cell).accessor_function().and_then(Value::as_function) {
            // An action sees only the target, so it can stand in for a getter only if that is the receiver too.
            Some(getter)
                if access == Access::Get
                    && getter.data().known() == Some(Known::TypedArrayLength)
                    && shape.kind.is_typed_array() =>
            {
                Action::TypedArrayLength
            }
            Some(_) => Action::CallGetter(cell),
            None => Action::Generic,
        },
        Found::Nothing if !access.is_private() => Action::Immediate(Value::UNDEFINED),
        _ => Action::Generic,
    }
}

fn store_action(
    vm: &Vm,
    found: Found,
    access: Access,
    shape: Gc<Shape>,
    key: PropertyKey,
    value: Option<Value>,
) -> Option<Action> {
    let may_overwrite = |attributes: Attributes| match access {
        Access::Define => attributes == Attributes::DEFAULT,
        _ => access != Access::DefinePrivate && attributes.contains(Attributes::WRITABLE),
    };
    let may_add = match found {
        Found::Field(field) if may_overwrite(field.attributes) => {
            field.cell.overwritten(vm, key);
            return Some(Action::StoreField { slot: field.slot, cell: field.cell });
        }
        Found::Field(field)
            if field.attributes.contains(Attributes::ACCESSOR) && matches!(access, Access::Set { .. }) =>
        {
            return Some(Action::CallFieldSetter { slot: field.slot, cell: field.cell });
        }
        Found::Cell { cell, attributes, own: true } if may_overwrite(attributes) => {
            return Some(Action::StoreCell(cell));
        }
        Found::Cell { cell, .. }
            if access != Access::Define
                && Action::CallSetter(cell).accessor_function().is_some_and(Value::is_callable) =>
        {
            return Some(Action::CallSetter(cell));
        }
        Found::Cell { attributes, own: false, .. } => attributes.contains(Attributes::WRITABLE),
        Found::Nothing => access != Access::SetPrivate,
        _ => false,
    };
    if !may_add || shape.has(ShapeFlags::NOT_EXTENSIBLE) {
        return Some(Action::Generic);
    }
    if shape.is_dictionary() || shape.is_full() {
        return None;
    }
    let attributes = if access.is_private() { Attributes::WRITABLE } else { Attributes::DEFAULT };
    let next = match value {
        Some(value) => shape.with_field(vm, key, attributes, value.as_number().map_or(value, Value::number)),
        None => shape.transition(vm, Some(key), attributes)?,
    };
    next.last_field().map(|field| Action::AddField { slot: field.slot, cell: field.cell, next })
}
