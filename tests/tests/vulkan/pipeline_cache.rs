//! A stored pipeline cache reaches the driver only if it is whole, and is that device's.

use std::cell::Cell;

use uniformly::{
    Values, Vulkan,
    ash::{self, vk},
    glam::Vec4,
    vulkan::Raw,
};
use uniformly_tests::{recorder::record, vulkan::*, *};

fn stored_cache() -> Vec<u8> {
    let mut vulkan = Vulkan::headless().unwrap();
    pixel(&mut vulkan, &mut shader(Values::new(), "", "vec4(1)"));
    vulkan.pipeline_cache().unwrap()
}

#[track_caller]
fn assert_ignored(vulkan: &mut Vulkan, bytes: &[u8]) {
    // SAFETY: the bytes are not forged.
    let calls = record(|| assert!(!unsafe { vulkan.load_pipeline_cache(bytes) }.unwrap()));
    assert_eq!(calls.names(), [""; 0]);
}

#[test]
fn a_stored_cache_goes_into_the_one_that_pipelines_are_made_with() {
    // These bytes lie at an odd address, as a part of a file may.
    let file = [vec![0], stored_cache()].concat();
    on_vulkan(|vulkan| {
        let calls = record(|| {
            // SAFETY: the bytes are not forged.
            assert!(unsafe { vulkan.load_pipeline_cache(&file[1..]) }.unwrap());
            assert_eq!(pixel(vulkan, &mut shader(Values::new(), "", "vec4(1)")), Vec4::ONE);
        });
        let cache_of = |name| calls.named(name).next().unwrap().arguments[1];
        assert_eq!(cache_of("vkCreateGraphicsPipelines"), cache_of("vkMergePipelineCaches"));
    });
}

#[test]
fn bytes_that_are_damaged_cut_or_lengthened_never_reach_the_driver() {
    let stored = stored_cache();
    on_vulkan(|vulkan| {
        for index in 0..stored.len() {
            assert_ignored(vulkan, &stored[..index]);
            let mut damaged = stored.clone();
            damaged[index] ^= 1 << (index % 8);
            assert_ignored(vulkan, &damaged);
        }
        assert_ignored(vulkan, &[&stored[..], &[0]].concat());
        assert_eq!(pixel(vulkan, &mut shader(Values::new(), "", "vec4(1)")), Vec4::ONE);
    });
}

#[test]
fn the_cache_of_another_version_of_the_driver_never_reaches_this_one() {
    thread_local! {
        static REAL: Cell<Option<vk::PFN_vkGetPhysicalDeviceProperties>> = const { Cell::new(None) };
    }
    unsafe extern "system" fn newer(device: vk::PhysicalDevice, properties: *mut vk::PhysicalDeviceProperties) {
        // SAFETY: the caller keeps the rules of the real function.
        unsafe {
            REAL.get().unwrap()(device, properties);
            (*properties).driver_version += 1;
        }
    }
    let update_driver = |raw: &mut Raw| {
        let instance = &raw.instance;
        let mut functions = instance.fp_v1_0().clone();
        REAL.set(Some(std::mem::replace(&mut functions.get_physical_device_properties, newer)));
        let (v1_1, v1_3) = (instance.fp_v1_1().clone(), instance.fp_v1_3().clone());
        raw.instance = ash::Instance::from_parts_1_3(instance.handle(), functions, v1_1, v1_3);
    };
    let stored = stored_cache();
    on_vulkan_with(update_driver, |vulkan| assert_ignored(vulkan, &stored));
}
