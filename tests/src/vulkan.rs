//! Vulkan devices for tests: validated, and behind the recording layer.

use std::cell::RefCell;

use uniformly::{Vulkan, vulkan::Options};

use crate::recorder;

thread_local!(static MESSAGES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

/// Runs `test` on a new device of its own. Any message of the validation layer fails it, those about leaks included.
pub fn on_validated_device(test: impl FnOnce(&mut Vulkan)) {
    let validation = |message: &str| {
        println!("{message}");
        MESSAGES.with_borrow_mut(|messages| messages.push(message.to_owned()));
    };
    // SAFETY: there are no extensions.
    let mut host =
        unsafe { Vulkan::with_options(Options { validation: Some(validation), ..Options::default() }) }.unwrap();
    println!("on {}", host.name());
    test(&mut host);
    drop(host);
    assert_eq!(MESSAGES.take().len(), 0, "messages of the validation layer");
}

/// A guest on the host's device, through the recording layer. It must be dropped first, when its frames have finished.
pub fn guest_of(host: &Vulkan) -> Vulkan {
    // SAFETY: as said.
    unsafe { Vulkan::from_raw(recorder::wrap_device(host.raw().unwrap())) }.unwrap()
}

/// Runs `test` on a validated device, through the recording layer.
pub fn on_vulkan(test: impl FnOnce(&mut Vulkan)) {
    on_validated_device(|host| {
        let work = |vulkan: &mut Vulkan| {
            test(vulkan);
            Ok(())
        };
        // SAFETY: the host does not use its queue.
        unsafe { guest_of(host).with_queue(host.queue().unwrap(), work) }.unwrap();
    });
}
