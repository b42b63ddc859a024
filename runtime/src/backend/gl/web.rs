//! What WebGL2 needs beside glow.
//!
//! On the web, glow panics when asked for a binding that is empty or holds an object that it did not make. So bindings
//! are read and put back through the browser's own context, as JavaScript objects. A `Gl` that was made from glow alone
//! has no such context, and takes every binding of the host's to be empty.

use glow::*;
use web_sys::{
    WebGl2RenderingContext,
    wasm_bindgen::{JsCast, JsValue},
};

use super::state_item::{StateItem, binding_of};
use crate::error::{Error, Result};

/// WebGL applies these two even to uploads of plain bytes.
pub(super) const UNPACK_SWITCHES: [u32; 2] =
    [WebGl2RenderingContext::UNPACK_FLIP_Y_WEBGL, WebGl2RenderingContext::UNPACK_PREMULTIPLY_ALPHA_WEBGL];

/// The browser's own context, if we were given it.
#[derive(Default)]
pub(super) struct Web(Option<WebGl2RenderingContext>);

impl Web {
    pub fn new(context: WebGl2RenderingContext) -> Self {
        Self(Some(context))
    }

    /// A lost context ignores every call, and says so at most once.
    pub fn check_alive(&self) -> Result<()> {
        match &self.0 {
            Some(web) if web.is_context_lost() => Err(Error::DeviceLost("the WebGL context is lost".into())),
            _ => Ok(()),
        }
    }

    /// A restored context has its extensions off. These are the ones that `Capabilities` counts on.
    pub fn enable_extensions(&self) {
        let Some(web) = &self.0 else { return };
        for name in [
            "EXT_color_buffer_float",
            "EXT_color_buffer_half_float",
            "EXT_disjoint_timer_query_webgl2",
            "EXT_float_blend",
            "OES_texture_float_linear",
            "EXT_texture_filter_anisotropic",
            "EXT_texture_compression_bptc",
            "EXT_texture_compression_rgtc",
            "WEBGL_compressed_texture_etc",
            "WEBGL_compressed_texture_s3tc",
            "WEBGL_compressed_texture_s3tc_srgb",
        ] {
            _ = web.get_extension(name);
        }
    }

    /// Whether a `GL_TIME_ELAPSED` query is active, if the browser can be asked.
    pub fn is_timing(&self) -> Option<bool> {
        Some(self.0.as_ref()?.get_query(TIME_ELAPSED, CURRENT_QUERY).is_object())
    }

    /// The object that is bound where `item` binds one, or JavaScript's null. Its unit must be the active one.
    pub fn bound(&self, item: StateItem) -> Option<JsValue> {
        let web = self.0.as_ref()?;
        let parameter = match item {
            StateItem::Program(_) => CURRENT_PROGRAM,
            StateItem::VertexArray(_) => VERTEX_ARRAY_BINDING,
            StateItem::Renderbuffer(_) => RENDERBUFFER_BINDING,
            StateItem::Sampler(..) => SAMPLER_BINDING,
            StateItem::Framebuffer(target, _) | StateItem::Texture(_, target, _) | StateItem::Buffer(target, _) => {
                binding_of(target)
            }
            StateItem::Range(target, index, ..) => return web.get_indexed_parameter(binding_of(target), index).ok(),
            _ => return None,
        };
        web.get_parameter(parameter).ok()
    }

    /// Applies `item`, but with what [`bound`](Self::bound) returned as its object.
    pub fn bind(&self, item: StateItem, object: &JsValue) {
        fn cast<T: JsCast>(object: &JsValue) -> Option<&T> {
            (!object.is_null()).then(|| object.unchecked_ref())
        }
        let Some(web) = &self.0 else { return };
        match item {
            // If the host deleted its program while using it, the program ceased to exist when we used another.
            StateItem::Program(_) => web.use_program(cast(object).filter(|program| web.is_program(Some(program)))),
            StateItem::VertexArray(_) => web.bind_vertex_array(cast(object)),
            StateItem::Renderbuffer(_) => web.bind_renderbuffer(RENDERBUFFER, cast(object)),
            StateItem::Sampler(unit, _) => web.bind_sampler(unit, cast(object)),
            StateItem::Framebuffer(target, _) => web.bind_framebuffer(target, cast(object)),
            StateItem::Texture(unit, target, _) => {
                web.active_texture(TEXTURE0 + unit);
                web.bind_texture(target, cast(object));
            }
            StateItem::Buffer(target, _) => web.bind_buffer(target, cast(object)),
            StateItem::Range(target, index, _, _, 0) => web.bind_buffer_base(target, index, cast(object)),
            StateItem::Range(target, index, _, offset, size) => {
                web.bind_buffer_range_with_i32_and_i32(target, index, cast(object), offset, size)
            }
            _ => {}
        }
    }
}
