//! A window with an OpenGL context, through glutin: CGL on macOS, WGL on Windows, and EGL elsewhere.

use std::{
    cell::RefCell,
    ffi::{CStr, c_void},
    num::NonZeroU32,
    rc::{Rc, Weak},
};

use glam::UVec2;
use glutin::{
    config::{ColorBufferType, Config, ConfigTemplateBuilder},
    context::{ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Robustness, Version},
    display::{Display, DisplayApiPreference, GetGlDisplay},
    prelude::*,
    surface::{self, Surface, SurfaceAttributesBuilder, SwapInterval},
};
use winit::{
    event_loop::{ActiveEventLoop, OwnedDisplayHandle},
    raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawWindowHandle},
    window::{Window, WindowAttributes},
};

use super::{
    Gl,
    owned::{PlatformContext, Reason, Request, first_success, no_driver, requests},
};
use crate::{
    backend::Turn,
    error::Result,
    gpu::{
        Encoding, Gpu, Target,
        window_surface::{WindowSurface, pixel_size, refused},
    },
};

pub(crate) struct GlWindow {
    gl: Gl,
    native: Rc<Native>,
    /// The size that the surface was last given.
    size: UVec2,
}

// The fields are dropped in this order, so each one goes before the objects that it depends on.
struct Native {
    /// It is `None` while the program is suspended.
    surface: RefCell<Option<Surface<surface::WindowSurface>>>,
    context: PossiblyCurrentContext,
    config: Config,
    window: Window,
    _connection: OwnedDisplayHandle,
}

impl GlWindow {
    pub fn open(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self> {
        // Even an attempt that fails may change which context is current.
        Turn::advance();
        let native = Rc::new(Native::open(event_loop, attributes).map_err(no_driver)?);
        let gl = Gl::owning(Rc::downgrade(&native)).map_err(no_driver)?;
        Ok(Self { gl, native, size: UVec2::ZERO })
    }
}

impl WindowSurface for GlWindow {
    fn gpu(&self) -> Gpu {
        self.gl.share()
    }

    fn window(&self) -> &Window {
        &self.native.window
    }

    fn prepare(&mut self) -> Result<Option<UVec2>> {
        let native = &self.native;
        let size = pixel_size(&native.window);
        let (Some(width), Some(height)) = (NonZeroU32::new(size.x), NonZeroU32::new(size.y)) else { return Ok(None) };
        if native.surface.borrow().is_none() {
            native.create_surface().map_err(|reason| refused("draw to the window again", reason))?;
        }
        if size != self.size
            && let Some(surface) = &*native.surface.borrow()
        {
            surface.resize(&native.context, width, height);
        }
        self.size = size;
        Ok(Some(size))
    }

    fn present(&mut self, draw: &mut dyn FnMut(&mut Gpu, &Target) -> Result<()>) -> Result<()> {
        // The draw also makes the context current, as swapping needs it to be.
        draw(&mut self.gl, &Target::window(self.size, Encoding::Plain))?;
        let Some(surface) = &*self.native.surface.borrow() else { return Ok(()) };
        self.native.window.pre_present_notify();
        surface.swap_buffers(&self.native.context).map_err(|reason| refused("show the frame", reason))
    }

    fn suspend(&mut self) {
        self.native.destroy_surface();
    }
}

impl Native {
    fn open(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self, Reason> {
        let connection = event_loop.owned_display_handle();
        // WGL finds its configurations through a window, and X11 needs the configuration to make one.
        let (window, config) = if cfg!(windows) {
            let window = event_loop.create_window(attributes)?;
            let config = choose_config(&connection, Some(&window))?;
            (window, config)
        } else {
            let config = choose_config(&connection, None)?;
            (glutin_winit::finalize_window(event_loop, attributes, &config)?, config)
        };
        let attempts = requests(false).chain(requests(true)).map(|request| create_context(&config, &window, request));
        let context = first_success(attempts, "no version was asked for")?;
        let native = Self { surface: RefCell::new(None), context, config, window, _connection: connection };
        native.create_surface()?;
        Ok(native)
    }

    fn create_surface(&self) -> Result<(), Reason> {
        let [width, height] =
            pixel_size(&self.window).to_array().map(|side| side.try_into().unwrap_or(NonZeroU32::MIN));
        let attributes =
            SurfaceAttributesBuilder::<surface::WindowSurface>::new().build(handle_of(&self.window)?, width, height);
        // SAFETY: the native window outlives the surface, which goes first in a drop and when Android suspends us.
        let surface = unsafe { self.config.display().create_window_surface(&self.config, &attributes) }?;
        Turn::advance();
        self.context.make_current(&surface)?;
        // Without vsync the frames only come faster.
        _ = surface.set_swap_interval(&self.context, SwapInterval::Wait(NonZeroU32::MIN));
        self.surface.replace(Some(surface));
        Ok(())
    }

    fn destroy_surface(&self) {
        Turn::advance();
        // EGL keeps a surface and a context for as long as they are current.
        if self.context.is_current() {
            _ = self.context.make_not_current_in_place();
        }
        self.surface.take();
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        self.destroy_surface();
    }
}

// The device holds the context weakly, so that a `Gpu` that is kept does not keep the window open.
impl PlatformContext for Weak<Native> {
    const HAS_WINDOW: bool = true;

    fn is_current(&self) -> bool {
        self.upgrade().is_some_and(|native| native.context.is_current())
    }

    fn make_current(&self) -> Result<(), Reason> {
        let native = self.upgrade().ok_or("its window has closed")?;
        let surface = native.surface.borrow();
        Ok(native.context.make_current(surface.as_ref().ok_or("its window is suspended")?)?)
    }

    fn function(&self, name: &CStr) -> *const c_void {
        self.upgrade().map_or(std::ptr::null(), |native| native.config.display().get_proc_address(name))
    }
}

fn handle_of(window: &Window) -> Result<RawWindowHandle, Reason> {
    Ok(window.window_handle().map_err(|reason| reason.to_string())?.as_raw())
}

/// The plainest configuration with 8-bit colour. Depth and samples are the screen's, which is a target of ours.
fn choose_config(connection: &OwnedDisplayHandle, window: Option<&Window>) -> Result<Config, Reason> {
    let window = window.map(handle_of).transpose()?;
    #[cfg(target_os = "macos")]
    let platform = DisplayApiPreference::Cgl;
    #[cfg(windows)]
    let platform = DisplayApiPreference::WglThenEgl(window);
    #[cfg(not(any(target_os = "macos", windows)))]
    let platform = DisplayApiPreference::Egl;

    let mut template = ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(0).with_stencil_size(0);
    if let Some(window) = window {
        template = template.compatible_with_native_window(window);
    }
    let connection = connection.display_handle().map_err(|reason| reason.to_string())?;
    // SAFETY: the connection and the window are alive, and `Native` keeps both for as long as the display.
    let display = unsafe { Display::new(connection.as_raw(), platform) }?;
    // SAFETY: the window that the template names, if any, is alive.
    let configs = unsafe { display.find_configs(template.build()) }?;
    let bytes = Some(ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
    let plainest = configs.min_by_key(|config| {
        let extras = [config.num_samples(), config.alpha_size(), config.depth_size()];
        (!config.hardware_accelerated(), config.color_buffer_type() != bytes, extras)
    });
    Ok(plainest.ok_or("the driver has no configuration for a window")?)
}

fn create_context(config: &Config, window: &Window, request: Request) -> Result<PossiblyCurrentContext, Reason> {
    let version = Some(Version::new(request.major, request.minor));
    let robustness = if request.robust { Robustness::RobustNoResetNotification } else { Robustness::NotRobust };
    let attributes = ContextAttributesBuilder::new().with_robustness(robustness);
    let attributes = if request.es {
        attributes.with_context_api(ContextApi::Gles(version))
    } else {
        attributes.with_context_api(ContextApi::OpenGl(version)).with_profile(GlProfile::Core)
    };
    // SAFETY: the window is alive, and `Native` keeps it for as long as the context.
    let context = unsafe { config.display().create_context(config, &attributes.build(Some(handle_of(window)?))) }?;
    Ok(context.treat_as_possibly_current())
}
