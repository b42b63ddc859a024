//! The widgets that `inspect` makes, driven by a simulated user.

use eframe::egui::{Key, accesskit::Role, vec2};
use uniformly::{
    Block, Chain, Format, Gl, Reflect, Sampler2D, Target, Uniforms, Values,
    glam::{Mat2, UVec2, Vec2, Vec3, Vec4},
    image::catalog,
    inspect_times,
    reflect::Fingerprint,
};

use crate::user::User;

#[derive(Uniforms, Clone, Copy, Debug, Default, PartialEq)]
enum Mode {
    #[default]
    Soft,
    Hard = 7,
}

#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
struct Fog {
    #[uniform(range = 0.0..=2.0)]
    density: f32,
}

#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
struct Scene {
    photo: Sampler2D,
    /// How much of the light
    /// gets through.
    #[uniform(range = 0.0..1.0)]
    share: f32,
    #[uniform(range = -3..5)]
    steps: i32,
    #[uniform(check = is_even)]
    even_count: u32,
    gain: f32,
    enabled: bool,
    mode: Mode,
    #[uniform(color)]
    tint: Vec4,
    #[uniform(range = -1.0..=1.0)]
    centre: Vec2,
    turn: Mat2,
    fog: Fog,
    #[uniform(range = 2.0..=4.0)]
    limit: Option<f32>,
    weights: Vec<f32>,
}

fn is_even(count: &u32) -> bool {
    count.is_multiple_of(2)
}

#[test]
fn each_widget_sets_its_own_field_and_no_other() {
    let mut user = User::new(Scene::default());
    let mut expected = Scene::default();
    assert!(!user.texts().contains(&"photo"));

    // Each slider is dragged past its right end. A range that excludes its end stops just below it.
    for label in ["share", "steps", "density"] {
        let slider = user.beside(label, Role::Slider)[0];
        user.drag(slider.left_center() + vec2(5.0, 0.0), slider.right_center() + vec2(50.0, 0.0));
    }
    expected.share = 1f32.next_down();
    expected.steps = 4;
    expected.fog.density = 2.0;
    assert_eq!(user.values, expected);

    let y = user.beside("centre", Role::Slider)[0].translate(vec2(0.0, 21.0));
    user.drag(y.center(), y.left_center());
    user.click(user.beside("enabled", Role::CheckBox)[0]);
    user.click(user.beside("mode", Role::ComboBox)[0]);
    user.click(user.find("Hard"));
    user.type_into(user.beside("gain", Role::SpinButton)[0], "-12.5");
    user.type_into(user.beside("turn", Role::SpinButton)[1], "3");
    expected.centre.y = -1.0;
    expected.enabled = true;
    expected.mode = Mode::Hard;
    expected.gain = -12.5;
    expected.turn.y_axis.x = 3.0;
    assert_eq!(user.values, expected);

    user.click(user.beside("limit", Role::CheckBox)[0]);
    user.click(user.find("weights"));
    for button in ["Add", "Add", "Add", "Remove last"] {
        user.click(user.find(button));
    }
    user.type_into(user.beside("[1]", Role::SpinButton)[0], "0.25");
    expected.limit = Some(2.0);
    expected.weights = vec![0.0, 0.25];
    assert_eq!(user.values, expected);
    user.click(user.beside("limit", Role::CheckBox)[0]);
    assert_eq!(user.values.limit, None);
}

#[test]
fn the_picker_sets_a_colour_and_leaves_its_alpha() {
    let mut user = User::new(Scene { tint: Vec4::new(2.5, 0.123456, 0.0, 0.3), ..Scene::default() });
    let swatch = user.beside("tint", Role::ColorWell)[0];
    let before = user.values.tint;
    user.click(swatch);
    assert_eq!((user.values.tint, user.changes), (before, 0), "opening it changes nothing");
    // This drags to the top left corner of the picker's square, which is white.
    let inside = swatch.left_bottom() + vec2(100.0, 150.0);
    user.drag(inside, inside - vec2(200.0, 200.0));
    assert_eq!(user.values.tint, Vec3::ONE.extend(0.3));
}

#[test]
fn a_refused_value_is_explained_and_changes_nothing() {
    let mut user = User::new(Scene::default());
    for text in ["nan", "inf", "many"] {
        user.type_into(user.beside("gain", Role::SpinButton)[0], text);
    }
    user.type_into(user.beside("even count", Role::SpinButton)[0], "3");
    assert_eq!((&user.values, user.changes), (&Scene::default(), 0));
    user.find("`even_count` is refused by `is_even`");
    user.type_into(user.beside("even count", Role::SpinButton)[0], "4000000002");
    assert_eq!(user.values.even_count, 4_000_000_002);
    assert!(!user.texts().iter().any(|text| text.contains("refused")));
}

#[test]
fn a_doc_comment_is_the_tooltip_of_the_label_and_of_the_widget() {
    for role in [Role::Label, Role::Slider] {
        let mut user = User::new(Scene::default());
        user.point(user.beside("share", role)[0].center());
        user.wait();
        user.find("How much of the light gets through.");
    }
}

#[test]
fn looking_at_widgets_and_tabbing_through_them_changes_no_bit_of_any_value() {
    let bits = |scene: &Scene| {
        let mut fingerprint = Fingerprint::default();
        scene.add_to(&mut fingerprint);
        fingerprint.finish().unwrap()
    };
    let mut random = fastrand::Rng::with_seed(7);
    for odd in [None, Some(f32::NAN), Some(f32::INFINITY), Some(-0.0), Some(1e-40), Some(-77.7)] {
        let mut float = || odd.unwrap_or_else(|| random.f32());
        let scene = Scene {
            share: float(),
            steps: if odd.is_some() { i32::MIN } else { 2 },
            even_count: u32::MAX - 1,
            gain: float() * 1e7,
            tint: Vec4::new(float(), float(), float(), float()),
            centre: Vec2::new(float(), float()),
            turn: Mat2::from_angle(float()),
            fog: Fog { density: float() },
            limit: Some(float() + 2.0),
            ..Scene::default()
        };
        let mut user = User::new(scene.clone());
        for _ in 0..30 {
            user.press(Key::Tab);
        }
        assert_eq!((bits(&user.values), user.changes), (bits(&scene), 0), "{scene:?} became {:?}", user.values);
    }
}

#[test]
fn blocks_flattened_structs_and_values_known_at_run_time_are_edited_too() {
    #[derive(Uniforms)]
    struct Outer {
        shared: Block<Fog>,
        #[uniform(flatten)]
        own: Scene,
    }
    let shared = Block::new(Fog::default());
    let mut user = User::new(Outer { shared: shared.clone(), own: Scene::default() });
    assert!(!user.texts().contains(&"own"));
    user.type_into(user.all(Role::SpinButton)[0], "1.5");
    user.click(user.beside("enabled", Role::CheckBox)[0]);
    assert_eq!((shared.edit(|fog| fog.density), user.values.own.enabled), (1.5, true));

    let mut user = User::new(Values::new().with("many", vec![0; 2000]));
    user.click(user.find("many"));
    assert!(user.all(Role::SpinButton).len() < 20, "a long array is shown a page at a time");
    user.type_into(user.all(Role::SpinButton)[0], "1990");
    user.type_into(user.beside("[1999]", Role::SpinButton)[0], "5");
    assert_eq!(user.values.get_by_name("many[1999]").unwrap(), 5.into());
}

#[test]
fn the_times_of_a_chain_appear_after_a_click_with_one_row_for_joined_filters() {
    let gl = &mut Gl::headless().unwrap();
    let [input, output] = [(); 2].map(|()| Target::new(gl, UVec2::ONE, Format::Rgba8).unwrap());
    let mut user = User::of(Chain::new(), inspect_times);
    for name in ["exposure", "hue", "sharpen"] {
        user.values.push_boxed(catalog().make(name).unwrap());
    }
    assert!(!user.texts().contains(&"In all"));

    user.click(user.find("GPU times"));
    for _ in 0..2 {
        user.values.draw(gl, &input.sampler(), &output).unwrap();
        gl.fence().unwrap().wait(gl).unwrap();
    }
    user.wait();
    assert!(user.find("Exposure + Hue").top() < user.find("Sharpen").top());
    assert_eq!(user.texts().iter().filter(|text| text.ends_with(" ms")).count(), 3, "{:?}", user.texts());
}
