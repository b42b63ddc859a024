//! Frames in flight, and what they cost in memory and in waiting.

use uniformly::{
    Attachments, Block, Format, Sampler2D, Sampling, Shader, Storage, Target, Uniforms, Values, Vulkan,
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

/// Each frame's pixel is green if its number arrived by all four ways.
fn numbered_frames(frames: u32, share_memory: bool) -> Vec<Vec4> {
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
            (numbers.pushed, numbers.loose) = (frame, frame);
            numbers.block.set_number(frame);
            numbers.storage.set_number(frame);
            let (id, drawn) = host.frame(guest, |rec| numbers.draw(rec, &target.region(uvec2(frame, 0), UVec2::ONE)));
            drawn.unwrap();
            if share_memory {
                // SAFETY: it is not: the frame has not run, and the next will overwrite its values. Nothing is freed.
                unsafe { guest.retire(id) };
            }
        }
        pixels = host.lend_queue(guest, |gpu| target.read(gpu));
    });
    pixels
}

#[test]
fn with_three_frames_in_flight_each_sees_its_own_values() {
    assert_eq!(numbered_frames(1000, false), [GREEN; 1000]);
}

#[test]
fn frames_that_are_made_to_share_their_memory_do_not() {
    assert_eq!(numbered_frames(3, true), [RED, RED, GREEN]);
}

#[test]
fn what_a_frame_uses_outlives_its_handles() {
    on_host(|host, guest| {
        let target = host.lend_queue(guest, |gpu| Target::new(gpu, uvec2(12, 1), Format::Rgba8));
        for frame in 0..12 {
            let (_, drawn) = host.frame(guest, |rec| {
                let map = Values::new().with("map", solid(rec, [frame; 4]));
                let pixel = target.region(uvec2(frame.into(), 0), UVec2::ONE);
                shader(map, "uniform sampler2D map;", "texture(map, uv)").draw(rec, &pixel)?;
                rec.free_unused()
            });
            drawn.unwrap();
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

/// Two passes, through a target with several samples and mipmaps.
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
        self.targets.iter_mut().try_for_each(|target| target.resize(gpu, size))?;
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
            record(|| (0..count).for_each(|id| host.frame(guest, |rec| scene.draw(rec, id, uvec2(4, 4))).1.unwrap()))
        };
        frames(8);
        let names = frames(20).names();
        assert!(names.contains(&"vkCmdDraw") && names.iter().all(|name| name.starts_with("vkCmd")), "{names:?}");
    });
}

#[test]
fn frames_of_our_own_wait_only_for_their_fences() {
    on_vulkan(|vulkan| {
        let mut scene = Scene::new(vulkan).unwrap();
        let calls = record(|| {
            for frame in 0..30 {
                scene.draw(vulkan, frame, uvec2(4, 4)).and_then(|()| vulkan.submit()).unwrap();
            }
        });
        assert_eq!([calls.count("vkQueueSubmit"), calls.count("vkQueueWait"), calls.count("vkDeviceWait")], [30, 0, 0]);
        assert!(calls.count("vkCreateCommandPool") <= 3);
        assert_eq!(scene.targets[1].read(vulkan).unwrap()[0], vec4(1.0, 29.0, 29.0, 0.0));
    });
}

fn resident_bytes() -> usize {
    let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
    4096 * pages.split(' ').nth(1).unwrap().parse::<usize>().unwrap()
}

#[test]
fn over_ten_thousand_frames_with_resizes_memory_is_flat() {
    // Without the validation layer, whose own records grow. The same frames are validated above and below.
    let host = Vulkan::headless().unwrap();
    let work = |vulkan: &mut Vulkan| {
        let mut scene = Scene::new(vulkan)?;
        let mut thousand = || {
            let calls = record(|| {
                for frame in 0..1000 {
                    // Nothing ends these frames, so the backend must.
                    scene.draw(vulkan, frame, uvec2(1 + frame / 5 % 40, 1 + frame / 5 % 25)).unwrap();
                }
                vulkan.finish().unwrap();
            });
            assert!(calls.count("vkQueueSubmit") > 5);
            (objects_kept(&calls), resident_bytes())
        };
        let rounds: Vec<_> = (0..10).map(|_| thousand()).collect();
        println!("{rounds:?}");
        let (objects, growth) = (rounds[3..].iter().map(|round| round.0), rounds[9].1.saturating_sub(rounds[2].1));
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
            host.frame(guest, |rec| scene.draw(rec, frame, uvec2(frame / 2 % 5, 3))).1.unwrap();
        }
        assert_eq!(host.lend_queue(guest, |gpu| scene.targets[1].read(gpu)), [vec4(1.0, 39.0, 39.0, 0.0); 12]);
    });
}
