//! The GL functions that glow lacks. They can be had only where we are given the loader.

use super::capabilities::Capabilities;

#[derive(Clone, Copy, Default)]
pub(super) struct Extras {
    /// Whether we loaded glow's functions too, each by its [`name_in_context`].
    pub has_loaded_glow: bool,
    pub clip_control: Option<unsafe extern "system" fn(origin: u32, depth: u32)>,
    pub get_indexed_booleans: Option<unsafe extern "system" fn(parameter: u32, index: u32, values: *mut u8)>,
    pub get_query: Option<unsafe extern "system" fn(target: u32, parameter: u32, value: *mut i32)>,
    pub is_enabled_indexed: Option<unsafe extern "system" fn(switch: u32, index: u32) -> u8>,
    pub provoking_vertex: Option<unsafe extern "system" fn(convention: u32)>,
    pub point_parameter: Option<unsafe extern "system" fn(parameter: u32, value: i32)>,
    pub primitive_restart_index: Option<unsafe extern "system" fn(index: u32)>,
}

impl Extras {
    /// # Safety
    ///
    /// `loader` must return the function of each name, or null.
    #[cfg(not(target_arch = "wasm32"))]
    #[expect(clippy::missing_transmute_annotations, reason = "each field states its function's signature")]
    pub unsafe fn load(loader: &mut impl FnMut(&std::ffi::CStr) -> *const std::ffi::c_void) -> Self {
        use std::mem::transmute;
        // SAFETY: each field has the signature of its name, and null is `None`.
        unsafe {
            Self {
                has_loaded_glow: true,
                clip_control: transmute(loader(c"glClipControl")),
                get_indexed_booleans: transmute(loader(c"glGetBooleani_v")),
                get_query: transmute(loader(c"glGetQueryiv")),
                is_enabled_indexed: transmute(loader(c"glIsEnabledi")),
                provoking_vertex: transmute(loader(c"glProvokingVertex")),
                point_parameter: transmute(loader(c"glPointParameteri")),
                primitive_restart_index: transmute(loader(c"glPrimitiveRestartIndex")),
            }
        }
    }

    /// Keeps the functions that the context has. A loader may return a function for any name at all.
    pub fn supported_by(self, capabilities: &Capabilities) -> Self {
        let is_desktop = !capabilities.dialect.es;
        Self {
            clip_control: self.clip_control.filter(|_| capabilities.clip_control),
            get_indexed_booleans: self.get_indexed_booleans.filter(|_| capabilities.indexed_outputs),
            is_enabled_indexed: self.is_enabled_indexed.filter(|_| capabilities.indexed_outputs),
            provoking_vertex: self.provoking_vertex.filter(|_| is_desktop),
            point_parameter: self.point_parameter.filter(|_| is_desktop),
            primitive_restart_index: self.primitive_restart_index.filter(|_| is_desktop),
            ..self
        }
    }
}

/// The name that a function has in a context with this `GL_VERSION`.
///
/// GLES gives the functions of an extension a suffix. A loader may return one for the plain name all the same, and glow
/// would prefer that, though calling it is an error.
#[cfg(not(target_arch = "wasm32"))]
pub(super) fn name_in_context<'a>(version: &[u8], name: &'a std::ffi::CStr) -> &'a std::ffi::CStr {
    let is_before_es_3_2 = version.starts_with(b"OpenGL ES 3.0") || version.starts_with(b"OpenGL ES 3.1");
    match name.to_bytes() {
        b"glClipControl" if version.starts_with(b"OpenGL ES") => c"glClipControlEXT",
        b"glObjectLabel" if is_before_es_3_2 => c"glObjectLabelKHR",
        b"glPushDebugGroup" if is_before_es_3_2 => c"glPushDebugGroupKHR",
        b"glPopDebugGroup" if is_before_es_3_2 => c"glPopDebugGroupKHR",
        _ => name,
    }
}
