//! WGL, through a window that is never shown. Only a window leads to the graphics card's driver, and to the extensions
//! that can ask for a version.

use std::{
    ffi::{CStr, c_void},
    io,
    num::{NonZeroIsize, NonZeroU32},
    ptr,
    rc::Rc,
};

use glutin::{
    api::wgl::{config::Config, context::PossiblyCurrentContext, display::Display, surface::Surface},
    config::ConfigTemplateBuilder,
    context::{ContextApi, ContextAttributesBuilder, GlProfile, Robustness, Version},
    display::GetGlDisplay,
    prelude::*,
    surface::{SurfaceAttributesBuilder, WindowSurface},
};
use raw_window_handle::{RawWindowHandle, Win32WindowHandle, WindowsDisplayHandle};
use windows_sys::{
    Win32::{
        System::LibraryLoader::GetModuleHandleW,
        UI::WindowsAndMessaging::{
            CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, RegisterClassW, WNDCLASSW, WS_CLIPCHILDREN,
            WS_CLIPSIBLINGS, WS_POPUP,
        },
    },
    w,
};

use super::{Gl, PlatformContext, Reason, Request, first_success};

pub(super) fn first_of(requests: &[Request]) -> Result<Gl, Reason> {
    let window = Rc::new(Window::hidden()?);
    // SAFETY: the window is alive, and its handle has the instance.
    let display = unsafe { Display::new(WindowsDisplayHandle::new().into(), Some(window.handle())) }?;
    // A window's pixel format can be set only once, so all the attempts share one.
    let template = ConfigTemplateBuilder::new().compatible_with_native_window(window.handle());
    // SAFETY: as above.
    let config = unsafe { display.find_configs(template.build()) }?.next().ok_or("the driver has no pixel format")?;
    let attempts = requests.iter().map(|&request| Gl::owning(Context::new(&window, &config, request)?));
    first_success(attempts, "no version was asked for")
}

// The fields are dropped in this order, each before what it stands on.
struct Context {
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    _window: Rc<Window>,
}

impl Context {
    fn new(window: &Rc<Window>, config: &Config, request: Request) -> Result<Self, Reason> {
        let version = Some(Version::new(request.major, request.minor));
        let attributes = match request.es {
            true => ContextAttributesBuilder::new().with_context_api(ContextApi::Gles(version)),
            false => ContextAttributesBuilder::new()
                .with_context_api(ContextApi::OpenGl(version))
                .with_profile(GlProfile::Core),
        };
        let robustness = if request.robust { Robustness::RobustNoResetNotification } else { Robustness::NotRobust };
        let attributes = attributes.with_robustness(robustness).build(Some(window.handle()));
        let one_pixel =
            SurfaceAttributesBuilder::<WindowSurface>::new().build(window.handle(), NonZeroU32::MIN, NonZeroU32::MIN);
        let display = config.display();
        // SAFETY: the window outlives both, by the order of the fields.
        let (context, surface) = unsafe {
            (display.create_context(config, &attributes)?, display.create_window_surface(config, &one_pixel)?)
        };
        Ok(Self { context: context.treat_as_possibly_current(), surface, _window: window.clone() })
    }
}

impl PlatformContext for Context {
    fn is_current(&self) -> bool {
        self.context.is_current()
    }

    fn make_current(&self) -> Result<(), Reason> {
        Ok(self.context.make_current(&self.surface)?)
    }

    fn function(&self, name: &CStr) -> *const c_void {
        self.context.display().get_proc_address(name)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // This leaves any other context current.
        _ = self.context.make_not_current_in_place();
    }
}

struct Window(Win32WindowHandle);

impl Window {
    fn hidden() -> io::Result<Self> {
        let name = w!("uniformly headless");
        let style = WS_POPUP | WS_CLIPSIBLINGS | WS_CLIPCHILDREN;
        // SAFETY: the name is a constant, and all else in a class may be zero. Registering it again fails and does no
        // harm, and any other failure shows when the window is made.
        let (instance, window) = unsafe {
            let instance = GetModuleHandleW(ptr::null());
            RegisterClassW(&WNDCLASSW {
                style: CS_OWNDC,
                lpfnWndProc: Some(DefWindowProcW),
                hInstance: instance,
                lpszClassName: name,
                ..std::mem::zeroed()
            });
            (instance, CreateWindowExW(0, name, name, style, 0, 0, 1, 1, 0, 0, instance, ptr::null()))
        };
        let mut handle = Win32WindowHandle::new(NonZeroIsize::new(window).ok_or_else(io::Error::last_os_error)?);
        handle.hinstance = NonZeroIsize::new(instance);
        Ok(Self(handle))
    }

    fn handle(&self) -> RawWindowHandle {
        self.0.into()
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: the window is ours, and this is the thread that made it.
        unsafe { DestroyWindow(self.0.hwnd.get()) };
    }
}
