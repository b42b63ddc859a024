//! EGL, on each device that it lists and then on its default display. Android and ANGLE list none.
//!
//! glutin finds the display and the configuration. The context is made here, since glutin asks for robust access with a
//! flag that EGL allows only for desktop OpenGL.

use std::{
    ffi::{CStr, c_void},
    iter,
    num::NonZeroU32,
};

use glutin::{
    api::egl::{config::Config, device::Device, display::Display, surface::Surface},
    config::{Api, AsRawConfig, ConfigSurfaceTypes, ConfigTemplateBuilder, RawConfig},
    display::{AsRawDisplay, GetDisplayExtensions, GlDisplay, RawDisplay},
    surface::{AsRawSurface, PbufferSurface, RawSurface, SurfaceAttributesBuilder},
};
use glutin_egl_sys::egl::{
    self,
    types::{EGLContext, EGLDisplay, EGLenum},
};
use raw_window_handle::{AndroidDisplayHandle, RawDisplayHandle, WindowsDisplayHandle};

use super::{Gl, PlatformContext, Reason, Request, first_success};

pub(super) fn first_of(requests: &[Request]) -> Result<Gl, Reason> {
    let devices: Vec<_> = Device::query_devices().into_iter().flatten().collect();
    // SAFETY: no native display is passed.
    let of_devices = devices.iter().map(|device| unsafe { Display::with_device(device, None) });
    let mut reasons = Vec::new();
    for display in of_devices.chain(iter::once_with(default_display)) {
        let opened = display.map_err(Reason::from).and_then(|display| {
            let attempts = requests.iter().map(|&request| Gl::owning(Context::new(&display, request)?));
            first_success(attempts, "no version was asked for")
        });
        match opened {
            Ok(gl) => return Ok(gl),
            Err(reason) => reasons.push(reason.to_string()),
        }
    }
    Err(reasons.join("; ").into())
}

fn default_display() -> glutin::error::Result<Display> {
    // Neither handle holds a display. For Android's, glutin falls back on `eglGetDisplay(EGL_DEFAULT_DISPLAY)` on any
    // system, and for that of Windows it asks for ANGLE's default.
    let handle: RawDisplayHandle =
        if cfg!(windows) { WindowsDisplayHandle::new().into() } else { AndroidDisplayHandle::new().into() };
    // SAFETY: as said, there is no pointer in it.
    unsafe { Display::new(handle) }
}

struct Context {
    raw: EGLContext,
    api: EGLenum,
    /// One pixel, for a display that cannot make a context current without a surface.
    surface: Option<Surface<PbufferSurface>>,
    display: Display,
}

impl Context {
    fn new(display: &Display, request: Request) -> Result<Self, Reason> {
        let needs_surface = !display.extensions().contains("EGL_KHR_surfaceless_context");
        let template = ConfigTemplateBuilder::new()
            .with_surface_type(if needs_surface { ConfigSurfaceTypes::PBUFFER } else { ConfigSurfaceTypes::empty() })
            .with_api(if request.es { Api::GLES3 } else { Api::OPENGL });
        // SAFETY: the template names no window.
        let config = unsafe { display.find_configs(template.build()) }?.next();
        let config = config.ok_or("the device has no such configuration")?;
        let one_pixel = SurfaceAttributesBuilder::<PbufferSurface>::new().build(NonZeroU32::MIN, NonZeroU32::MIN);
        // SAFETY: the configuration is the display's, and allows a pbuffer.
        let surface =
            needs_surface.then(|| unsafe { display.create_pbuffer_surface(&config, &one_pixel) }).transpose()?;

        let functions = display.egl();
        let api = if request.es { egl::OPENGL_ES_API } else { egl::OPENGL_API };
        let attributes = attributes(request);
        // SAFETY: the display is initialised, the configuration is its own, and the list ends in `NONE`.
        let raw = unsafe {
            if functions.BindAPI(api) == egl::FALSE {
                return Err(last_error(display, "eglBindAPI"));
            }
            functions.CreateContext(raw_display(display), raw_config(&config), egl::NO_CONTEXT, attributes.as_ptr())
        };
        if raw == egl::NO_CONTEXT {
            return Err(last_error(display, "eglCreateContext"));
        }
        Ok(Self { raw, api, surface, display: display.clone() })
    }
}

fn attributes(Request { es, major, minor, robust }: Request) -> Vec<i32> {
    let mut attributes = vec![egl::CONTEXT_MAJOR_VERSION, major.into(), egl::CONTEXT_MINOR_VERSION, minor.into()];
    if !es {
        attributes.extend([egl::CONTEXT_OPENGL_PROFILE_MASK, egl::CONTEXT_OPENGL_CORE_PROFILE_BIT]);
    }
    // These are the spellings that EGL 1.4 has too, in one extension for each API.
    match (robust, es) {
        (true, true) => attributes.extend([egl::CONTEXT_OPENGL_ROBUST_ACCESS_EXT, egl::TRUE]),
        (true, false) => attributes.extend([egl::CONTEXT_FLAGS_KHR, egl::CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR]),
        (false, _) => {}
    }
    attributes.into_iter().chain([egl::NONE]).map(u32::cast_signed).collect()
}

impl PlatformContext for Context {
    fn is_current(&self) -> bool {
        let functions = self.display.egl();
        // SAFETY: the API was bound before. EGL tells the current context of whichever is bound.
        unsafe {
            if functions.QueryAPI() != self.api {
                functions.BindAPI(self.api);
            }
            functions.GetCurrentContext() == self.raw
        }
    }

    fn make_current(&self) -> Result<(), Reason> {
        let surface = match self.surface.as_ref().map(Surface::raw_surface) {
            Some(RawSurface::Egl(surface)) => surface,
            _ => egl::NO_SURFACE,
        };
        // SAFETY: the context and the surface are the display's, and are alive.
        match unsafe { self.display.egl().MakeCurrent(raw_display(&self.display), surface, surface, self.raw) } {
            egl::FALSE => Err(last_error(&self.display, "eglMakeCurrent")),
            _ => Ok(()),
        }
    }

    fn function(&self, name: &CStr) -> *const c_void {
        self.display.get_proc_address(name)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let functions = self.display.egl();
        let display = raw_display(&self.display);
        // SAFETY: the context is the display's, and is destroyed once.
        unsafe {
            // EGL keeps a context for as long as it is current.
            if self.is_current() {
                functions.MakeCurrent(display, egl::NO_SURFACE, egl::NO_SURFACE, egl::NO_CONTEXT);
            }
            functions.DestroyContext(display, self.raw);
        }
    }
}

fn last_error(display: &Display, call: &str) -> Reason {
    // SAFETY: it takes nothing.
    format!("{call} failed with {:#x}", unsafe { display.egl().GetError() }).into()
}

// Which other variants glutin's handles have depends on the system and on the features that other crates ask of it.

#[allow(unreachable_patterns)]
fn raw_display(display: &Display) -> EGLDisplay {
    match display.raw_display() {
        RawDisplay::Egl(raw) => raw,
        _ => unreachable!("the display is EGL's"),
    }
}

#[allow(unreachable_patterns)]
fn raw_config(config: &Config) -> *const c_void {
    match config.raw_config() {
        RawConfig::Egl(raw) => raw,
        _ => unreachable!("the configuration is EGL's"),
    }
}
