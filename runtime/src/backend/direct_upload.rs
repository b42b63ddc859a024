//! The one way around the [`Backend`](super::Backend) trait: sending a changed scalar, vector or matrix inside `bound`.
//!
//! A call through the trait is dynamic, and must then look up the program, the uniform's location and the function for
//! its type. Beside a `glUniform1f`, that is dear. So after a uniform's first upload, its caller keeps a [`DirectUpload`].
//! The walk over a struct's fields is inlined and knows each type, so sending compiles to what hand-written code does.
//!
//! On Vulkan a value goes to a staging block, which can be read again. That block then also serves as the record of the
//! last upload, so that a value is copied only once before the ring.

use crate::uniform::Numeric;

/// An API's functions, which a `Gpu` keeps alive.
#[derive(Clone)]
pub(crate) enum ApiFunctions {
    #[cfg(feature = "gl")]
    Gl(std::sync::Arc<glow::Context>),
    #[cfg(feature = "vulkan")]
    Vulkan(std::rc::Rc<super::vulkan::Functions>),
}

impl ApiFunctions {
    /// Whether values are sent with [`DirectUpload::try_stage`], and not with [`DirectUpload::try_send`].
    #[inline(always)]
    pub fn stages_values(&self) -> bool {
        match *self {
            #[cfg(feature = "gl")]
            Self::Gl(_) => false,
            #[cfg(feature = "vulkan")]
            Self::Vulkan(_) => true,
        }
    }
}

/// Where one uniform's value goes. The default leads nowhere.
#[derive(Default)]
pub(crate) struct DirectUpload {
    #[cfg(feature = "gl")]
    pub(super) gl: Option<glow::UniformLocation>,
    #[cfg(feature = "vulkan")]
    pub(super) vulkan: Option<super::vulkan::StagedUniform>,
}

impl DirectUpload {
    /// Sends a value, and returns true. If this leads nowhere it returns false, and the caller must use the trait.
    ///
    /// Caller: the uniform's program is in use, on the context of `functions`, and the [`Turn`](super::Turn) has not
    /// advanced since. `words` are one value of the uniform's type, which is `numeric`.
    #[inline(always)]
    #[cfg_attr(not(feature = "gl"), expect(unused_variables))]
    pub fn try_send(&self, functions: &ApiFunctions, numeric: Numeric, words: &[u32]) -> bool {
        #[cfg(feature = "gl")]
        if let (Some(location), ApiFunctions::Gl(glow)) = (&self.gl, functions) {
            super::gl::upload_directly(glow, location, numeric, words);
            return true;
        }
        false
    }

    /// Overwrites the staged value if this one differs, and returns whether it did. It is `None` if no value is staged.
    ///
    /// Caller: `words` are one value of the uniform's type. If that is known at compile time, it is `numeric`.
    #[inline(always)]
    #[cfg_attr(not(feature = "vulkan"), expect(unused_variables))]
    pub fn try_stage(&self, numeric: Option<Numeric>, words: &[u32]) -> Option<bool> {
        #[cfg(feature = "vulkan")]
        if let Some(staged) = &self.vulkan {
            return Some(match numeric {
                Some(numeric) => staged.update_as(numeric.rows(), words),
                None => staged.update(words),
            });
        }
        None
    }
}
