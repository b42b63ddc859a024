//! What WebGL2 needs beside glow.
//!
//! On the web, glow panics when asked for a binding that is empty or holds an object that it did not make. So bindings
//! are read and put back through the browser's own context, as JavaScript objects. A `Gl` that was made from glow alone
//! has no such context, and takes every binding of the host's to be empty.

use std::sync::Arc;

use glow::*;
use web_sys::{
    WebGl2RenderingContext,
    wasm_bindgen::{JsCast, JsValue},
};

use super::{
    Gl,
    device::Device,
    setting::{Setting, binding_of},
};
use crate::error::{Error, Result};

/// Transfers of plain bytes heed these too.
pub(super) const UNPACK_SWITCHES: [u32; 2] =
    [WebGl2RenderingContext::UNPACK_FLIP_Y_WEBGL, WebGl2RenderingContext::UNPACK_PREMULTIPLY_ALPHA_WEBGL];

impl Gl {
    /// Works inside a canvas's context, and puts back all that it changes there.
    pub fn from_webgl2(context: WebGl2RenderingContext) -> Result<Self> {
        let web = Web(Some(context.clone()));
        // glow would panic here.
        web.check_alive()?;
        #[expect(clippy::arc_with_non_send_sync, reason = "`Gl` has one type of handle on every platform")]
        let glow = Arc::new(Context::from_webgl2_context(context));
        // SAFETY: a WebGL context is always current.
        let gl = unsafe { Self::from_glow(glow) }?;
        Device::of(&mut *gl.context()?)?.state.web = web;
        Ok(gl)
    }
}

#[derive(Default)]
pub(super) struct Web(Option<WebGl2RenderingContext>);

impl Web {
    /// A lost context ignores every call, and says so at most once.
    pub fn check_alive(&self) -> Result<()> {
        match &self.0 {
            Some(web) if web.is_context_lost() => Err(Error::Driver("the WebGL context is lost".into())),
            _ => Ok(()),
        }
    }

    /// A restored context has its extensions off. These are the ones that `Capabilities` counts on.
    pub fn enable_extensions(&self) {
        for name in ["EXT_color_buffer_float", "EXT_color_buffer_half_float", "OES_texture_float_linear"] {
            _ = self.0.as_ref().map(|web| web.get_extension(name));
        }
    }

    /// The object that is bound where `setting` binds one, or JavaScript's null. Its unit must be the active one.
    pub fn bound(&self, setting: Setting) -> Option<JsValue> {
        let web = self.0.as_ref()?;
        let parameter = match setting {
            Setting::Program(_) => CURRENT_PROGRAM,
            Setting::VertexArray(_) => VERTEX_ARRAY_BINDING,
            Setting::Renderbuffer(_) => RENDERBUFFER_BINDING,
            Setting::Sampler(..) => SAMPLER_BINDING,
            Setting::Framebuffer(target, _) | Setting::Texture(_, target, _) | Setting::Buffer(target, _) => {
                binding_of(target)
            }
            Setting::Range(target, index, ..) => return web.get_indexed_parameter(binding_of(target), index).ok(),
            _ => return None,
        };
        web.get_parameter(parameter).ok()
    }

    /// Applies `setting`, but with what [`bound`](Self::bound) returned as its object.
    pub fn bind(&self, setting: Setting, object: &JsValue) {
        fn cast<T: JsCast>(object: &JsValue) -> Option<&T> {
            (!object.is_null()).then(|| object.unchecked_ref())
        }
        let Some(web) = &self.0 else { return };
        match setting {
            // One that the host deleted while using it ceased to exist when we used another.
            Setting::Program(_) => web.use_program(cast(object).filter(|program| web.is_program(Some(program)))),
            Setting::VertexArray(_) => web.bind_vertex_array(cast(object)),
            Setting::Renderbuffer(_) => web.bind_renderbuffer(RENDERBUFFER, cast(object)),
            Setting::Sampler(unit, _) => web.bind_sampler(unit, cast(object)),
            Setting::Framebuffer(target, _) => web.bind_framebuffer(target, cast(object)),
            Setting::Texture(unit, target, _) => {
                web.active_texture(TEXTURE0 + unit);
                web.bind_texture(target, cast(object));
            }
            Setting::Buffer(target, _) => web.bind_buffer(target, cast(object)),
            Setting::Range(target, index, _, _, 0) => web.bind_buffer_base(target, index, cast(object)),
            Setting::Range(target, index, _, offset, size) => {
                web.bind_buffer_range_with_i32_and_i32(target, index, cast(object), offset, size)
            }
            _ => {}
        }
    }
}
