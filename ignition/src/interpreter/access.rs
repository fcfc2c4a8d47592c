//! Variables, properties and elements.

use upshift_vm::ic::{Assignments, GlobalSite, PropertySite};
use upshift_vm::{ElementsKind, Field, Gc, JsArray, Value, ValueArray};

use super::dispatch::{Machine, Step};
use crate::bytecode::{CallSiteId, ConstantId, GlobalSiteId, PropertySiteId, Reg};
use crate::{for_in_next, uninitialized};

/// A context is an array of its parent, and then its slots.
const PARENT: usize = 0;
const FIRST_SLOT: usize = 1;

#[inline(always)]
fn field<'a>(array: Gc<ValueArray>, index: usize) -> &'a Field {
    // SAFETY: operands are in range.
    unsafe { array.fields().get_unchecked(index) }
}

#[inline(always)]
fn as_context(value: Value) -> Gc<ValueArray> {
    // SAFETY: the generator knows which registers hold contexts, and how long their chains are.
    unsafe { value.cast().unwrap_unchecked() }
}

impl<'a, const FAST: bool> Machine<'a, FAST> {
    #[inline(always)]
    pub fn constant(&self, id: ConstantId) -> Value {
        field(self.body.constants, id.index()).get()
    }

    #[inline(always)]
    fn global_site(&self, id: GlobalSiteId) -> &'a GlobalSite {
        // SAFETY: operands are in range.
        unsafe { self.body.global_sites.get_unchecked(id.index()) }
    }

    #[inline(always)]
    fn property_site(&self, id: PropertySiteId) -> &'a PropertySite {
        // SAFETY: operands are in range.
        unsafe { self.body.property_sites.get_unchecked(id.index()) }
    }

    #[inline(always)]
    pub fn load_global(&mut self, site: GlobalSiteId) -> Step {
        let site = self.global_site(site);
        self.accumulator = match site.try_load() {
            Some(value) => value,
            None => {
                self.slow_path()?;
                let _detour = self.vm.observe_miss("LoadGlobal", None, []);
                site.load(self.vm)?
            }
        };
        Ok(())
    }

    #[inline(always)]
    pub fn store_global(&self, site: GlobalSiteId) -> Step {
        let site = self.global_site(site);
        if !site.try_store(self.accumulator) {
            self.slow_path()?;
            let _detour = self.vm.observe_miss("StoreGlobal", None, [self.accumulator]);
            site.store(self.vm, self.accumulator)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn context(&self, register: Reg, mut depth: u32) -> Gc<ValueArray> {
        let mut context = as_context(self.get(register));
        while depth != 0 {
            // Volatile, so that the loop is not unrolled: chains are short.
            // SAFETY: the field holds a value.
            context = as_context(unsafe { field(context, PARENT).raw().as_ptr().cast::<Value>().read_volatile() });
            depth -= 1;
        }
        context
    }

    #[inline(always)]
    pub fn load_slot(&mut self, context: Reg, depth: u32, slot: u32) {
        self.accumulator = field(self.context(context, depth), FIRST_SLOT + slot as usize).get();
    }

    #[inline(always)]
    pub fn store_slot(&self, context: Reg, depth: u32, slot: u32) -> Step {
        let context = self.context(context, depth);
        let field = field(context, FIRST_SLOT + slot as usize);
        if !field.try_set(&*context, self.accumulator) {
            self.slow_path()?;
            field.set(&*context, self.accumulator);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn assign_slot(&self, context: Reg, depth: u32, slot: u32, feedback: *mut u8) -> Step {
        // SAFETY: the byte is an operand of the running bytecode.
        if unsafe { feedback.read() } == 0 {
            self.slow_path()?;
            if self.vm.captured.announce_store(self.vm, self.context(context, depth), FIRST_SLOT + slot as usize) {
                let describe = |bits| if bits == 0 { "initializes" } else { "reassigns" }.into();
                self.note_bits(feedback, Assignments::REASSIGNS.bits(), describe)?;
            }
        }
        self.store_slot(context, depth, slot)
    }

    #[inline(always)]
    pub fn create_context(&mut self, parent: Reg, slots: u32) -> Step {
        self.slow_path()?;
        let context = ValueArray::new(self.vm, FIRST_SLOT + slots as usize, Value::UNDEFINED);
        field(context, PARENT).init(self.get(parent));
        self.accumulator = context.into();
        Ok(())
    }

    #[inline(always)]
    pub fn clone_context(&mut self, context: Reg) -> Step {
        self.slow_path()?;
        self.accumulator = ValueArray::from_slice(self.vm, as_context(self.get(context)).values()).into();
        Ok(())
    }

    #[inline(always)]
    pub fn throw_if_hole(&self, name: ConstantId) -> Step {
        if self.accumulator.is_hole() {
            self.slow_path()?;
            return Err(uninitialized(self.vm, self.constant(name)).into());
        }
        Ok(())
    }

    #[inline(always)]
    pub fn get_named(&mut self, target: Value, receiver: Value, site: PropertySiteId) -> Step {
        let site = self.property_site(site);
        self.accumulator = match site.try_load(self.vm, target) {
            Some(value) => value,
            None => {
                self.slow_path()?;
                let _detour = self.vm.observe_miss("GetNamed", Some(site), [target, receiver]);
                site.access_named(self.vm, target, receiver)?
            }
        };
        Ok(())
    }

    #[inline(always)]
    pub fn set_named(&self, target: Value, site: PropertySiteId) -> Step {
        let site = self.property_site(site);
        if !site.try_store_in_place(target, self.accumulator) {
            self.slow_path()?;
            if !site.try_store(self.vm, target, self.accumulator) {
                let _detour = self.vm.observe_miss("SetNamed", Some(site), [target, self.accumulator]);
                site.access_named(self.vm, target, self.accumulator)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn get_keyed(&mut self, target: Value, site: PropertySiteId) -> Step {
        let site = self.property_site(site);
        let key = self.accumulator;
        self.accumulator = match site.try_load_element(target, key) {
            Some(value) => value,
            None => {
                self.slow_path()?;
                let _detour = self.vm.observe_miss("GetKeyed", Some(site), [target, key]);
                site.access_keyed(self.vm, target, key, target)?
            }
        };
        Ok(())
    }

    #[inline(always)]
    pub fn set_keyed(&self, target: Value, key: Value, site: PropertySiteId) -> Step {
        let site = self.property_site(site);
        if !site.try_store_element(target, key, self.accumulator) {
            self.slow_path()?;
            let _detour = self.vm.observe_miss("SetKeyed", Some(site), [target, key, self.accumulator]);
            site.access_keyed(self.vm, target, key, self.accumulator)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn has_keyed(&mut self, key: Value, site: PropertySiteId) -> Step {
        let site = self.property_site(site);
        let target = self.accumulator;
        if site.try_load_element(target, key).is_some() {
            self.answer(true);
        } else {
            self.slow_path()?;
            let _detour = self.vm.observe_miss("HasKeyed", Some(site), [target, key]);
            self.accumulator = site.access_keyed(self.vm, target, key, target)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn get_prototype(&mut self, site: CallSiteId) -> Step {
        self.slow_path()?;
        self.record_callee(site, self.accumulator);
        let object = self.accumulator.as_object().expect("it is a home object or a constructor");
        self.accumulator = object.shape(self.vm).prototype().map_or(Value::NULL, Value::from);
        Ok(())
    }

    #[inline(always)]
    pub fn instance_of(&mut self, value: Value, site: CallSiteId) -> Step {
        self.slow_path()?;
        self.record_callee(site, self.accumulator);
        let answer = value.instance_of(self.vm, self.accumulator)?;
        self.answer(answer);
        Ok(())
    }

    /// The feedback is the widest kind so far, which later arrays get too: the sites that use them see fewer kinds.
    #[inline(always)]
    pub fn create_array(&mut self, values: &[Value], feedback: *mut u8) -> Step {
        const HAS_RUN: u8 = 8;
        fn kind(feedback: u8) -> ElementsKind {
            ElementsKind::from_bits_retain(feedback & !HAS_RUN)
        }
        self.slow_path()?;
        let array = JsArray::from_values(self.vm, values);
        self.note_bits(feedback, HAS_RUN | array.elements_kind().bits(), |feedback| match feedback {
            0 => "uninitialized".into(),
            _ => format!("array of {}", kind(feedback).describe()),
        })?;
        // SAFETY: the byte is an operand of the running bytecode.
        array.widen(kind(unsafe { feedback.read() }));
        self.accumulator = array.into();
        Ok(())
    }

    #[inline(always)]
    pub fn append_element(&self, array: Value) -> Step {
        self.slow_path()?;
        Ok(crate::append_element(self.vm, array.as_array().expect("it is a literal"), self.accumulator)?)
    }

    #[inline(always)]
    pub fn array_next(&mut self, array: Value, index: Reg, site: PropertySiteId) -> Step {
        let site = self.property_site(site);
        let key = self.get(index);
        if let Some(element) = site.try_load_element(array, key) {
            // The length of a dense array is far from overflowing.
            self.frame.set(index, Value::int(key.bits() as i32 + 1));
            self.accumulator = element;
            return Ok(());
        }
        self.slow_path()?;
        let position = key.as_number().expect("it is an index") as u32;
        self.accumulator = site.next_element(self.vm, array.as_array().expect("it is a plain array"), position)?;
        if !self.accumulator.is_hole() {
            self.frame.set(index, (position + 1).into());
        }
        Ok(())
    }

    #[inline(always)]
    pub fn for_in_next(&mut self, object: Value, keys: Value, index: Reg) -> Step {
        self.slow_path()?;
        let (key, next) = for_in_next(self.vm, object, keys, self.get(index).as_index().expect("it is an index"))?;
        self.frame.set(index, next.into());
        self.accumulator = key;
        Ok(())
    }
}
