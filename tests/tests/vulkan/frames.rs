//! Frames in flight keep their own values and resources, with bounded memory and no needless waiting.

use uniformly::{
    Attachments, Block, Format, Sampler2D, Sampling, Shader, Storage, Target, Timer, Uniforms, Values, Vulkan,
    glam::{UVec2, Vec4, uvec2, vec4},
};
use uniformly_tests::{recorder::record, vulkan::*, *};

#[derive(Uniforms, Default)]
struct Number {
    number: u32,
}

#[derive(Uniforms, Default)]
struct Numbers {
    #[uniform(push)]
    pushed: u32,
    loose: u32,
    block: Block<Number>,
    storage: Storage<Number>,
}

const GREEN: Vec4 = vec4(0.0, 1.0, 0.0, 1.0);
const RED: Vec4 = vec4(1.0, 0.0, 0.0, 1.0);

/// When the host tells the backend that a frame has finished.
#[derive(PartialEq)]
enum Retire {
    AfterItsFence,
    /// Retiring a frame before it has run lets the next frame overwrite its values.
    TooEarly,
}

/// Draws one pixel in each frame. It is green if the frame's number arrived through all four fields of [`Numbers`].
fn numbered_frames(frames: u32, retire: Retire) -> Vec<Vec4> {
    let mut pixels = Vec::new();
    on_host(|host, guest| {
        let all_equal = "block.number == pushed && loose == pushed && storage.number == pushed";
        let mut numbers = shader(
            Numbers::default(),
            "#include <uniforms>",
            &format!("{all_equal} ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1)"),
        );
        let target = host.lend_queue(guest, |gpu| Target::new(gpu, uvec2(frames, 1), Format::Rgba8));
        for frame in 0..frames {
            numbers.pushed = frame;
            numbers.loose = frame;
            numbers.block.set_number(frame);
            numbers.storage.set_number(frame);
            let (id, drawn) =
                host.frame(guest, |vulkan| numbers.draw(vulkan, &target.region(uvec2(frame, 0), UVec2::ONE)));
            drawn.unwrap();
            if retire == Retire::TooEarly {
                // SAFETY: this breaks the contract on purpose. Values are overwritten, but nothing is freed.
                unsafe { guest.retire(id) };
            }
        }
        pixels = host.lend_queue(guest, |gpu| target.read(gpu));
    });
    pixels
}

#[test]
fn with_three_frames_in_flight_each_sees_its_own_values() {
    assert_eq!(numbered_frames(1000, Retire::AfterItsFence), [GREEN; 1000]);
}

#[test]
fn frames_that_are_retired_too_early_see_a_later_frames_values() {
    assert_eq!(numbered_frames(3, Retire::TooEarly), [RED, RED, GREEN]);
}

#[test]
fn what_a_frame_uses_outlives_its_handles() {
    on_host(|host, guest| {
        let target = host.lend_queue(guest, |gpu| Target::new(gpu, uvec2(12, 1), Format::Rgba8));
        for frame in 0..12 {
            host.record_frame(guest, |vulkan| {
                let map = solid(vulkan, [frame; 4]);
                let pixel = target.region(uvec2(frame.into(), 0), UVec2::ONE);
                copy_shader(map).draw(vulkan, &pixel)?;
                vulkan.free_unused()
            });
        }
        let pixels = host.lend_queue(guest, |gpu| target.read(gpu));
        assert!(pixels.into_iter().map(|pixel| bytes(pixel)[0]).eq(0..12));
    });
}

#[derive(Uniforms, Default)]
struct Copy {
    source: Sampler2D,
    number: u32,
    block: Block<Number>,
}

/// One pass fills a multisampled target, and a second samples that target with mipmaps.
struct Scene {
    targets: [Target; 2],
    fill: Shader<Values>,
    copy: Shader<Copy>,
}

impl Scene {
    fn new(gpu: &mut Vulkan) -> uniformly::Result<Self> {
        let first = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth32F), samples: 4 };
        let targets = [Target::with(gpu, UVec2::ONE, first)?, Target::new(gpu, UVec2::ONE, Format::Rgba32F)?];
        let copy = Copy { source: targets[0].sampler_with(Sampling::TRILINEAR), ..Copy::default() };
        let copy = shader(copy, "#include <uniforms>", "vec4(texture(source, uv).x, number, block.number, 0)");
        Ok(Self { targets, fill: shader(Values::new(), "", "vec4(1)"), copy })
    }

    fn draw(&mut self, gpu: &mut Vulkan, frame: u32, size: UVec2) -> uniformly::Result<()> {
        for target in &mut self.targets {
            target.resize(gpu, size)?;
        }
        self.copy.set_number(frame);
        self.copy.block.set_number(frame);
        self.fill.draw(gpu, &self.targets[0])?;
        self.copy.draw(gpu, &self.targets[1])
    }
}

#[test]
fn a_steady_frame_makes_nothing_and_in_the_hosts_buffer_neither_submits_nor_waits() {
    on_host(|host, guest| {
        let mut scene = host.lend_queue(guest, Scene::new);
        let mut frames = |count| {
            record(|| {
                for id in 0..count {
                    host.record_frame(guest, |vulkan| scene.draw(vulkan, id, uvec2(4, 4)));
                }
            })
        };
        frames(8);
        let names = frames(20).names();
        assert!(names.contains(&"vkCmdDraw") && names.iter().all(|name| name.starts_with("vkCmd")), "{names:?}");
    });
}

#[test]
fn frames_that_the_backend_submits_wait_only_for_their_fences() {
    on_vulkan(|vulkan| {
        let mut scene = Scene::new(vulkan).unwrap();
        let calls = record(|| {
            for frame in 0..30 {
                scene.draw(vulkan, frame, uvec2(4, 4)).unwrap();
                vulkan.submit().unwrap();
            }
        });
        assert_eq!([calls.count("vkQueueSubmit"), calls.count("vkQueueWait"), calls.count("vkDeviceWait")], [30, 0, 0]);
        assert!(calls.count("vkCreateCommandPool") <= 3);
        assert_eq!(scene.targets[1].read(vulkan).unwrap()[0], vec4(1.0, 29.0, 29.0, 0.0));
    });
}

/// The state of memory after a thousand frames.
#[derive(Debug)]
struct Round {
    objects_kept: isize,
    resident_bytes: usize,
}

fn resident_bytes() -> usize {
    let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
    4096 * pages.split(' ').nth(1).unwrap().parse::<usize>().unwrap()
}

#[test]
fn over_ten_thousand_frames_with_resizes_memory_is_flat() {
    // The validation layer is left out, because its own records grow. Other tests here validate the same frames.
    let host = Vulkan::headless().unwrap();
    let work = |vulkan: &mut Vulkan| {
        let mut scene = Scene::new(vulkan)?;
        let mut run_a_round = || {
            let calls = record(|| {
                for frame in 0..1000 {
                    // The loop never submits, so the backend must do so by itself.
                    scene.draw(vulkan, frame, uvec2(1 + frame / 5 % 40, 1 + frame / 5 % 25)).unwrap();
                }
                vulkan.finish().unwrap();
            });
            assert!(calls.count("vkQueueSubmit") > 5);
            Round { objects_kept: objects_kept(&calls), resident_bytes: resident_bytes() }
        };
        let rounds: Vec<_> = (0..10).map(|_| run_a_round()).collect();
        println!("{rounds:?}");
        let objects = rounds[3..].iter().map(|round| round.objects_kept);
        let growth = rounds[9].resident_bytes.saturating_sub(rounds[2].resident_bytes);
        // Whether a second and a third frame ever overlap the first is up to the scheduler, and each keeps up to four objects.
        assert!(objects.sum::<isize>() <= 2 * 4 && growth < 8 << 20, "{rounds:?}");
        Ok(())
    };
    // SAFETY: the host does not use its queue.
    unsafe { guest_of(&host).with_queue(host.queue().unwrap(), work) }.unwrap();
}

#[test]
fn resizing_in_flight_is_valid() {
    on_host(|host, guest| {
        let mut scene = host.lend_queue(guest, Scene::new);
        for frame in 0..40 {
            host.record_frame(guest, |vulkan| scene.draw(vulkan, frame, uvec2(frame / 2 % 5, 3)));
        }
        assert_eq!(host.lend_queue(guest, |gpu| scene.targets[1].read(gpu)), [vec4(1.0, 39.0, 39.0, 0.0); 12]);
    });
}

#[test]
fn a_fence_in_a_frame_of_the_hosts_is_signalled_by_retiring_that_frame() {
    on_host(|host, guest| {
        let (_, fence) = host.frame(guest, |vulkan| {
            let fence = vulkan.fence().unwrap();
            assert!(!fence.is_ready(vulkan).unwrap());
            assert_says(fence.wait(vulkan).unwrap_err(), &["outside `record`"]);
            fence
        });
        // The host keeps three frames in flight, and retires the oldest before it records another.
        for _ in 0..3 {
            _ = host.frame(guest, |_| ());
        }
        assert!(fence.is_ready(guest).unwrap());
    });
}

#[test]
fn timers_in_frames_of_the_hosts_neither_submit_nor_wait_and_are_ready_once_retired() {
    on_host(|host, guest| {
        let mut scene = host.lend_queue(guest, Scene::new);
        let across_frames = host.record_frame(guest, |vulkan| Timer::start(vulkan));
        let mut inner = None;
        let calls = record(|| {
            host.record_frame(guest, |vulkan| {
                let timer = Timer::start(vulkan)?;
                scene.draw(vulkan, 0, uvec2(64, 64))?;
                assert_eq!(inner.insert(timer.stop(vulkan)?).poll(vulkan)?, None);
                Ok(())
            })
        });
        assert_eq!(calls.count("vkQueue") + calls.count("vkWait"), 0);
        let outer = host.record_frame(guest, |vulkan| across_frames.stop(vulkan));
        for _ in 0..3 {
            _ = host.frame(guest, |_| ());
        }
        let [inner, outer] = [inner.unwrap(), outer].map(|time| time.poll(guest).unwrap().unwrap());
        assert!(!inner.is_zero() && inner <= outer, "{inner:?} in {outer:?}");
    });
}

#[test]
fn a_mesh_buffer_outlives_a_reset_after_loss() {
    on_vulkan(|vulkan| {
        let buffer = uniformly::vulkan::MeshBuffer::new(vulkan, &[0; 16]).unwrap();
        vulkan.reset_after_loss();
        pixel(vulkan, &mut shader(Values::new(), "", "vec4(1)"));
        vulkan.finish().unwrap();
        // SAFETY: the buffer is promised to be alive. If it is not, the validation layer fails the test.
        let requirements = unsafe { vulkan.raw().unwrap().device.get_buffer_memory_requirements(buffer.raw()) };
        assert!(requirements.size >= 16);
    });
}
