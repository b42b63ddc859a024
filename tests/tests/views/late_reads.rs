//! A late read never waits, and holds the pixels of its own frame.

use uniformly::{
    Format, Gl, Gpu, Pending, Result, Rows, Shader, Target, Values,
    glam::{UVec2, Vec4, uvec2},
};
use uniformly_tests::{
    recorder::{Calls, record},
    vulkan::{objects_kept, on_host},
    *,
};

/// Draws pictures whose red is the number of the frame, and whose green is that of the row.
struct Film {
    target: Target,
    shader: Shader<Values>,
}

impl Film {
    fn new(gpu: &mut Gpu) -> Result<Self> {
        let shader = shader(Values::new(), "uniform float frame;", "vec4(frame, floor(gl_FragCoord.y), 0, 0) / 255.0");
        Ok(Self { target: Target::new(gpu, Self::size(0), Format::Rgba8)?, shader })
    }

    fn size(frame: u8) -> UVec2 {
        uvec2(3, 2 + u32::from(frame / 2))
    }

    fn shoot(&mut self, gpu: &mut Gpu, frame: u8) -> Result<Pending<Vec<u8>>> {
        self.target.resize(gpu, Self::size(frame))?;
        self.shader.set("frame", f32::from(frame));
        self.shader.draw(gpu, &self.target)?;
        self.target.read_later(gpu, Rows::TopFirst)
    }

    fn expected(frame: u8) -> Vec<u8> {
        (0..Self::size(frame).y as u8).rev().flat_map(|row| [frame, row, 0, 0].repeat(3)).collect()
    }
}

#[test]
fn five_reads_in_flight_each_hold_their_own_frame_after_the_target_is_resized_and_dropped() {
    on_each_api(|gpu| {
        // The second round takes over the buffers of the first.
        for _ in 0..2 {
            let mut film = Film::new(gpu).unwrap();
            let reads = [0, 1, 2, 3, 4].map(|frame| film.shoot(gpu, frame).unwrap());
            drop(film);
            gpu.free_unused().unwrap();
            for frame in [3, 0, 4, 1, 2, 3] {
                assert_eq!(reads[usize::from(frame)].wait(gpu).unwrap(), Film::expected(frame));
            }
        }
    });
}

#[test]
fn reads_in_frames_of_the_hosts_are_ready_as_those_are_retired() {
    on_host(|host, guest| {
        let mut film = host.record_frame(guest, |vulkan| Film::new(vulkan));
        let mut reads = Vec::new();
        let calls = record(|| {
            for frame in 0..5 {
                host.record_frame(guest, |vulkan| {
                    // This one is dropped while its frame has yet to write it.
                    drop(film.shoot(vulkan, 9)?);
                    let read = film.shoot(vulkan, frame)?;
                    assert_eq!(read.poll(vulkan)?, None);
                    assert_says(read.wait(vulkan).unwrap_err(), &["outside `record`", "`poll`"]);
                    assert_says(film.target.read_bytes(vulkan, Rows::TopFirst).unwrap_err(), &["`read_later`"]);
                    reads.push(read);
                    Ok(())
                });
            }
        });
        assert_eq!(calls.count("vkQueue") + calls.count("vkWait"), 0);
        drop(film);
        // The host has three frames in flight, and the rest are ready even inside another.
        let polled: Vec<_> = host.record_frame(guest, |vulkan| reads.iter().map(|read| read.poll(vulkan)).collect());
        assert_eq!(polled, [Some(Film::expected(0)), Some(Film::expected(1)), Some(Film::expected(2)), None, None]);
        assert_eq!(host.lend_queue(guest, |vulkan| reads[4].wait(vulkan)), Film::expected(4));
        assert_eq!(reads[3].poll(guest).unwrap(), Some(Film::expected(3)));
    });
}

#[test]
fn polling_alone_brings_every_read() {
    on_each_api(|gpu| {
        let mut film = Film::new(gpu).unwrap();
        let [.., last] = [0, 1, 2, 3, 4].map(|frame| film.shoot(gpu, frame).unwrap());
        let polled = (0..10_000).find_map(|_| {
            std::thread::sleep(std::time::Duration::from_millis(1));
            last.poll(gpu).unwrap()
        });
        assert_eq!(polled, Some(Film::expected(4)));
    });
}

#[test]
fn starting_a_read_makes_no_call_that_waits() {
    on_each_gl(|gl| {
        for format in [Format::Rgba8, Format::R16F, Format::Depth24] {
            let texture = uniformly::Texture::empty(gl, uvec2(4, 4), format, 1).unwrap();
            let calls = record(|| texture.read_later(gl, Rows::TopFirst).unwrap());
            let waits = ["glFinish", "glClientWaitSync", "glMapBuffer", "glGetBufferSubData"];
            assert_eq!(waits.map(|name| calls.count(name)), [0; 4]);
            let before_reading = calls.0.iter().take_while(|call| call.name != "glReadPixels");
            let is_pack_binding = |call: &&recorder::Call| {
                call.name == "glBindBuffer" && call.arguments[0] as u32 == uniformly::glow::PIXEL_PACK_BUFFER
            };
            assert_ne!(before_reading.filter(is_pack_binding).last().unwrap().arguments[1] as u32, 0);
        }
    });
}

#[test]
fn a_read_comes_after_a_draw_that_follows_one_that_sampled_the_target() {
    with_environment(&[("LP_NUM_THREADS", "2")], || {
        on_each_gl(|gl| {
            let [target, other] = [(); 2].map(|()| Target::new(gl, UVec2::splat(128), Format::Rgba8).unwrap());
            let glsl =
                "uniform sampler2D map; vec4 slow(vec4 x) { for (int i = 0; i < 100; i++) x = sin(x); return x; }";
            let mut slow = shader(Values::new().with("map", target.sampler()), glsl, "slow(texture(map, uv))");
            for frame in 1..5 {
                slow.draw(gl, &other).unwrap();
                target.clear_color(gl, Vec4::splat(f32::from(frame) / 255.0)).unwrap();
                let corner = target.region(UVec2::ZERO, UVec2::ONE);
                let bytes = match frame % 2 {
                    0 => corner.read_bytes(gl, Rows::TopFirst),
                    _ => corner.read_later(gl, Rows::TopFirst).unwrap().wait(gl),
                };
                assert_eq!(bytes.unwrap(), [frame; 4]);
            }
        });
    });
}

/// How many buffers, syncs and other objects the calls made and did not free.
fn kept(calls: &Calls) -> isize {
    let made = calls.count("glGenBuffers") + calls.count("glFenceSync");
    made as isize - (calls.count("glDeleteBuffers") + calls.count("glDeleteSync")) as isize + objects_kept(calls)
}

#[test]
fn reads_that_are_dropped_or_refused_leak_nothing() {
    on_each_api(|gpu| {
        let mut film = Film::new(gpu).unwrap();
        for _ in 0..4 {
            film.shoot(gpu, 0).unwrap().wait(gpu).unwrap();
        }
        gpu.free_unused().unwrap();
        let calls = record(|| {
            let reads: Vec<_> = (0..20).map(|_| film.shoot(gpu, 0).unwrap()).collect();
            std::thread::spawn(|| drop(reads)).join().unwrap();
            gpu.fence().unwrap().wait(gpu).unwrap();
            gpu.free_unused().unwrap();
        });
        // Vulkan may have needed the pool and the fence of one more frame in flight.
        assert_eq!(kept(&calls) - (calls.count("vkCreateCommandPool") + calls.count("vkCreateFence")) as isize, 0);

        let before_loss = film.shoot(gpu, 0).unwrap();
        gpu.reset_after_loss();
        assert_says(before_loss.wait(gpu).unwrap_err(), &["the pending result", "lost"]);
    });
}

#[test]
fn a_read_of_another_context_is_refused_and_outlives_its_own() {
    let mut owner = Gl::headless().unwrap();
    let foreign = Film::new(&mut owner).unwrap().shoot(&mut owner, 1).unwrap();
    on_each_api(|gpu| {
        let _same_id = Film::new(gpu).unwrap().shoot(gpu, 0).unwrap();
        assert_says(foreign.poll(gpu).unwrap_err(), &["another context"]);
        assert_says(foreign.wait_into(gpu, &mut [0; 24]).unwrap_err(), &["another context"]);
    });
    assert_eq!(foreign.wait(&mut owner).unwrap(), Film::expected(1));
    drop(owner);
    assert_says(foreign.poll(&mut Gl::headless().unwrap()).unwrap_err(), &["another context"]);
}

/// The fault that this guards against takes NVIDIA's driver and half a minute of queued work to show.
#[test]
fn on_opengl_a_read_that_waits_finishes_the_queue_first() {
    on_each_gl(|gl| {
        let target = Target::new(gl, UVec2::ONE, Format::Rgba8).unwrap();
        target.clear_color(gl, Vec4::ONE).unwrap();
        let calls = record(|| assert_eq!(target.read_bytes(gl, Rows::TopFirst).unwrap(), [255; 4]));
        assert_eq!([calls.count("glFinish"), calls.count("glReadPixels")], [1, 1]);
    });
}
