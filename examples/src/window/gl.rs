//! A window with an OpenGL context, through glutin.

use std::num::NonZeroU32;

use anyhow::{Context, Result};
use glutin::{
    config::ConfigTemplateBuilder,
    context::{ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Robustness, Version},
    display::{Display, DisplayApiPreference},
    prelude::*,
    surface::{Surface, SwapInterval, WindowSurface},
};
use glutin_winit::GlWindow as _;
use uniformly::{Encoding, Gl, Target, glam::Vec4};
use winit::{
    event_loop::ActiveEventLoop,
    raw_window_handle::HasDisplayHandle,
    window::{Window, WindowAttributes},
};

// The fields are dropped in this order, so each one goes before the objects that it depends on.
pub struct GlWindow {
    pub gl: Gl,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    pub window: Window,
}

impl GlWindow {
    pub fn open(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self> {
        #[cfg(target_os = "macos")]
        let platform = DisplayApiPreference::Cgl;
        #[cfg(not(target_os = "macos"))]
        let platform = DisplayApiPreference::Egl;
        // SAFETY: the handle is that of the event loop, which outlives this window.
        let display = unsafe { Display::new(event_loop.display_handle()?.as_raw(), platform) }?;
        // SAFETY: the template names no native window.
        let mut configs = unsafe { display.find_configs(ConfigTemplateBuilder::new().with_depth_size(0).build()) }?;
        let config = configs.next().context("the driver has no configuration for a window")?;
        let window = glutin_winit::finalize_window(event_loop, attributes, &config)?;

        let create_context = |api| {
            let create = |robustness| {
                let attributes = ContextAttributesBuilder::new().with_context_api(api).with_profile(GlProfile::Core);
                // SAFETY: the attributes name no native window.
                unsafe { display.create_context(&config, &attributes.with_robustness(robustness).build(None)) }
            };
            create(Robustness::RobustNoResetNotification).or_else(|_| create(Robustness::NotRobust))
        };
        let context = create_context(ContextApi::OpenGl(Some(Version::new(3, 3))))
            .or_else(|_| create_context(ContextApi::Gles(Some(Version::new(3, 0)))))?;
        let surface_attributes = window.build_surface_attributes(Default::default())?;
        // SAFETY: the window outlives the surface, by the order of the fields.
        let surface = unsafe { display.create_window_surface(&config, &surface_attributes) }?;
        let context = context.make_current(&surface)?;
        // Without vsync the frames only come faster.
        _ = surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN));

        // SAFETY: the context is current, and stays so, since this thread makes no other.
        let gl = unsafe { Gl::from_loader(|name| display.get_proc_address(name)) }?;
        Ok(Self { gl, surface, context, window })
    }

    /// Clears the window to black, calls `draw`, and presents the frame. The window applies no sRGB encoding.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Gl, &Target) -> Result<()>) -> Result<()> {
        self.window.resize_surface(&self.surface, &self.context);
        let target = Target::window(super::size_of_window(&self.window), Encoding::Plain);
        target.clear(&mut self.gl, Vec4::W, 1.0)?;
        draw(&mut self.gl, &target)?;
        self.window.pre_present_notify();
        Ok(self.surface.swap_buffers(&self.context)?)
    }
}
