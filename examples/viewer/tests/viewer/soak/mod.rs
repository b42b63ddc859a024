//! The soak test: it draws many frames with every event that could leak, and fails if memory or GPU objects grow.

mod counting;
mod streaming;

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicIsize, Ordering::Relaxed},
};

use anyhow::Result;
use uniformly::{Gl, Gpu, glam::uvec2};
use uniformly_tests::{
    on, on_vulkan,
    recorder::{Calls, record},
    vulkan::objects_kept,
};
use uniformly_viewer::{Antialiasing, Camera, Renderer, Scene, model::Model};

use self::{counting::CountingPass, streaming::Stream};
use crate::published;

#[test]
fn a_short_soak_stays_flat() {
    on(Gl::headless, |gl| soak(gl, 8, 100, false));
    on_vulkan(|vulkan| soak(vulkan, 8, 100, false));
}

#[test]
#[ignore = "slow: tests/soak runs it"]
fn a_long_soak_on_opengl_stays_flat() {
    on(Gl::headless, |gl| soak(gl, 200, 500, true));
}

#[test]
#[ignore = "slow: tests/soak runs it"]
fn a_long_soak_on_vulkan_stays_flat() {
    on_vulkan(|vulkan| soak(vulkan, 200, 500, true));
}

/// Runs rounds of `frames` frames, a multiple of 100. Every round has the same events, so nothing has a reason to grow.
fn soak(gpu: &mut Gpu, rounds: u64, frames: u64, with_viewer: bool) {
    let mut counting_pass = CountingPass::new().unwrap();
    let mut stream = Stream::new(gpu).unwrap();
    let mut viewer = with_viewer.then(|| Renderer::new(gpu).unwrap());
    let mut objects = 0;
    let mut readings = Vec::with_capacity(rounds as usize);
    for round in 0..rounds {
        let calls = record(|| {
            counting_pass.round(gpu, round, frames).unwrap();
            stream.round(gpu, frames).unwrap();
            if let Some(renderer) = viewer.as_mut().filter(|_| round % 4 == 0) {
                viewer_round(gpu, renderer, round / 4).unwrap();
            }
            gpu.free_unused().unwrap();
            if let Some(mut vulkan) = gpu.as_vulkan() {
                vulkan.finish().unwrap();
            }
        });
        objects += net_objects(&calls);
        assert!(objects > 0, "some call that makes objects is not counted, which could hide a leak");
        // The record of calls is on the heap, and must not count as growth.
        drop(calls);
        readings.push([objects, HEAP_BYTES.load(Relaxed), resident_bytes()]);
    }
    // How many of Vulkan's frames in flight ever overlap is up to the scheduler, and each keeps up to four objects.
    let pooled = if gpu.as_vulkan().is_some() { 3 * 4 } else { 0 };
    // The first quarter fills the pools and the driver's caches.
    let (early, late) = readings[readings.len() / 4..].split_at(readings.len() / 4);
    for (index, (name, slack)) in
        [("GPU objects", pooled), ("heap bytes", 4 << 10), ("resident bytes", 8 << 20)].into_iter().enumerate()
    {
        let [early, late] = [early, late].map(|part| part.iter().map(|reading| reading[index]).max().unwrap());
        println!("{name}: at most {early} in the second quarter, and {late} in the second half");
        assert!(late <= early + slack, "{name} grew");
    }
}

/// Loads a textured model, a skinned one and a city anew, and draws each with all of the viewer's passes at two sizes.
fn viewer_round(gpu: &mut Gpu, renderer: &mut Renderer, round: u64) -> Result<()> {
    renderer.set_timing(true);
    renderer.shadows.settings.resolution = 64;
    renderer.settings.motion_blur = true;
    renderer.settings.antialiasing = [Antialiasing::Taa, Antialiasing::Msaa][round as usize % 2];
    let textured = Model::open(&published("glTF2/BoxTextured-glTF-Binary/BoxTextured.glb"))?;
    let skinned = Model::open(&published("glTF2/simple_skin/simple_skin.gltf"))?;
    for (index, model) in (3 * round..).zip([Model::city(20), skinned, textured]) {
        let mut scene = Scene::new(gpu, model)?;
        for step in 0..3 {
            scene.advance_to(gpu, step as f32)?;
            let size = uvec2(12 + step as u32 / 2, 8);
            renderer.draw(gpu, &scene, &Camera::framing(scene.focus), 4 * index + step, size)?;
        }
    }
    Ok(())
}

/// The number of objects created, minus those destroyed, on either API. glow creates or deletes one object in each call.
fn net_objects(calls: &Calls) -> isize {
    let made = calls.count("glGen") - calls.count("glGenerate") + calls.count("glCreate") + calls.count("glFenceSync");
    objects_kept(calls) + made as isize - calls.count("glDelete") as isize
}

/// The process's resident memory, which includes the driver's.
fn resident_bytes() -> isize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    1024 * line.trim_end_matches("kB").trim().parse::<isize>().unwrap()
}

static HEAP_BYTES: AtomicIsize = AtomicIsize::new(0);

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_BYTES.fetch_add(layout.size() as isize, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP_BYTES.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}
