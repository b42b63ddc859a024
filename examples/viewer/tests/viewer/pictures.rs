//! The viewer's pictures. Compiling the shaders takes most of the time, so each backend makes one renderer, and
//! `check_all` runs every check on it.

use std::f32::consts::PI;

use clap::ValueEnum;
use image::{Rgba, RgbaImage};
use uniformly::{
    Blending, Convention, Cull, DrawState, Format, Gl, Gpu, Sampling, Shader, Source, Target, Texture, Values,
    glam::{Mat4, Quat, Vec3, Vec4, uvec2, vec3, vec4},
};
use uniformly_tests::{assert_same_picture, on, on_vulkan};
use uniformly_viewer::{
    Antialiasing, Bounds, Camera, Counters, Frustum, Scene, Settings, Shown,
    model::{Animation, Channel, Interpolation, Joint, Map, Material, Model, Node, Placement, Property, sphere},
    passes::environment::Sun,
};

use crate::{published, stage::*};

const MODELS: [&str; 7] = [
    "2CylinderEngine-glTF-Binary/2CylinderEngine.glb",
    "BoxTextured-glTF-Embedded/BoxTextured.gltf",
    "BoxTexcoords-glTF/boxTexcoords.gltf",
    "ClearCoat-glTF/ClearCoatTest.gltf",
    "glTF-Sample-Models/AnimatedMorphCube-glTF/AnimatedMorphCube.gltf",
    "simple_skin/simple_skin.gltf",
    "textureTransform/TextureTransformTest.gltf",
];

type Pictures = Vec<(String, Vec<Vec4>)>;

#[test]
fn both_backends_pass_every_check_and_agree_to_40_db() {
    let mut gl = Vec::new();
    let mut vulkan = Vec::new();
    on(Gl::headless, |gpu| gl = check_all(gpu));
    on_vulkan(|gpu| vulkan = check_all(gpu));
    assert_agree(&gl, &vulkan);
}

#[test]
#[ignore = "slow: tests/soak runs it"]
fn gles_passes_every_check_and_agrees_to_40_db() {
    let mut gl = Vec::new();
    let mut es = Vec::new();
    on(Gl::headless, |gpu| gl = check_all(gpu));
    on(Gl::headless_es, |gpu| es = check_all(gpu));
    assert_agree(&gl, &es);
}

#[test]
fn the_first_view_holds_the_whole_model_in_a_picture_of_any_shape() {
    let camera = Camera::framing(Bounds { center: Vec3::ZERO, half_size: Vec3::X });
    for size in [uvec2(100, 100), uvec2(300, 100), uvec2(100, 300)] {
        let matrix = camera.view_projection(size, Convention::OPENGL);
        let points = sphere().vertices.into_iter().map(|vertex| matrix.project_point3(vertex.position.into()));
        let reach = points.map(|point| point.truncate().abs().max_element()).fold(0.0, f32::max);
        assert!((0.9..0.99).contains(&reach), "{reach} at {size}");
    }
}

fn assert_agree(ours: &Pictures, theirs: &Pictures) {
    for ((name, a), (_, b)) in ours.iter().zip(theirs) {
        println!("{name}: {:.1} dB", psnr(a, b));
        assert!(psnr(a, b) >= 40.0, "{name}");
    }
}

fn check_all(gpu: &mut Gpu) -> Pictures {
    let stage = &mut Stage::new(gpu);
    culling_and_batches_save_work_and_change_no_pixel(stage);
    let mut pictures = every_antialiasing_nears_the_supersampled_picture(stage);
    pictures.extend(published_models_fill_the_view(stage));
    compute_culls_what_the_cpu_culls(stage);
    pictures.push(a_city_looks_the_same_however_it_is_culled(stage));

    // Frames are slow on lavapipe, and these checks do not depend on the backend.
    if stage.gpu.as_gl().is_some() {
        every_target_can_be_shown(stage);
        taa_nears_the_supersampled_picture_of_tumbling_bodies(stage);
    }

    stage.set_sky(1.0);
    stage.renderer.environment.sun.strength = 0.0;
    for antialiasing in [Antialiasing::Msaa, Antialiasing::None] {
        stage.renderer.settings.antialiasing = antialiasing;
        white_returns_one_in_a_white_furnace(stage);
        faces_are_mirrored_culled_cut_out_and_blended(stage);
        a_child_moves_with_its_parent_and_has_motion_vectors(stage);
        a_skin_follows_its_joints_alone_and_has_motion_vectors(stage);
        unlit_colours_reach_the_picture_unchanged(stage);
        each_pass_has_a_time(stage);
    }
    unlit_colours_pass_the_temporal_filters_unchanged(stage);
    a_skin_turns_its_normals_and_casts_its_shadow(stage);
    a_panorama_lights_each_side_by_its_own_part(stage);
    a_normal_map_tilts_alike_with_tangents_and_without(stage);
    depth_is_reversed_with_clip_control_and_without(stage);
    shadow_edges_stay_still_while_the_camera_moves(stage);
    pictures
}

fn culling_and_batches_save_work_and_change_no_pixel(stage: &mut Stage) {
    let scene = stage.scene(Model::showroom());
    let camera = Camera::framing(scene.focus);
    let culled = stage.draw(&scene, &camera, Shown::Light);
    let with_culling = stage.renderer.counters;
    stage.renderer.settings.culling = false;
    let whole = stage.draw(&scene, &camera, Shown::Light);
    let without_culling = stage.renderer.counters;
    stage.renderer.settings.culling = true;
    assert!(
        culled == whole && with_culling.culled > 40 && without_culling.culled == 0,
        "{with_culling:?} {without_culling:?}"
    );
    let instances = without_culling.drawn + stage.renderer.shadows.casters;
    assert!(2 * without_culling.gpu.draws < instances as u64, "{without_culling:?} for {instances} instances");
}

/// Each object that is drawn adds 1 to a pixel.
fn compute_culls_what_the_cpu_culls(stage: &mut Stage) {
    let vertex = "in vec3 position; void main() { gl_Position = vec4(position.xy, 0.0, 1.0); }";
    let source = Source::from("out vec4 count; void main() { count = vec4(1.0); }");
    let mut count = Shader::with_source(Values::new(), source.stage(uniformly::Stage::Vertex, "count.vert", vertex));
    let state = DrawState::default().cull(Cull::Back).blend(Blending::ADD);
    let frustum = Frustum::of(from_above(30.0).view_projection(stage.size, Convention::OPENGL));
    for allows_compute in [false, true] {
        let mut model = Model::city(900);
        model.crowds[0].allows_compute = allows_compute;
        let boxes = model.crowds[0].boxes.clone();
        let in_view = boxes.iter().filter(|&&each| frustum.intersects(each)).count();
        assert!((5..boxes.len() / 4).contains(&in_view), "{in_view}");
        let scene = stage.scene(model);
        for (frustum, expected) in [(frustum, in_view), (Frustum::EVERYTHING, boxes.len())] {
            let target = Target::new(stage.gpu, uvec2(1, 1), Format::Rgba16F).unwrap();
            target.clear_color(stage.gpu, Vec4::ZERO).unwrap();
            let mesh = scene.crowds[0].cull(stage.gpu, frustum).unwrap();
            count.draw_mesh(stage.gpu, &target, &state, &mesh).unwrap();
            assert_eq!(target.read(stage.gpu).unwrap()[0].x, expected as f32);
        }
    }
}

fn a_city_looks_the_same_however_it_is_culled(stage: &mut Stage) -> (String, Vec<Vec4>) {
    let mut draw = |buildings: usize, allows_compute: bool, culling: bool| {
        let mut model = Model::city(buildings);
        for crowd in &mut model.crowds {
            crowd.allows_compute = allows_compute;
        }
        let scene = stage.scene(model);
        assert!(scene.crowds.iter().all(|crowd| crowd.is_culled_by_compute() == allows_compute));
        stage.renderer.settings.culling = culling;
        let camera = Camera { pitch: 40.0, distance: 50.0, ..Camera::framing(scene.focus) };
        // The second frame is a steady one, which has nothing new to upload.
        stage.draw(&scene, &camera, Shown::Light);
        (stage.draw(&scene, &camera, Shown::Light), stage.renderer.counters.gpu)
    };
    let (whole, _) = draw(900, false, false);
    let (by_cpu, _) = draw(900, false, true);
    let (by_compute, work) = draw(900, true, true);
    for (name, culled) in [("culled by the CPU", &by_cpu), ("culled by compute", &by_compute)] {
        assert_same_picture(name, uvec2(64, 64), culled, &whole, 0.0);
    }
    let (ground, _) = draw(0, true, true);
    assert!(psnr(&whole, &ground) < 20.0, "the buildings are seen");
    // Which uniforms are skipped varies a little with the scene, but the added objects alone would take 64,800 bytes.
    let (_, more_work) = draw(3600, true, true);
    assert!(more_work.draws == work.draws && more_work.bytes < work.bytes + 256, "{work:?} {more_work:?}");
    ("city".into(), by_compute)
}

/// The picture with 16 samples a pixel.
fn supersampled(stage: &mut Stage, scene: &Scene, camera: &Camera) -> Vec<Vec4> {
    stage.size = uvec2(256, 256);
    let large = stage.draw(scene, camera, Shown::Picture);
    stage.size = uvec2(64, 64);
    let block_mean = |pixel: usize| {
        let left = pixel % 64 * 4;
        let bottom = pixel / 64 * 4;
        (0..16).map(|sample| large[(bottom + sample / 4) * 256 + left + sample % 4] / 16.0).sum()
    };
    (0..64 * 64).map(block_mean).collect()
}

fn taa_nears_the_supersampled_picture_of_tumbling_bodies(stage: &mut Stage) {
    let mut scene = stage.scene(Model::tumble(70));
    let camera = Camera::framing(scene.focus);
    let bloom = stage.renderer.post.bloom.id();
    stage.renderer.post.chain[bloom].bypass = true;
    stage.renderer.settings.antialiasing = Antialiasing::Taa;
    let mut with_taa = Vec::new();
    for frame in 0..40 {
        scene.advance_to(stage.gpu, frame as f32 / 60.0).unwrap();
        // By now the first bodies have landed.
        if frame >= 24 {
            with_taa = stage.draw(&scene, &camera, Shown::Picture);
        }
    }
    let Counters { drawn, gpu, .. } = stage.renderer.counters;
    assert!(drawn > 170 && gpu.draws < 80, "{drawn} parts took {gpu:?}");

    stage.renderer.settings.antialiasing = Antialiasing::None;
    let aliased = stage.draw(&scene, &camera, Shown::Picture);
    let reference = supersampled(stage, &scene, &camera);
    let [with_taa, aliased] = [with_taa, aliased].map(|picture| psnr(&picture, &reference));
    assert!(with_taa > aliased + 2.0, "{with_taa} {aliased}");
    stage.renderer.post.chain[bloom].bypass = false;
}

fn every_antialiasing_nears_the_supersampled_picture(stage: &mut Stage) -> Pictures {
    let mut scene = stage.scene(Model::showroom());
    let mut camera = Camera::framing(scene.focus);
    let bloom = stage.renderer.post.bloom.id();
    // Bloom's radius is in pixels, so it would differ in the larger picture.
    stage.renderer.post.chain[bloom].bypass = true;
    let reference = supersampled(stage, &scene, &camera);

    let mut pictures = Vec::new();
    let cases = [
        (Antialiasing::None, 1.0, 1),
        (Antialiasing::Msaa, 1.0, 1),
        (Antialiasing::Taa, 1.0, 12),
        (Antialiasing::None, 1.2, 12),
    ];
    for (antialiasing, upscale, frames) in cases {
        stage.renderer.settings.antialiasing = antialiasing;
        stage.renderer.settings.upscale = upscale;
        let last = (0..frames).map(|_| stage.draw(&scene, &camera, Shown::Picture)).reduce(|_, last| last);
        pictures.push((format!("{antialiasing:?}, upscaled by {upscale}"), last.unwrap()));
    }
    let scores: Vec<_> = pictures.iter().map(|(_, picture)| psnr(picture, &reference)).collect();
    assert!(scores[1..].iter().all(|&score| score > scores[0] + 2.0), "{scores:?}");

    stage.renderer.post.chain[bloom].bypass = false;
    stage.renderer.settings.upscale = 1.0;
    stage.renderer.settings.motion_blur = true;
    let [_, (sharp, blurred)] = [1.0, 1.1].map(|seconds| {
        camera.yaw += 10.0;
        scene.advance_to(stage.gpu, seconds).unwrap();
        let blurred = stage.draw(&scene, &camera, Shown::AfterMotionBlur);
        (stage.read(Shown::Light), blurred)
    });
    let sharpness = |picture: &[Vec4]| {
        picture.windows(2).map(|pair| (pair[0].y.min(1.0) - pair[1].y.min(1.0)).powi(2)).sum::<f32>()
    };
    assert!(sharpness(&blurred) < 0.75 * sharpness(&sharp), "{} {}", sharpness(&blurred), sharpness(&sharp));
    stage.renderer.settings.motion_blur = false;
    pictures.push(("motion blur".into(), blurred));
    pictures
}

fn published_models_fill_the_view(stage: &mut Stage) -> Pictures {
    let draw = |name: &str| {
        let scene = stage.scene(Model::open(&published("glTF2").join(name)).unwrap());
        let camera = Camera::framing(scene.focus);
        let picture = stage.draw(&scene, &camera, Shown::Picture);
        let covered = stage.read(Shown::Depth).iter().filter(|depth| depth.x > 0.0).count();
        assert!((400..3000).contains(&covered), "{name} covers {covered} pixels");
        (name.to_owned(), picture)
    };
    MODELS.map(draw).into()
}

fn every_target_can_be_shown(stage: &mut Stage) {
    let scene = stage.scene(Model::showroom());
    let mut camera = Camera::framing(scene.focus);
    for &shown in Shown::value_variants() {
        camera.yaw += 1.0;
        let texels = stage.draw(&scene, &camera, shown);
        assert!(
            texels.iter().all(|texel| texel.is_finite()) && texels.iter().any(|texel| *texel != texels[0]),
            "{shown:?}"
        );
    }
}

/// The map tilts the normal to the map's right and, by less, to its top. On the square those are +x and -z.
fn a_normal_map_tilts_alike_with_tangents_and_without(stage: &mut Stage) {
    for (tangent, mirror) in
        [([0.0; 4], 1.0), ([0.0; 4], -1.0), ([1.0, 0.0, 0.0, 1.0], 1.0), ([1.0, 0.0, 0.0, 1.0], -1.0)]
    {
        let mut material = grey(1.0, 0.0, 1.0);
        material.factors.normal_scale = 1.0;
        material.maps[4] = Some(Map { image: 0, sampling: Sampling::LINEAR, placement: Placement::default() });
        let mut model = model_of([(SQUARE, material, Vec3::ZERO, vec3(mirror, 1.0, 1.0))]);
        model.images.push(RgbaImage::from_pixel(1, 1, Rgba([189, 173, 230, 255])));
        for vertex in &mut model.meshes[SQUARE].vertices {
            vertex.tangent = tangent;
            vertex.uvs = [vertex.position[0], vertex.position[2], 0.0, 0.0];
        }
        let scene = stage.scene(model);
        let normal = stage.centre(&scene, &from_above(4.0), Shown::Normal).truncate();
        assert!(normal.abs_diff_eq(vec3(0.48 * mirror, 0.8, -0.36), 0.01), "{normal} with {tangent:?} and {mirror}");
    }
}

/// Under a uniform sky, a white surface of any roughness and metalness must reflect all the light, and so be invisible.
fn white_returns_one_in_a_white_furnace(stage: &mut Stage) {
    let samples = |level| {
        let place = |index: usize| vec3((index % 4) as f32 - 1.5, 0.0, (index / 4) as f32 - 1.5);
        let material = move |index: usize| grey(level, (index % 4) as f32 / 3.0, (index / 4) as f32 / 3.0);
        model_of((0..16).map(|index| (SPHERE, material(index), place(index), Vec3::splat(0.48))))
    };
    let [white, half] = [1.0, 0.5].map(|level| {
        let scene = stage.scene(samples(level));
        stage.draw(&scene, &from_above(4.5), Shown::Light)
    });
    let worst = white.iter().map(|light| (*light - 1.0).abs().max_element()).fold(0.0, f32::max);
    println!("the furnace is off by at most {worst}");
    assert!(worst < 0.03 && white.iter().all(|light| light.is_finite()));
    assert!(half.iter().filter(|light| (0.25..0.6).contains(&light.x)).count() > 1800, "grey shows in the furnace");

    let glass = stage.scene(model_of([(SPHERE, grey(0.0, 0.0, 0.0), Vec3::ZERO, Vec3::ONE)]));
    let reflected = stage.centre(&glass, &from_above(4.0), Shown::Light).x;
    assert!((reflected - 0.04).abs() < 0.002, "a black dielectric reflects {reflected}");
}

fn faces_are_mirrored_culled_cut_out_and_blended(stage: &mut Stage) {
    let red = unlit(vec4(1.0, 0.0, 0.0, 1.0));
    let blue = unlit(vec4(0.0, 0.0, 1.0, 0.25));
    let blended = Material { is_blended: true, ..blue.clone() };
    let mut masked = blue.clone();
    masked.factors.alpha_cutoff = 0.5;
    let upside_down = vec3(1.0, -1.0, -1.0);
    let mirrored = vec3(-1.0, 1.0, 1.0);
    let cases = [
        ("opaque", blue.clone(), 1.0, Vec3::ONE, Vec3::Z),
        ("mirrored", blue.clone(), 1.0, mirrored, Vec3::Z),
        ("from behind", blue.clone(), 1.0, upside_down, Vec3::X),
        ("double-sided", Material { is_double_sided: true, ..blue }, 1.0, upside_down, Vec3::Z),
        ("masked", masked, 1.0, Vec3::ONE, Vec3::X),
        ("blended", blended.clone(), 1.0, Vec3::ONE, vec3(0.75, 0.0, 0.25)),
        ("blended and hidden", blended, -1.0, Vec3::ONE, Vec3::X),
    ];
    for (name, material, height, scale, expected) in cases {
        let parts = [(SQUARE, material, Vec3::Y * height, scale), (SQUARE, red.clone(), Vec3::ZERO, Vec3::ONE)];
        let scene = stage.scene(model_of(parts));
        let seen = stage.centre(&scene, &from_above(4.0), Shown::Light).truncate();
        assert!(seen.abs_diff_eq(expected, 0.01), "{name}: {seen}");
    }
}

fn a_child_moves_with_its_parent_and_has_motion_vectors(stage: &mut Stage) {
    let parts = [Vec3::NEG_X * 9.0, Vec3::X * 9.0].map(|place| (SQUARE, grey(1.0, 0.0, 1.0), place, Vec3::ONE));
    let mut model = model_of(parts);
    model.nodes[1].parent = Some(0);
    let times = vec![0.0, 1.0];
    let values = vec![vec4(-9.0, 0.0, 0.0, 0.0), vec4(-8.0, 0.0, -2.0, 0.0)];
    let channel =
        Channel { node: 0, property: Property::Translation, interpolation: Interpolation::Linear, times, values };
    model.animations.push(Animation { name: String::new(), channels: vec![channel] });
    let mut scene = stage.scene(model);
    for (seconds, expected) in [(0.0, 0.0), (0.2, 0.05), (0.2, 0.0)] {
        scene.advance_to(stage.gpu, seconds).unwrap();
        let motion = stage.centre(&scene, &from_above(4.0), Shown::Motion);
        assert!(motion.abs_diff_eq(vec4(expected, 2.0 * expected, 0.0, 1.0), 2e-4), "{motion} at {seconds}");
    }
}

/// A square whose left edge follows a joint that stands still, and whose right edge one that is animated. The
/// square's own node lies far outside the view, and the skin starts in the second row of the joints' texture.
fn skinned_square(property: Property, values: [Vec4; 2]) -> Model {
    let mut model = model_of([(SQUARE, grey(1.0, 0.0, 1.0), Vec3::splat(50.0), Vec3::ONE)]);
    model.nodes.extend([Node::default(), Node::default()]);
    model.nodes[1].pose.translation = Vec3::Z * 7.0;
    model.joints = vec![Joint { node: 1, inverse_bind_matrix: Mat4::from_translation(Vec3::Z * -7.0) }; 301];
    model.joints.push(Joint { node: 2, inverse_bind_matrix: Mat4::IDENTITY });
    model.nodes[0].first_joint = Some(300);
    for vertex in &mut model.meshes[SQUARE].vertices {
        vertex.normal = Vec3::Y.into();
        vertex.joints = [0, 0, 0, 1];
        vertex.weights = if vertex.position[0] > 0.0 { Vec4::W } else { Vec4::X }.into();
    }
    let channel = Channel {
        node: 2,
        property,
        interpolation: Interpolation::Linear,
        times: vec![0.0, 1.0],
        values: values.into(),
    };
    model.animations.push(Animation { name: String::new(), channels: vec![channel] });
    model
}

fn a_skin_follows_its_joints_alone_and_has_motion_vectors(stage: &mut Stage) {
    let mut scene = stage.scene(skinned_square(Property::Translation, [Vec4::ZERO, Vec4::X]));
    let mut last_seconds = 0.0;
    for seconds in [0.0, 0.25, 0.75, 0.75] {
        scene.advance_to(stage.gpu, seconds).unwrap();
        let motion = stage.draw(&scene, &from_above(4.0), Shown::Motion);
        let depth = stage.read(Shown::Depth);
        for column in 0..64 {
            // The square now reaches from -1 to 1 + `seconds`, and each point has moved by its share of that stretch.
            let share = ((column as f32 + 0.5) / 16.0 - 1.0) / (2.0 + seconds);
            let is_covered = (0.0..1.0).contains(&share);
            let expected = if is_covered { share * (seconds - last_seconds) / 4.0 } else { 0.0 };
            let pixel = 32 * 64 + column;
            assert_eq!(depth[pixel].x > 0.0, is_covered, "column {column} at {seconds}");
            assert!(motion[pixel].abs_diff_eq(vec4(expected, 0.0, 0.0, 1.0), 2e-4), "{} for {expected}", motion[pixel]);
        }
        last_seconds = seconds;
    }
    let stretched_end = Camera { target: Vec3::X * 1.5, ..from_above(0.2) };
    assert!(stage.centre(&scene, &stretched_end, Shown::Depth).x > 0.0, "culling goes by the posed mesh");
}

fn a_skin_turns_its_normals_and_casts_its_shadow(stage: &mut Stage) {
    let turns = [Quat::IDENTITY, Quat::from_rotation_z(1.0)];
    let mut model = skinned_square(Property::Rotation, turns.map(Vec4::from));
    for vertex in &mut model.meshes[SQUARE].vertices {
        vertex.weights = Vec4::W.into();
    }
    let mut scene = stage.scene(model);
    scene.advance_to(stage.gpu, 0.5).unwrap();
    let sun = stage.renderer.environment.sun;
    stage.renderer.environment.sun = Sun { elevation: 90.0, strength: 1.0, ..sun };
    let maps = stage.draw(&scene, &from_above(4.0), Shown::ShadowMaps);
    stage.renderer.environment.sun = sun;
    let normal = stage.read(Shown::Normal)[32 * 64 + 32].truncate();
    assert!(normal.abs_diff_eq(Quat::from_rotation_z(0.5) * Vec3::Y, 0.01), "{normal}");
    // The square is tilted against the sun only by its joint.
    let depths: Vec<_> = maps.iter().map(|texel| texel.x).filter(|&depth| depth < 1.0).collect();
    assert!(depths.iter().any(|&depth| depth < 0.45) && depths.iter().any(|&depth| depth > 0.55), "{depths:?}");
}

fn unlit_colours_reach_the_picture_unchanged(stage: &mut Stage) {
    let veil = Material { is_blended: true, ..unlit(vec4(0.0, 0.0, 1.0, 0.25)) };
    let exposure = stage.renderer.post.exposure;
    stage.renderer.post.chain[exposure].stops = -1.0;
    for color in [Vec3::X, Vec3::ONE, vec3(0.02, 0.2, 0.5)] {
        let square = (SQUARE, unlit(color.extend(1.0)), Vec3::ZERO, Vec3::ONE);
        let scene = stage.scene(model_of([square, (SQUARE, veil.clone(), vec3(0.5, 0.01, 0.0), Vec3::splat(0.25))]));
        let picture = stage.draw(&scene, &from_above(4.0), Shown::Picture);
        // The last pixel is of the sky, which is exposed and tone mapped.
        for (column, expected) in [(24, color), (40, color.lerp(Vec3::Z, 0.25)), (60, Vec3::splat(0.46))] {
            let seen = picture[32 * 64 + column];
            assert!(seen.abs_diff_eq(expected.extend(1.0), 2e-3), "{seen} for {expected}");
        }
    }
    stage.renderer.post.chain[exposure].stops = 0.0;
}

fn unlit_colours_pass_the_temporal_filters_unchanged(stage: &mut Stage) {
    let color = vec4(1.0, 0.02, 0.3, 1.0);
    let before = stage.renderer.settings;
    for upscale in [1.0, 1.2] {
        stage.renderer.settings = Settings { antialiasing: Antialiasing::Taa, motion_blur: true, upscale, ..before };
        let scene = stage.scene(model_of([(SQUARE, unlit(color), Vec3::ZERO, Vec3::ONE)]));
        for yaw in [0.0, 5.0, 10.0] {
            let seen = stage.centre(&scene, &Camera { yaw, ..from_above(4.0) }, Shown::Picture);
            assert!(seen.abs_diff_eq(color, 2e-3), "{seen}, upscaled by {upscale}");
        }
    }
    stage.renderer.settings = before;
}

fn each_pass_has_a_time(stage: &mut Stage) {
    let scene = stage.scene(model_of([(SPHERE, grey(1.0, 0.0, 1.0), Vec3::ZERO, Vec3::ONE)]));
    stage.renderer.set_timing(true);
    for _ in 0..2 {
        stage.draw(&scene, &from_above(4.0), Shown::Picture);
    }
    let names: Vec<_> = stage.renderer.profiler.times().map(|span| span.name).collect();
    let expected: &[_] = match stage.renderer.settings.antialiasing {
        Antialiasing::Msaa => &["environment", "shadows", "backdrop", "forward", "blended"],
        _ => &["environment", "shadows", "gbuffer", "backdrop", "deferred", "blended"],
    };
    assert_eq!(names, expected);
    let post = &stage.renderer.post;
    assert!(post.chain.times().any(|span| span.passes.contains(&post.bloom.id())));
    stage.renderer.set_timing(false);
}

/// The sky's light is `1 + direction`, of which a mirror shows just that, and a matte surface `1 + 2/3 normal`.
fn a_panorama_lights_each_side_by_its_own_part(stage: &mut Stage) {
    let direction_at = |texel: usize| {
        let longitude = ((texel % 64) as f32 + 0.5) / 32.0 * PI - PI;
        let latitude = ((texel / 64) as f32 + 0.5) / 32.0 * PI - 0.5 * PI;
        vec3(longitude.cos() * latitude.cos(), latitude.sin(), longitude.sin() * latitude.cos())
    };
    let texels: Vec<_> = (0..64 * 32).map(|texel| (1.0 + direction_at(texel)).extend(1.0)).collect();
    let photo = Texture::new(stage.gpu, uvec2(64, 32), Format::Rgba32F, bytemuck::cast_slice(&texels)).unwrap();
    stage.renderer.environment.photo = Some(photo.sampler());
    for (material, contrast) in [(grey(1.0, 1.0, 0.0), 1.0), (grey(1.0, 0.0, 1.0), 2.0 / 3.0)] {
        let scene = stage.scene(model_of([(SPHERE, material, Vec3::ZERO, Vec3::ONE)]));
        // Each of these looks at another face of the cube map, away from its middle.
        for (yaw, pitch) in [(20.0, 15.0), (110.0, -20.0), (-160.0, 20.0), (-70.0, 15.0), (30.0, 60.0), (60.0, -60.0)] {
            let camera = Camera { yaw, pitch, field_of_view: 5.0, ..from_above(4.0) };
            let seen = stage.centre(&scene, &camera, Shown::Light).truncate();
            let expected = 1.0 + contrast * camera.eye().normalize();
            assert!(seen.abs_diff_eq(expected, 0.03), "{seen} for {expected}");
        }
    }
}

fn depth_is_reversed_with_clip_control_and_without(stage: &mut Stage) {
    // The two planes are a thousandth of their distance apart. With clip control, that distance is ten million times the
    // near plane's.
    for (clip_control, far) in [(false, 10.0), (true, 100_000.0)] {
        stage.renderer.settings.clip_control = clip_control;
        let planes = [(Vec4::X, far), (Vec4::Z, 1.001 * far)];
        let parts = planes.map(|(color, far)| (SQUARE, unlit(color), Vec3::Y * (1.0 - far), Vec3::splat(far)));
        let scene = stage.scene(model_of(parts));
        let camera = from_above(1.0);
        // The colour is interpolated between vertices, which may cost a half float its last bit.
        let wrong =
            stage.draw(&scene, &camera, Shown::Light).into_iter().find(|texel| !texel.abs_diff_eq(Vec4::X, 1e-3));
        assert_eq!(wrong, None, "at {far}");
        let depth = stage.read(Shown::Depth)[0].x;
        assert!((depth * far / camera.near() - 1.0).abs() < 3e-4, "{depth} at {far}");
    }
}

/// The camera pans by whole pixels, which are not whole texels of the shadow map. Each picture must be the first, shifted.
fn shadow_edges_stay_still_while_the_camera_moves(stage: &mut Stage) {
    let matte = grey(1.0, 0.0, 1.0);
    let parts =
        [(SQUARE, matte.clone(), Vec3::ZERO, Vec3::splat(60.0)), (SPHERE, matte, vec3(-9.0, 9.0, 0.0), Vec3::ONE)];
    let scene = stage.scene(model_of(parts));
    let environment = &mut stage.renderer.environment;
    environment.sky.strength = 0.0;
    let sun = &mut environment.sun;
    sun.azimuth = -90.0;
    sun.elevation = 45.0;
    sun.color = Vec3::ONE;
    sun.strength = PI;

    let [snapped, unsnapped] = [true, false].map(|snap| {
        stage.renderer.shadows.settings.snap = snap;
        let mut shifted = |pixels: usize| -> Vec<f32> {
            let camera = Camera { target: Vec3::X * pixels as f32 * 5.0 / 64.0, ..from_above(5.0) };
            let picture = stage.draw(&scene, &camera, Shown::Light);
            picture.chunks(64).flat_map(|row| &row[8 - pixels..64 - pixels]).map(|light| light.x).collect()
        };
        let first = shifted(0);
        assert!((first[0] - 0.5f32.sqrt()).abs() < 0.02 && first[32 * 56 + 24] < 0.01, "light, and a shadow");
        let change = |picture: Vec<f32>| picture.iter().zip(&first).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        [1, 3, 8].into_iter().map(shifted).map(change).fold(0.0, f32::max)
    });
    println!("a shadow's edge changes by {snapped}, and by {unsnapped} without snapping");
    assert!(snapped < 0.005 && unsnapped > 0.05);
}

/// The PSNR of two pictures in linear light, after they are encoded as for a screen.
fn psnr(a: &[Vec4], b: &[Vec4]) -> f32 {
    let encode = |light: &Vec4| light.truncate().clamp(Vec3::ZERO, Vec3::ONE).powf(1.0 / 2.2);
    let squares: f32 = a.iter().zip(b).map(|(a, b)| encode(a).distance_squared(encode(b))).sum();
    -10.0 * (squares / (3 * a.len()) as f32).log10()
}
