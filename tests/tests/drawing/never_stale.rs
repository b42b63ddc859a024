//! A property test: whatever is done to shaders that share a program, a draw sees the struct's values.

use proptest::{prelude::*, test_runner::TestRunner};
use uniformly::{
    Format, Gpu, Shader, Target, Uniforms,
    glam::{IVec2, Mat3, Mat4, Vec2, Vec3, uvec2},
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
/// A fragment stage that shows the bits of one float in each pixel, in the order of [`expected_bits`].
const SHOW: &str = "out uint color;
    void main() {
        int i = int(gl_FragCoord.x);
        float singles[7] = float[](float(flag), float(count.x), float(count.y), gain, offset.x, offset.y, maybe);
        color = floatBitsToUint(i < 7 ? singles[i] : i < 16 ? normal[(i - 7) / 3][(i - 7) % 3]
            : i < 32 ? model[(i - 16) / 4][(i - 16) % 4] : i < 122 ? steps[(i - 32) / 3][(i - 32) % 3] : weights[i - 122]);
    }";
const FLOATS: u32 = 192;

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

/// An action on one of three shaders.
#[derive(Debug)]
struct Step {
    shader: usize,
    action: Action,
    /// The number of the field that the action changes.
    field: usize,
    /// The array element that the action changes, or the length of a `Vec`.
    index: usize,
    /// The new value is made from these numbers.
    numbers: [f32; 2],
}

fn random_step() -> impl Strategy<Value = Step> {
    use Action::*;
    let actions =
        vec![Setter, Setter, Assign, Remote, EditInPlace, CloneFrom(0), CloneFrom(2), Draw, Draw, Bind, Bound];
    // There are few numbers, so that values recur often. Some differ only in sign, which a careless comparison misses.
    let number = prop::sample::select(vec![0.0, -0.0, 1.0, -1.0, 2.5]);
    (0..3usize, prop::sample::select(actions), 0..9usize, 0..70usize, [number.clone(), number])
        .prop_map(|(shader, action, field, index, numbers)| Step { shader, action, field, index, numbers })
}

/// Sets field number `$field` through the setter of `$holder`, and assigns the same value to the plain struct `$model`.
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

/// The bits of each float that [`SHOW`] draws for these values.
fn expected_bits(model: &Everything) -> Vec<u32> {
    let count = model.count.as_vec2();
    let offset = model.offset;
    let singles = [model.flag.into(), count.x, count.y, model.gain, offset.x, offset.y, model.maybe.unwrap_or(0.0)];
    let normal = model.normal.to_cols_array();
    let matrix = model.model.to_cols_array();
    let steps = bytemuck::cast_slice(&model.steps);
    let mut floats = [&singles[..], &normal, &matrix, steps, &model.weights].concat();
    floats.resize(FLOATS as usize, 0.0);
    floats.into_iter().map(f32::to_bits).collect()
}

/// Applies the steps to three shaders and to three plain structs, and compares them after each draw.
fn run_steps(gpu: &mut Gpu, target: &Target, steps: Vec<Step>) -> Result<(), TestCaseError> {
    let mut models: [Everything; 3] = Default::default();
    let mut shaders: [Shader<Everything>; 3] =
        models.clone().map(|model| Shader::with_source(model, format!("{DECLARATIONS}{SHOW}")));
    for Step { shader: which, action, field, index, numbers: [x, y] } in steps {
        if let Action::CloneFrom(other) = action {
            // A clone copies only the values that have arrived. A mutable borrow first applies what remotes have sent.
            _ = &mut *shaders[other];
            shaders[which] = shaders[other].clone();
            models[which] = models[other].clone();
        }
        let shader = &mut shaders[which];
        let model = &mut models[which];
        match action {
            Action::Setter => set!(shader, model, field, index, x, y),
            Action::Remote => set!(shader.remote(), model, field, index, x, y),
            Action::Assign => {
                shader.gain = x;
                model.gain = x;
                shader.offset = Vec2::splat(y);
                model.offset = Vec2::splat(y);
            }
            Action::EditInPlace => {
                for values in [&mut **shader, model] {
                    values.steps[index % 30][field % 3] = x;
                    values.model.col_mut(index % 4)[field % 4] = y;
                    if let Some(weight) = values.weights.get_mut(index / 2) {
                        *weight = y;
                    }
                }
            }
            Action::CloneFrom(_) => {}
            Action::Draw => shader.draw(gpu, target)?,
            Action::Bind => {
                shader.bind(gpu)?;
                triangle_after_bind(gpu);
            }
            Action::Bound => shader.bound(gpu, |pass| {
                pass.draw(|_| ())?;
                set!(pass, model, field, index, x, y);
                pass.draw(any_triangle)
            })?,
        }
        if matches!(action, Action::Draw | Action::Bind | Action::Bound) {
            let shown = target.output(0).unwrap().read_integers(gpu)?;
            prop_assert_eq!(shown.into_iter().map(|texel| texel.x).collect::<Vec<_>>(), expected_bits(model));
        }
    }
    Ok(())
}

#[test]
fn after_each_draw_the_shader_sees_the_structs_values() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(FLOATS, 1), Format::R32Ui).unwrap();
        bind_for_host_draws(gpu, &target);
        let gpu = std::cell::RefCell::new(gpu);
        let programs = prop::collection::vec(random_step(), 1..60);
        TestRunner::new(seeded(64)).run(&programs, |steps| run_steps(&mut gpu.borrow_mut(), &target, steps)).unwrap();
    });
}
