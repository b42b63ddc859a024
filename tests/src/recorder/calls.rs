//! The log of driver calls, and the questions that tests ask of it.

use std::cell::RefCell;

thread_local! {
    /// The calls so far, while [`record`] runs.
    static LOG: RefCell<Option<Calls>> = const { RefCell::new(None) };
    static GL_ERRORS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

/// One call of a GL or Vulkan function.
#[derive(Clone, Debug)]
pub struct Call {
    /// The function's name, such as `glUniform1fv`.
    pub name: &'static str,
    /// The first four integer or pointer arguments.
    pub arguments: [usize; 4],
    /// The GLSL, if the function is `glShaderSource`.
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

    /// How many calls set a uniform of the default block.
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

/// Runs `work`, and returns the calls that it makes on this thread through a wrapped context or device.
pub fn record<R>(work: impl FnOnce() -> R) -> Calls {
    LOG.set(Some(Calls::default()));
    work();
    LOG.take().unwrap()
}

/// Returns each error that `glGetError` has reported on this thread since the last call, whoever asked for it.
pub fn take_errors() -> Vec<u32> {
    GL_ERRORS.take()
}

/// Logs a call if [`record`] is running. Otherwise it allocates nothing, as the tests that count allocations require.
pub(super) fn log_call(describe: impl FnOnce() -> Call) {
    LOG.with_borrow_mut(|log| {
        if let Some(log) = log {
            log.0.push(describe());
        }
    });
}

pub(super) fn log_gl_error(error: u32) {
    GL_ERRORS.with_borrow_mut(|errors| errors.push(error));
}
