//! Working in a canvas's WebGL2 context.

use std::sync::Arc;

use web_sys::WebGl2RenderingContext;

use super::Gl;
use crate::{
    backend::gl::{device::Device, web::Web},
    error::Result,
};

impl Gl {
    /// Works inside a canvas's context, and puts back all that it changes there.
    pub fn from_webgl2(context: WebGl2RenderingContext) -> Result<Self> {
        let web = Web::new(context.clone());
        // glow would panic on a context that is lost.
        web.check_alive()?;
        #[expect(clippy::arc_with_non_send_sync, reason = "`Gl` has one type of handle on every platform")]
        let glow = Arc::new(glow::Context::from_webgl2_context(context));
        // SAFETY: a WebGL context is always current.
        let gl = unsafe { Self::from_glow(glow) }?;
        Device::of(&mut *gl.context()?)?.state.web = web;
        Ok(gl)
    }
}
