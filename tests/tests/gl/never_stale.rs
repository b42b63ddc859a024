//! A property: whatever is done to shaders that share a program, a draw leaves the struct's values in the driver.

use proptest::{prelude::*, test_runner::TestRunner};
use uniformly::{
    Format, Gl, Shader, Target, Uniforms,
    glam::{IVec2, Mat3, Mat4, UVec2, Vec2, Vec3},
    glow::HasContext,
};
use uniformly_tests::*;

#[derive(Uniforms, Clone, Default, Debug)]
struct Everything {
    flag: bool,
    count: IVec2,
    gain: f32,
    offset: Vec2,
    normal: Mat3,
    model: Mat4,
    steps: [Vec3; 30],
    weights: Vec<f32>,
    maybe: Option<f32>,
}

const DECLARATIONS: &str = "uniform bool flag; uniform ivec2 count; uniform float gain, weights[70], maybe;
    uniform vec2 offset; uniform mat3 normal; uniform mat4 model; uniform vec3 steps[30];";
const EXPRESSION: &str = "model * vec4(normal * steps[count.x], weights[count.y]) + vec4(offset, gain + maybe, flag)";

#[derive(Clone, Copy, Debug)]
enum Action {
    Setter,
    Assign,
    Remote,
    EditInPlace,
    CloneFrom(usize),
    Draw,
    Bind,
    Bound,
}

/// An action on one shader, with a field, an index and two numbers to make a value from.
type Step = (usize, Action, usize, usize, [f32; 2]);

fn step() -> impl Strategy<Value = Step> {
    use Action::*;
    let actions =
        vec![Setter, Setter, Assign, Remote, EditInPlace, CloneFrom(0), CloneFrom(2), Draw, Draw, Bind, Bound];
    // Few values, so that they come back often, and those that weak hashes confuse.
    let number = prop::sample::select(vec![0.0, -0.0, 1.0, -1.0, 2.5]);
    (0..3usize, prop::sample::select(actions), 0..9usize, 0..70usize, [number.clone(), number])
}

/// Gives one field a value, through `$holder`'s setter, and the same to the plain `$model`.
macro_rules! set {
    ($holder:expr, $model:expr, $field:expr, $index:expr, $x:expr, $y:expr) => {
        set!(@ $holder, $model, $field;
            0 flag set_flag $x > 0.0,
            1 count set_count IVec2::new($x as i32, $y as i32).abs(),
            2 gain set_gain $x,
            3 offset set_offset Vec2::new($x, $y),
            4 normal set_normal Mat3::from_diagonal(Vec3::new($x, $y, 1.0)),
            5 model set_model Mat4::from_scale(Vec3::new($x, $y, 1.0)),
            6 steps set_steps [Vec3::new($x, $y, 0.0); 30],
            7 weights set_weights vec![$x; $index],
            8 maybe set_maybe ($y > 0.0).then_some($x))
    };
    (@ $holder:expr, $model:expr, $field:expr; $($n:literal $name:ident $setter:ident $value:expr),*) => {
        match $field {
            $($n => {
                $model.$name = $value;
                $holder.$setter($value)
            })*
            _ => unreachable!(),
        }
    };
}

/// Each element's bits, by its GLSL name.
fn expected(model: &Everything) -> Vec<(String, Vec<u32>)> {
    let bits = |floats: &[f32]| floats.iter().map(|float| float.to_bits()).collect();
    let singles = [
        ("flag", bits(&[model.flag.into()])),
        ("count", bits(&model.count.as_vec2().to_array())),
        ("gain", bits(&[model.gain])),
        ("offset", bits(&model.offset.to_array())),
        ("normal", bits(&model.normal.to_cols_array())),
        ("model", bits(&model.model.to_cols_array())),
        ("maybe", bits(&[model.maybe.unwrap_or(0.0)])),
    ];
    let steps = (0..30).map(|i| (format!("steps[{i}]"), bits(&model.steps[i].to_array())));
    let weights = (0..70).map(|i| (format!("weights[{i}]"), bits(&[model.weights.get(i).copied().unwrap_or(0.0)])));
    singles.map(|(name, bits)| (name.to_owned(), bits)).into_iter().chain(steps).chain(weights).collect()
}

fn run(gl: &mut Gl, target: &Target, steps: Vec<Step>) -> Result<(), TestCaseError> {
    let mut models: [Everything; 3] = Default::default();
    let mut shaders: [Shader<Everything>; 3] = models.clone().map(|model| shader(model, DECLARATIONS, EXPRESSION));
    for (which, action, field, index, [x, y]) in steps {
        if let Action::CloneFrom(other) = action {
            // A clone has what can be read, and a local write takes in what remotes sent.
            _ = &mut *shaders[other];
            (shaders[which], models[which]) = (shaders[other].clone(), models[other].clone());
        }
        let (shader, model) = (&mut shaders[which], &mut models[which]);
        match action {
            Action::Setter => set!(shader, model, field, index, x, y),
            Action::Remote => set!(shader.remote(), model, field, index, x, y),
            Action::Assign => {
                (shader.gain, model.gain) = (x, x);
                (shader.offset, model.offset) = (Vec2::splat(y), Vec2::splat(y));
            }
            Action::EditInPlace => {
                for values in [&mut **shader, model] {
                    (values.steps[index % 30][field % 3], values.model.col_mut(index % 4)[field % 4]) = (x, y);
                    values.weights.get_mut(index / 2).into_iter().for_each(|weight| *weight = y);
                }
            }
            Action::CloneFrom(_) => {}
            Action::Draw => shader.draw(gl, target)?,
            Action::Bind => shader.bind(gl)?,
            Action::Bound => shader.bound(gl, |pass| {
                pass.draw(|_| ())?;
                set!(pass, model, field, index, x, y);
                pass.draw(|_| ())
            })?,
        }
        if matches!(action, Action::Draw | Action::Bind | Action::Bound) {
            let program = shader.raw(gl)?;
            for (name, bits) in expected(model) {
                let (glow, mut held) = (gl.glow(), [0.0; 16]);
                // SAFETY: the context is current, and no uniform has more than 16 components.
                unsafe {
                    glow.get_uniform_f32(program, &glow.get_uniform_location(program, &name).unwrap(), &mut held)
                };
                prop_assert_eq!(&held.map(f32::to_bits)[..bits.len()], &bits[..], "{}", name);
            }
        }
    }
    Ok(())
}

#[test]
fn after_each_draw_the_driver_holds_the_structs_values() {
    on_each_gl(|gl| {
        let target = Target::new(gl, UVec2::ONE, Format::Rgba8).unwrap();
        let gl = std::cell::RefCell::new(gl);
        let programs = prop::collection::vec(step(), 1..60);
        TestRunner::new(seeded(64)).run(&programs, |steps| run(&mut gl.borrow_mut(), &target, steps)).unwrap();
    });
}
