//! An `edit` publishes what it set or changed, and nothing if it panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use uniformly::{
    Block, Gpu, Reflect, Shader, Source, Stage, Storage, Uniform, Uniforms,
    glam::{UVec3, Vec2, Vec4, vec2, vec4},
    schema::{Type, Visitor},
};
use uniformly_tests::{vulkan::on_host, *};

#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
struct Body {
    mass: f32,
    speed: Vec2,
}

#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
struct World {
    steps: u32,
    gravity: f32,
    body: Body,
    values: Vec<f32>,
}

#[derive(Uniforms)]
struct Step {
    world: Storage<World>,
}

fn world(steps: u32, gravity: f32, mass: f32, speed: Vec2, values: &[f32]) -> World {
    World { steps, gravity, body: Body { mass, speed }, values: values.into() }
}

/// A shader that adds to everything but `gravity`.
fn step(world: &Storage<World>) -> Shader<Step> {
    let glsl = "#include <uniforms>
        layout(local_size_x = 1) in;
        void main() {
            world.steps += 1u; world.body.mass += 1.0; world.body.speed += 1.0;
            for (int i = 0; i < world.values.length(); i++) world.values[i] += 10.0;
        }";
    Shader::with_source(Step { world: world.clone() }, Source::new().stage(Stage::Compute, "step.comp", glsl))
}

/// A storage block that the shader has changed, so that the buffer differs from the copy on the CPU.
fn stepped_once(gpu: &mut Gpu) -> Storage<World> {
    let storage = Storage::new(world(0, 0.0, 0.0, Vec2::ZERO, &[1.0, 2.0, 3.0]));
    step(&storage).dispatch(gpu, UVec3::ONE).unwrap();
    storage
}

fn assert_panics(edit: impl FnOnce()) {
    catch_unwind(AssertUnwindSafe(edit)).unwrap_err();
}

#[test]
fn an_edit_leaves_the_fields_members_and_elements_that_it_did_not_change() {
    on_each_api(|gpu| {
        let storage = stepped_once(gpu);
        storage.edit(|world| world.gravity = 9.0);
        assert_eq!(storage.read(gpu).unwrap(), world(1, 9.0, 1.0, Vec2::ONE, &[11.0, 12.0, 13.0]));
        storage.edit(|world| world.body.mass = 5.0);
        storage.edit(|world| world.values[1] = 7.0);
        assert_eq!(storage.read(gpu).unwrap(), world(1, 9.0, 5.0, Vec2::ONE, &[11.0, 7.0, 13.0]));
        storage.edit(|world| world.values.extend([4.0; 9]));
        assert_eq!(storage.read(gpu).unwrap().values[..5], [11.0, 7.0, 13.0, 4.0, 4.0]);
        storage.edit(|world| world.values.truncate(1));
        storage.edit(|world| world.values.push(0.0));
        assert_eq!(storage.read(gpu).unwrap(), world(1, 9.0, 5.0, Vec2::ONE, &[11.0, 0.0]));
    });
}

#[test]
fn a_vector_that_is_changed_and_a_vec_that_is_replaced_are_written_whole() {
    on_each_api(|gpu| {
        let storage = stepped_once(gpu);
        storage.edit(|world| {
            world.body.speed = vec2(0.0, 4.0);
            world.values = vec![1.0, 2.0, 3.0];
        });
        assert_eq!(storage.read(gpu).unwrap(), world(1, 0.0, 1.0, vec2(0.0, 4.0), &[1.0, 2.0, 3.0]));
    });
}

#[test]
fn setting_a_part_by_name_leaves_the_rest_of_its_field() {
    on_each_api(|gpu| {
        let mut step = step(&stepped_once(gpu));
        step.set_by_name("world.values[1]", 7.0.into()).unwrap();
        step.set_by_name("world.body.mass", 5.0.into()).unwrap();
        assert_eq!(step.world.read(gpu).unwrap(), world(1, 0.0, 5.0, Vec2::ONE, &[11.0, 7.0, 13.0]));
    });
}

#[test]
fn a_storage_block_grows_inside_a_hosts_frame_and_keeps_what_shaders_wrote() {
    on_host(|host, guest| {
        let storage = host.record_frame(guest, |vulkan| Ok(stepped_once(vulkan)));
        storage.edit(|world| world.values.extend([0.0; 9]));
        host.record_frame(guest, |vulkan| step(&storage).dispatch(vulkan, UVec3::ONE));
        let read = host.lend_queue(guest, |vulkan| storage.read(vulkan));
        assert_eq!((read.steps, &read.values[..4]), (2, &[21.0, 22.0, 23.0, 10.0][..]));
    });
}

#[test]
fn a_panic_in_the_edit_of_a_storage_block_publishes_nothing() {
    on_each_api(|gpu| {
        let storage = stepped_once(gpu);
        let before = storage.get();
        assert_panics(|| {
            storage.edit(|world| {
                world.set_steps(50);
                world.body.mass = 50.0;
                world.values = vec![50.0];
                panic!("on purpose")
            })
        });
        assert_eq!(storage.get(), before);
        storage.edit(|world| world.gravity = 9.0);
        assert_eq!(storage.read(gpu).unwrap(), world(1, 9.0, 1.0, Vec2::ONE, &[11.0, 12.0, 13.0]));
    });
}

#[derive(Uniforms, Clone, Copy, Debug, PartialEq)]
enum Mode {
    Off = 1,
    On = 2,
}

/// This struct is not `Clone`, so an edit cannot be undone by restoring a clone.
#[derive(Uniforms)]
struct Look {
    gain: f32,
    lift: Option<f32>,
    mode: Mode,
    other: f32,
}

#[derive(Uniforms)]
struct Show<T: Uniforms> {
    look: Block<T>,
}

#[test]
fn a_panic_in_the_edit_of_a_uniform_block_publishes_nothing() {
    on_each_api(|gpu| {
        let look = Block::new(Look { gain: 1.0, lift: None, mode: Mode::Off, other: 0.0 });
        let color = "vec4(look.gain, look.lift, look.mode, look.other)";
        let mut show = shader(Show { look: look.clone() }, "#include <uniforms>", color);
        assert_panics(|| {
            look.edit(|look| {
                *look = Look { gain: 5.0, lift: Some(5.0), mode: Mode::On, other: 0.0 };
                panic!("on purpose")
            })
        });
        assert_eq!(pixel(gpu, &mut show), vec4(1.0, 0.0, 1.0, 0.0));
        look.edit(|look| look.other = look.gain + look.lift.unwrap_or(1.0));
        assert_eq!(pixel(gpu, &mut show), vec4(1.0, 0.0, 1.0, 2.0));
    });
}

#[test]
fn a_field_that_cannot_be_put_back_after_a_panic_is_not_published_later() {
    /// This type does not implement `Uniform::assign`, so its old value cannot be restored.
    struct Percent(f32);
    impl Uniform for Percent {
        const TYPE: Type = f32::TYPE;
        fn visit(&self, visitor: &mut impl Visitor) {
            (self.0 / 100.0).visit(visitor);
        }
    }
    #[derive(Uniforms)]
    struct Mix {
        share: Percent,
        other: f32,
    }
    on_each_api(|gpu| {
        let mix = Block::new(Mix { share: Percent(25.0), other: 0.0 });
        let mut show = shader(Show { look: mix.clone() }, "#include <uniforms>", "vec4(look.share, look.other, 0, 0)");
        assert_panics(|| {
            mix.edit(|mix| {
                mix.share.0 = 50.0;
                panic!("on purpose")
            })
        });
        mix.set_other(1.0);
        assert_eq!(pixel(gpu, &mut show), vec4(0.25, 1.0, 0.0, 0.0));
        // This edit could as well have assigned 50 again, so neither value can be trusted.
        mix.edit(|mix| mix.other = 2.0);
        assert_says(draw_error(gpu, &mut show), &["`share`", "panicked", "setter"]);
        mix.set_share(Percent(50.0));
        assert_eq!(pixel(gpu, &mut show), vec4(0.5, 2.0, 0.0, 0.0));
    });
}

#[test]
fn a_panic_in_the_edit_of_a_remote_publishes_nothing() {
    on_each_api(|gpu| {
        let mut show = shader(Body::default(), "#include <uniforms>", "vec4(mass, speed, 0)");
        let remote = show.remote();
        assert_panics(|| {
            remote.edit(|body| {
                body.set_mass(5.0);
                panic!("on purpose")
            })
        });
        assert_eq!(pixel(gpu, &mut show), Vec4::ZERO);
        remote.edit(|body| body.set_speed(Vec2::ONE));
        assert_eq!(pixel(gpu, &mut show), vec4(0.0, 1.0, 1.0, 0.0));
    });
}
