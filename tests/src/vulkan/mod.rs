//! Vulkan devices for tests, with the validation layer and the recording layer.
//!
//! One `Vulkan` owns each device. The test gets a second one, the guest, which borrows the device as a user's would.

mod host;

use std::cell::RefCell;

pub use host::Host;
use uniformly::{
    Vulkan,
    vulkan::{Options, Raw},
};

use crate::{
    apis::{choose_pass_stage, is_swiftshader},
    recorder::{self, Calls},
};

thread_local! {
    /// The messages of the validation layer.
    static MESSAGES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Runs `test` on a new device of its own. Any message of the validation layer fails it, those about leaks included.
pub fn on_validated_device(test: impl FnOnce(&mut Vulkan)) {
    let validation = |message: &str| {
        // The first few messages tell the cause, and the rest would bury it.
        if MESSAGES.with_borrow(Vec::len) < 5 {
            println!("{message}");
        }
        MESSAGES.with_borrow_mut(|messages| messages.push(message.to_owned()));
    };
    // SAFETY: the options ask for no extension.
    let mut host =
        unsafe { Vulkan::with_options(Options { validation: Some(validation), ..Options::default() }) }.unwrap();
    println!("on {}", host.name());
    assert!(!is_swiftshader() || host.name().contains("SwiftShader"), "the device is not SwiftShader");
    test(&mut host);
    drop(host);
    assert_eq!(MESSAGES.take().len(), 0, "messages of the validation layer");
}

/// Makes a guest on the device of `host`, through the recording layer.
///
/// The guest must be dropped before `host`, and after its own frames have finished.
pub fn guest_of(host: &Vulkan) -> Vulkan {
    // SAFETY: the handles are those of a live device, and the caller drops the guest first.
    unsafe { Vulkan::from_raw(recorder::wrap_device(host.raw().unwrap())) }.unwrap()
}

/// Runs `test` on a validated device, through the recording layer.
pub fn on_vulkan(test: impl FnOnce(&mut Vulkan)) {
    on_vulkan_with(|_| (), test);
}

/// Runs `test` as [`on_vulkan`] does, after `claim` has changed what the backend is told about the device.
///
/// `claim` must promise nothing that the real device lacks.
pub fn on_vulkan_with(claim: impl FnOnce(&mut Raw), test: impl FnOnce(&mut Vulkan)) {
    on_validated_device(|host| {
        let mut raw = recorder::wrap_device(host.raw().unwrap());
        claim(&mut raw);
        let work = |vulkan: &mut Vulkan| {
            choose_pass_stage(vulkan);
            test(vulkan);
            Ok(())
        };
        // SAFETY: the device can do what is claimed, and the host does not use its queue.
        unsafe { Vulkan::from_raw(raw).unwrap().with_queue(host.queue().unwrap(), work) }.unwrap();
    });
}

/// Runs `test` with a [`Host`] that records and submits frames itself, and with a guest on the same device.
pub fn on_host(test: impl FnOnce(&mut Host, &mut Vulkan)) {
    on_validated_device(|owner| {
        let mut guest = guest_of(owner);
        let mut host = Host::new(owner);
        test(&mut host, &mut guest);
        // Dropping the host waits for its frames, which must finish before the guest goes.
        drop(host);
    });
}

/// How many objects the calls created, less those that they freed.
pub fn objects_kept(calls: &Calls) -> isize {
    let made = calls.count("vkCreate") + calls.count("vkAllocateMemory");
    // Freeing a null handle does nothing.
    let freed = calls.named("vkDestroy").chain(calls.named("vkFreeMemory")).filter(|call| call.arguments[1] != 0);
    made as isize - freed.count() as isize
}
