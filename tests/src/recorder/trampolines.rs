//! The functions that glow and ash are given in place of the driver's.
//!
//! GL has hundreds of signatures, and one trampoline serves them all: it takes and forwards every argument register,
//! and enough of the stack for the longest signature. That is sound for the C calling conventions of x86-64 and AArch64
//! Linux. A function pointer carries no data, so the trampoline is instantiated once for each slot of a table that
//! holds the driver's functions.

use std::{
    cell::Cell,
    ffi::{CStr, c_void},
};

use super::{
    calls::{self, Call},
    faults,
};

/// An integer or a pointer, as an argument or a result.
type Word = usize;

#[rustfmt::skip]
type AnyFunction = unsafe extern "C" fn(
    Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
    f64, f64, f64, f64, f64, f64,
) -> Word;

#[derive(Clone, Copy)]
struct DriverFunction {
    name: &'static str,
    address: AnyFunction,
}

/// The trampolines are generated as a square of this side, so that the macro needs only a short list of numbers.
const SIDE: usize = 32;
const SLOTS: usize = SIDE * SIDE;

macro_rules! trampolines {
    ($($index:literal)*) => { trampolines!(@rows [$($index)*] $($index)*) };
    (@rows $columns:tt $($row:literal)*) => { [$(trampolines!(@row $row $columns)),*] };
    (@row $row:literal [$($column:literal)*]) => { [$(trampoline::<{ $row * SIDE + $column }> as AnyFunction),*] };
}

static TRAMPOLINES: [[AnyFunction; SIDE]; SIDE] =
    trampolines!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);

thread_local! {
    /// The function that each trampoline forwards to. The slots are filled in order, one for each name.
    static FUNCTIONS: [Cell<Option<DriverFunction>>; SLOTS] = const { [const { Cell::new(None) }; SLOTS] };
}

/// Returns a trampoline that forwards to the driver's function at `address`, or null if the driver has none.
pub(super) fn wrap(name: &CStr, address: *const c_void) -> *const c_void {
    if address.is_null() {
        return address;
    }
    // SAFETY: the address is that of a function, which is only ever called with its own arguments first.
    let address = unsafe { std::mem::transmute::<*const c_void, AnyFunction>(address) };
    let slot = assign_slot(name.to_str().unwrap(), address);
    TRAMPOLINES.as_flattened()[slot] as *const c_void
}

/// Stores a function in the slot of its name, or else in the first free slot.
///
/// The newest address wins, because Vulkan's drivers and layers are loaded anew for each instance.
fn assign_slot(name: &str, address: AnyFunction) -> usize {
    FUNCTIONS.with(|functions| {
        let slot = functions.iter().position(|slot| slot.get().is_none_or(|known| known.name == name));
        let slot = slot.expect("every trampoline is in use");
        let name = match functions[slot].get() {
            Some(known) => known.name,
            None => name.to_owned().leak(),
        };
        functions[slot].set(Some(DriverFunction { name, address }));
        slot
    })
}

#[rustfmt::skip]
unsafe extern "C" fn trampoline<const SLOT: usize>(
    a: Word, b: Word, c: Word, d: Word, e: Word, f: Word, g: Word, h: Word,
    i: Word, j: Word, k: Word, l: Word, m: Word, n: Word, o: Word,
    p: f64, q: f64, r: f64, s: f64, t: f64, u: f64,
) -> Word {
    // SAFETY: the arguments are the caller's, unchanged.
    unsafe { forward(SLOT, [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o], [p, q, r, s, t, u]) }
}

/// Logs a call of the function in `slot`, and passes it to the driver unless it must fail.
unsafe fn forward(slot: usize, words: [Word; 15], floats: [f64; 6]) -> Word {
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o] = words;
    let [p, q, r, s, t, u] = floats;
    let DriverFunction { name, address } = FUNCTIONS.with(|functions| functions[slot].get()).unwrap();
    calls::log_call(|| {
        // SAFETY: the third and fourth arguments of `glShaderSource` are its strings and their lengths.
        let source = (name == "glShaderSource").then(|| unsafe { first_string(c as _, d as _) });
        Call { name, arguments: [a, b, c, d], source }
    });
    if let Some(answer) = faults::intercept(name) {
        return answer as Word;
    }
    // SAFETY: the arguments are the caller's, unchanged.
    let result = unsafe { address(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u) };
    if name == "glGetError" && result as u32 != 0 {
        calls::log_gl_error(result as u32);
    }
    result
}

/// Copies the first of the strings that `glShaderSource` takes. glow always passes exactly one, with its length.
unsafe fn first_string(strings: *const *const u8, lengths: *const i32) -> String {
    // SAFETY: the caller passes at least one string and its length.
    let bytes = unsafe { std::slice::from_raw_parts(*strings, *lengths as usize) };
    String::from_utf8_lossy(bytes).into_owned()
}
