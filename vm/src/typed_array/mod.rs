//! Typed arrays, as the caches and optimized code see them: an element type in the header's kind, a pointer and a
//! length. Detaching or resizing a buffer updates every view of it, so one bounds check is the only check.
//!
//! Most small typed arrays are never asked for their buffer. The elements of such an array follow it in its own cell,
//! and move out if the buffer has to be made after all. No young array has anything to drop, so making one is a bump of
//! the heap's pointer and its death costs nothing.

mod buffer;
mod data_view;
mod element;
mod exotic;
mod memory;
mod views;

pub use buffer::{ArrayBuffer, Keeper};
pub use data_view::DataView;
pub use element::ElementType;
pub use memory::{Block, SharedMemory, Waiter};

use crate::heap::{Field, Gc, HeapCell, Kind, Loan, Trace, Tracer};
use crate::{Instance, Intrinsic, JsResult, Layout, Object, Realm, Shape, Value, Vm, number};
use std::cell::{Cell, OnceCell};
use std::mem::{ManuallyDrop, offset_of};
pub(crate) use views::FreshViews;
use views::Membership;

/// The internal slots of a typed array.
#[repr(C)]
pub struct TypedArray {
    /// The first element. It is valid for `length` elements while the array lives. Without a buffer it may move with the cell.
    pub data: Cell<*mut u8>,
    /// Zero if the array is out of bounds or its buffer is detached.
    pub length: Cell<usize>,
    /// The buffer, or the realm in which to make it.
    buffer: Field,
    /// Whoever sets this has it dropped with the cell.
    membership: ManuallyDrop<OnceCell<Membership>>,
    byte_offset: usize,
    /// The length while the array is in bounds, unless it tracks the buffer's.
    nominal_length: usize,
    tracks_length: bool,
    /// The elements follow this struct.
    is_inline: Cell<bool>,
    out_of_bounds: Cell<bool>,
    pub element_type: ElementType,
}

impl Trace for TypedArray {
    fn trace(&self, tracer: &mut Tracer) {
        self.buffer.trace(tracer);
        if self.is_inline.get() {
            self.data.set(self.inline_start());
        }
        if let Some(membership) = self.membership.get() {
            membership.follow(self);
        }
    }
}

impl TypedArray {
    pub const DATA_OFFSET: usize = Instance::<TypedArray>::DATA_OFFSET + offset_of!(TypedArray, data);
    pub const LENGTH_OFFSET: usize = Instance::<TypedArray>::DATA_OFFSET + offset_of!(TypedArray, length);

    /// A larger array has a buffer from the start, since the collector copies what lies in its cell.
    pub const MAX_INLINE_BYTES: usize = 512;

    /// 23.2.5.1.1 AllocateTypedArray, with a length.
    #[inline]
    pub fn allocate(
        vm: &Vm,
        prototype: Gc<Object>,
        element_type: ElementType,
        length: u64,
    ) -> JsResult<Gc<Instance<TypedArray>>> {
        if let Some(array) = TypedArray::allocate_small(vm, prototype, element_type, length) {
            return Ok(array);
        }
        let size = length.saturating_mul(element_type.size() as u64);
        let buffer = ArrayBuffer::allocate(vm, vm.intrinsic(Intrinsic::ArrayBufferPrototype), size, None)?;
        Ok(TypedArray::view(vm, prototype, element_type, buffer, 0, Some(length as usize)))
    }

    /// Likewise, if the elements fit in the array's cell.
    #[inline(always)]
    pub fn allocate_small(
        vm: &Vm,
        prototype: Gc<Object>,
        element_type: ElementType,
        length: u64,
    ) -> Option<Gc<Instance<TypedArray>>> {
        let size =
            (length as usize).checked_mul(element_type.size()).filter(|&size| size <= TypedArray::MAX_INLINE_BYTES)?;
        let shape = TypedArray::initial_shape(vm, prototype, element_type);
        let slots = TypedArray::blank(element_type, vm.realm().into(), 0, Some(length as usize));
        let array = Instance::with_zeros(vm, shape, slots, size);
        array.is_inline.set(true);
        array.data.data.set(array.inline_start());
        array.length.set(length as usize);
        Some(array)
    }

    #[inline(always)]
    fn inline_start(&self) -> *mut u8 {
        (std::ptr::from_ref(self) as usize + size_of::<TypedArray>()) as *mut u8
    }

    /// A view from `byte_offset`, which is a multiple of the elements' size. With no `length` it tracks the buffer's.
    #[inline(always)]
    pub fn view(
        vm: &Vm,
        prototype: Gc<Object>,
        element_type: ElementType,
        buffer: Gc<Instance<ArrayBuffer>>,
        byte_offset: usize,
        length: Option<usize>,
    ) -> Gc<Instance<TypedArray>> {
        assert!(byte_offset.is_multiple_of(element_type.size()));
        let shape = TypedArray::initial_shape(vm, prototype, element_type);
        let array =
            Instance::with_shape(vm, shape, TypedArray::blank(element_type, buffer.into(), byte_offset, length));
        array.fit(buffer.start(), (!buffer.is_detached()).then(|| buffer.length(vm)));
        vm.fresh_views.add(array);
        array
    }

    /// That of an array with no properties of its own.
    #[inline(always)]
    pub fn initial_shape(vm: &Vm, prototype: Gc<Object>, element_type: ElementType) -> Gc<Shape> {
        Shape::recent_root(vm, prototype, element_type.kind()).unwrap_or_else(|| {
            std::hint::cold_path();
            let layout = Layout { exotic: Some(&exotic::TypedArrayExotic), ..Layout::of(element_type.kind()) };
            Shape::root(vm, Some(prototype), layout)
        })
    }

    #[inline(always)]
    fn blank(element_type: ElementType, buffer: Value, byte_offset: usize, length: Option<usize>) -> TypedArray {
        TypedArray {
            data: Cell::new(Block::EMPTY.start()),
            length: Cell::new(0),
            buffer: Field::new(buffer),
            membership: ManuallyDrop::default(),
            byte_offset,
            nominal_length: length.unwrap_or(0),
            tracks_length: length.is_none(),
            is_inline: Cell::new(false),
            out_of_bounds: Cell::new(false),
            element_type,
        }
    }

    /// Follows a buffer that now has `size` bytes from `start`, or is detached.
    #[inline]
    fn fit(&self, start: *mut u8, size: Option<usize>) {
        let room = size.and_then(|size| Some(size.checked_sub(self.byte_offset)? >> self.element_type.size().ilog2()));
        let length = room.filter(|&room| room >= self.nominal_length);
        let length = length.map(|room| if self.tracks_length { room } else { self.nominal_length });
        let data = length.map_or(Block::EMPTY.start(), |_| start.wrapping_add(self.byte_offset));
        self.out_of_bounds.set(length.is_none());
        self.data.set(data);
        self.length.set(length.unwrap_or(0));
    }

    /// 10.4.5.14 IsTypedArrayOutOfBounds, which holds when the buffer is detached too.
    #[inline]
    pub fn is_out_of_bounds(&self) -> bool {
        self.out_of_bounds.get()
    }

    /// \[\[ByteOffset]]
    #[inline]
    pub fn byte_offset(&self) -> usize {
        self.byte_offset
    }

    /// Whether \[\[ArrayLength]] is `auto`.
    #[inline]
    pub fn tracks_length(&self) -> bool {
        self.tracks_length
    }

    /// 10.4.5.15 IsTypedArrayFixedLength
    fn is_fixed_length(&self) -> bool {
        let can_shrink = |buffer: Gc<Instance<ArrayBuffer>>| buffer.max_length().is_some() && buffer.shared().is_none();
        !self.tracks_length && !self.existing_buffer().is_some_and(can_shrink)
    }

    /// The buffer, unless nobody has asked for it yet.
    #[inline]
    pub fn existing_buffer(&self) -> Option<Gc<Instance<ArrayBuffer>>> {
        // SAFETY: the field holds the realm exactly while the elements lie in the cell.
        (!self.is_inline.get()).then(|| unsafe { Gc::from_cell(self.buffer.get().as_cell().unwrap_unchecked()) })
    }

    /// `length`, with any growth of a shared buffer by another thread.
    #[inline]
    pub fn current_length(&self, vm: &Vm) -> usize {
        if self.tracks_length {
            self.existing_buffer().map(|buffer| buffer.length(vm));
        }
        self.length.get()
    }

    /// The bytes of the elements, until the program runs again or the array is asked for its buffer.
    #[inline]
    pub fn bytes(&self) -> Loan<[Cell<u8>]> {
        let size = self.length.get() * self.element_type.size();
        // SAFETY: `data` is valid for `length` elements.
        unsafe { Loan::new(self, std::slice::from_raw_parts(self.data.get().cast(), size)) }
    }

    /// 10.4.5.17 TypedArrayGetElement
    #[inline]
    pub fn get(&self, vm: &Vm, index: usize) -> Option<Value> {
        self.current_length(vm);
        self.get_if_in_bounds(vm, index)
    }

    /// Likewise, by the length that the array last had.
    #[inline]
    pub fn get_if_in_bounds(&self, vm: &Vm, index: usize) -> Option<Value> {
        let data = self.data.get();
        let element_type = self.element_type;
        // SAFETY: the index is in bounds, and elements are aligned.
        let bits = (index < self.length.get()).then(|| unsafe {
            match element_type.size() {
                1 => data.add(index).read().into(),
                2 => data.cast::<u16>().add(index).read().into(),
                4 => data.cast::<u32>().add(index).read().into(),
                _ => data.cast::<u64>().add(index).read(),
            }
        })?;
        Some(element_type.decode(vm, bits))
    }

    /// 10.4.5.18 TypedArraySetElement
    #[inline]
    pub fn set(&self, vm: &Vm, index: usize, value: Value) -> JsResult<()> {
        let bits = self.element_type.encode(vm, value)?;
        self.current_length(vm);
        self.store_bits(index, bits);
        Ok(())
    }

    /// Stores a value that needs no conversion, and says whether the index is in bounds.
    #[inline]
    pub fn store_if_in_bounds(&self, index: usize, value: Value) -> bool {
        self.element_type.try_encode(value).is_some_and(|bits| self.store_bits(index, bits))
    }

    #[inline]
    fn store_bits(&self, index: usize, bits: u64) -> bool {
        let is_in_bounds = index < self.length.get();
        if is_in_bounds {
            let data = self.data.get();
            // SAFETY: the index is in bounds, and elements are aligned.
            unsafe {
                match self.element_type.size() {
                    1 => data.add(index).write(bits as u8),
                    2 => data.cast::<u16>().add(index).write(bits as u16),
                    4 => data.cast::<u32>().add(index).write(bits as u32),
                    _ => data.cast::<u64>().add(index).write(bits),
                }
            }
        }
        is_in_bounds
    }
}

impl Value {
    #[inline(always)]
    pub fn as_typed_array(self) -> Option<Gc<Instance<TypedArray>>> {
        // SAFETY: only typed arrays have these kinds.
        self.as_cell()
            .filter(|_| self.kind().is_some_and(Kind::is_typed_array))
            .map(|cell| unsafe { Gc::from_cell(cell) })
    }
}

impl Instance<TypedArray> {
    /// \[\[ViewedArrayBuffer]]
    #[inline(always)]
    pub fn buffer(&self, vm: &Vm) -> Gc<Instance<ArrayBuffer>> {
        self.existing_buffer().unwrap_or_else(|| self.make_buffer(vm))
    }

    /// A view of `length` of its elements from `start`, with its shape. Its `buffer` is of fixed length, and not detached.
    #[inline(always)]
    pub fn part(&self, vm: &Vm, buffer: Gc<Instance<ArrayBuffer>>, start: usize, length: usize) -> Gc<Self> {
        assert!(start + length <= self.length.get());
        let skipped = start * self.element_type.size();
        let slots = TypedArray {
            data: Cell::new(self.data.data.get().wrapping_add(skipped)),
            length: Cell::new(length),
            ..TypedArray::blank(self.element_type, buffer.into(), self.byte_offset + skipped, Some(length))
        };
        let part = Instance::with_shape(vm, self.object().shape(vm), slots);
        vm.fresh_views.add(part);
        part
    }

    fn make_buffer(&self, vm: &Vm) -> Gc<Instance<ArrayBuffer>> {
        let realm = self.data.buffer.get().cast::<Realm>().expect("it is one or the other");
        let prototype = realm.intrinsic(vm, Intrinsic::ArrayBufferPrototype);
        let buffer = ArrayBuffer::from_block(vm, prototype, Block::small_copy(vm, &self.bytes()), None);
        self.data.buffer.set(self, buffer.into());
        self.is_inline.set(false);
        self.data.data.set(buffer.start());
        vm.fresh_views.add(self.gc());
        buffer
    }

    /// The element at `index`, if that is in bounds and of a type that the hardware has and a number can hold.
    #[inline(always)]
    pub fn load_number(&self, index: usize) -> Option<Value> {
        if index >= self.length.get() {
            return None;
        }
        let data = self.data.data.get();
        // SAFETY: the index is in bounds, and elements are aligned.
        Some(unsafe {
            match self.object().kind() {
                Kind::Int8Array => Value::int(data.cast::<i8>().add(index).read().into()),
                Kind::Uint8Array | Kind::Uint8ClampedArray => Value::int(data.add(index).read().into()),
                Kind::Int16Array => Value::int(data.cast::<i16>().add(index).read().into()),
                Kind::Uint16Array => Value::int(data.cast::<u16>().add(index).read().into()),
                Kind::Int32Array => Value::int(data.cast::<i32>().add(index).read()),
                Kind::Uint32Array => data.cast::<u32>().add(index).read().into(),
                Kind::Float32Array => Value::double(data.cast::<f32>().add(index).read().into()),
                Kind::Float64Array => Value::double(data.cast::<f64>().add(index).read()),
                _ => return None,
            }
        })
    }

    /// Stores `value`, if it is a number whose conversion takes no call, and `load_number` could read the element.
    #[inline(always)]
    pub fn try_store_number(&self, index: usize, value: Value) -> bool {
        let Some(float) = value.as_number().filter(|_| index < self.length.get()) else { return false };
        let data = self.data.data.get();
        let kind = self.object().kind();
        let int = match value.as_int() {
            Some(int) => Some(int),
            None if kind == Kind::Uint8ClampedArray => None,
            None => number::small_to_int32(float),
        };
        // SAFETY: the index is in bounds, and elements are aligned.
        unsafe {
            match (kind, int) {
                (Kind::Int8Array | Kind::Uint8Array, Some(int)) => data.add(index).write(int as u8),
                (Kind::Uint8ClampedArray, Some(int)) => data.add(index).write(int.clamp(0, 255) as u8),
                (Kind::Int16Array | Kind::Uint16Array, Some(int)) => data.cast::<u16>().add(index).write(int as u16),
                (Kind::Int32Array | Kind::Uint32Array, Some(int)) => data.cast::<i32>().add(index).write(int),
                (Kind::Float32Array, _) => data.cast::<f32>().add(index).write(float as f32),
                (Kind::Float64Array, _) => data.cast::<f64>().add(index).write(float),
                _ => return false,
            }
        }
        true
    }
}
