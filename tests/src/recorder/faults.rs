//! Makes chosen driver calls fail, to imitate a lost device or a lack of memory.

use std::cell::Cell;

use uniformly::{ash::vk, glow};

#[derive(Clone, Copy)]
struct Fault {
    /// The calls whose names start with this fail.
    prefix: &'static str,
    /// The `VkResult` that they return, or the GL error that they raise.
    code: i32,
}

thread_local! {
    static FAULT: Cell<Option<Fault>> = const { Cell::new(None) };
    /// The error of a GL call that was made to fail, until `glGetError` takes it.
    static PENDING_GL_ERROR: Cell<i32> = const { Cell::new(0) };
}

/// Runs `work` while each Vulkan call whose name starts with `prefix` returns `result`, and does not reach the driver.
pub fn failing<R>(prefix: &'static str, result: vk::Result, work: impl FnOnce() -> R) -> R {
    with_fault(Fault { prefix, code: result.as_raw() }, work)
}

/// Runs `work` while each GL call does nothing and returns 0, as on a context that is lost.
pub fn as_if_lost<R>(work: impl FnOnce() -> R) -> R {
    with_fault(Fault { prefix: "gl", code: 0 }, work)
}

/// Runs `work` while each GL call whose name starts with `prefix` does nothing but raise `GL_OUT_OF_MEMORY`.
pub fn out_of_memory<R>(prefix: &'static str, work: impl FnOnce() -> R) -> R {
    with_fault(Fault { prefix, code: glow::OUT_OF_MEMORY.cast_signed() }, work)
}

fn with_fault<R>(fault: Fault, work: impl FnOnce() -> R) -> R {
    FAULT.set(Some(fault));
    let outcome = work();
    FAULT.set(None);
    outcome
}

/// Answers a call in the driver's place, if it must fail or if it asks for the error of a call that failed.
pub(super) fn intercept(name: &str) -> Option<i32> {
    if let Some(fault) = FAULT.get()
        && name.starts_with(fault.prefix)
    {
        PENDING_GL_ERROR.set(if name.starts_with("gl") { fault.code } else { 0 });
        // A mapping that fails is null.
        return Some(if name.starts_with("glMap") { 0 } else { fault.code });
    }
    if name == "glGetError" && PENDING_GL_ERROR.get() != 0 {
        return Some(PENDING_GL_ERROR.take());
    }
    None
}
