//! A layer between glow or ash and the real driver, which notes every call and passes it on.
//!
//! GL has hundreds of signatures, and one trampoline serves them all: it takes and forwards every argument register
//! and enough of the stack for the longest. That holds for the C calling conventions of x86-64 and AArch64 Linux.

use std::{
    cell::{Cell, RefCell},
    ffi::{CStr, c_void},
    sync::OnceLock,
};

use glutin::{
    api::egl::{device::Device, display::Display},
    display::GlDisplay,
};
use uniformly::{Gl, ash, vulkan::Raw};

/// One call.
#[derive(Clone, Debug)]
pub struct Call {
    /// Such as `glUniform1fv`.
    pub name: &'static str,
    /// Its first integer and pointer arguments.
    pub arguments: [usize; 4],
    /// The text that `glShaderSource` was given.
    pub source: Option<String>,
}

/// The calls that some work made.
#[derive(Clone, Debug, Default)]
pub struct Calls(pub Vec<Call>);

impl Calls {
    /// The calls whose names start with `prefix`.
    pub fn named<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a Call> {
        self.0.iter().filter(move |call| call.name.starts_with(prefix))
    }

    /// How many calls have names that start with `prefix`.
    pub fn count(&self, prefix: &str) -> usize {
        self.named(prefix).count()
    }

    /// How many calls set a loose uniform.
    pub fn uploads(&self) -> usize {
        self.count("glUniform") - self.count("glUniformBlockBinding")
    }

    /// How many calls fill or overwrite a buffer.
    pub fn buffer_uploads(&self) -> usize {
        self.count("glBufferData") + self.count("glBufferSubData")
    }

    /// How many calls ask the driver something.
    pub fn queries(&self) -> usize {
        self.count("glGet") + self.count("glIs") + self.count("glCheck")
    }

    /// The names, in order.
    pub fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|call| call.name).collect()
    }
}

/// The calls that `work` makes on this thread through [`wrap_current_context`] or [`wrap_device`].
pub fn record<R>(work: impl FnOnce() -> R) -> Calls {
    LOG.set(Some(Calls::default()));
    work();
    LOG.take().unwrap()
}

/// What `glGetError` has returned on this thread, to anyone, since the last time.
pub fn take_errors() -> Vec<u32> {
    ERRORS.take()
}

/// A `Gl` on the EGL context that is current, whose every call passes through here.
pub fn wrap_current_context() -> Gl {
    // SAFETY: the caller has made a context current, and each trampoline forwards to that context's function.
    unsafe { Gl::from_loader(|name| wrap(name, proc_address(name))) }.unwrap()
}

/// The same device, whose calls to make, free, record, submit and wait pass through here.
pub fn wrap_device(raw: Raw) -> Raw {
    let noted =
        ["vkAllocate", "vkCmd", "vkCreate", "vkDestroy", "vkDeviceWait", "vkFree", "vkQueue", "vkUpdate", "vkWait"];
    let load = |name: &CStr| {
        // SAFETY: the device is the instance's.
        let real = unsafe { raw.instance.get_device_proc_addr(raw.device.handle(), name.as_ptr()) };
        let real = real.map_or(std::ptr::null(), |function| function as *const c_void);
        if noted.iter().any(|prefix| name.to_bytes().starts_with(prefix.as_bytes())) { wrap(name, real) } else { real }
    };
    // SAFETY: each trampoline forwards to that device's function.
    Raw { device: unsafe { ash::Device::load_with(load, raw.device.handle()) }, ..raw }
}

/// Runs `work` while each Vulkan call whose name starts with `prefix` returns `result`, and does not reach the driver.
pub fn failing<R>(prefix: &'static str, result: ash::vk::Result, work: impl FnOnce() -> R) -> R {
    FAILING.set(Some((prefix, result.as_raw())));
    let outcome = work();
    FAILING.set(None);
    outcome
}

/// Runs `work` while each GL call does nothing and answers 0, as on a context that is lost.
pub fn as_if_lost<R>(work: impl FnOnce() -> R) -> R {
    failing("gl", ash::vk::Result::from_raw(0), work)
}

/// Runs `work` while each GL call whose name starts with `prefix` does nothing but raise `GL_OUT_OF_MEMORY`.
pub fn out_of_memory<R>(prefix: &'static str, work: impl FnOnce() -> R) -> R {
    failing(prefix, ash::vk::Result::from_raw(uniformly::glow::OUT_OF_MEMORY.cast_signed()), work)
}

/// The driver's own function.
pub fn proc_address(name: &CStr) -> *const c_void {
    static DISPLAY: OnceLock<Display> = OnceLock::new();
    // SAFETY: no native display is passed.
    let open = |device| unsafe { Display::with_device(&device, None) }.ok();
    DISPLAY.get_or_init(|| Device::query_devices().unwrap().find_map(open).unwrap()).get_proc_address(name)
}

thread_local! {
    static LOG: RefCell<Option<Calls>> = const { RefCell::new(None) };
    static FAILING: Cell<Option<(&'static str, i32)>> = const { Cell::new(None) };
    /// The error of a GL call that was made to fail, until `glGetError` takes it.
    static RAISED: Cell<i32> = const { Cell::new(0) };
    static ERRORS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

type Word = usize;
#[rustfmt::skip]
type Any = unsafe extern "C" fn(
    Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
    f64, f64, f64, f64, f64, f64,
) -> Word;

const ROW: usize = 32;

thread_local! {
    /// The real function of each name. Vulkan's drivers and layers are loaded anew for each instance, so the last counts.
    static FUNCTIONS: [Cell<Option<(&'static str, Any)>>; ROW * ROW] = const { [const { Cell::new(None) }; ROW * ROW] };
}

fn wrap(name: &CStr, real: *const c_void) -> *const c_void {
    if real.is_null() {
        return real;
    }
    // SAFETY: it is a function, and is only called with its own arguments first.
    let (name, real) = (name.to_str().unwrap(), unsafe { std::mem::transmute::<*const c_void, Any>(real) });
    let slot = FUNCTIONS.with(|functions| {
        let slot = functions.iter().position(|slot| slot.get().is_none_or(|(known, _)| known == name)).unwrap();
        let name = functions[slot].get().map_or_else(|| &*name.to_owned().leak(), |(known, _)| known);
        functions[slot].set(Some((name, real)));
        slot
    });

    macro_rules! table {
        ($($index:literal)*) => { table!(@rows [$($index)*] $($index)*) };
        (@rows $columns:tt $($row:literal)*) => { [$(table!(@row $row $columns)),*] };
        (@row $row:literal [$($column:literal)*]) => { [$(trampoline::<{ $row * ROW + $column }> as Any),*] };
    }
    static TRAMPOLINES: [[Any; ROW]; ROW] =
        table!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
    TRAMPOLINES[slot / ROW][slot % ROW] as *const c_void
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

unsafe fn forward(slot: usize, words: [Word; 15], [p, q, r, s, t, u]: [f64; 6]) -> Word {
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o] = words;
    let (name, real) = FUNCTIONS.with(|functions| functions[slot].get()).unwrap();
    // SAFETY: glow gives `glShaderSource` one string with its length.
    let text = || unsafe { std::slice::from_raw_parts(*(c as *const *const u8), *(d as *const i32) as usize) };
    LOG.with_borrow_mut(|log| {
        if let Some(log) = log {
            let source = (name == "glShaderSource").then(|| String::from_utf8_lossy(text()).into_owned());
            log.0.push(Call { name, arguments: [a, b, c, d], source });
        }
    });
    if let Some((_, result)) = FAILING.get().filter(|(prefix, _)| name.starts_with(prefix)) {
        RAISED.set(if name.starts_with("gl") { result } else { 0 });
        return result as Word;
    }
    if name == "glGetError" && RAISED.get() != 0 {
        return RAISED.take() as Word;
    }
    // SAFETY: the arguments are the caller's, unchanged.
    let result = unsafe { real(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u) };
    if name == "glGetError" && result as u32 != 0 {
        ERRORS.with_borrow_mut(|errors| errors.push(result as u32));
    }
    result
}
