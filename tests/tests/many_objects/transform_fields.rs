//! Transforms as fields: what is drawn, and what is composed on the way.

use std::cell::Cell;

use uniformly::{
    __private::Key,
    Batch, InverseMatrix, Shader, Transform, TransformStack, Uniform, Uniforms, Values,
    glam::{Mat4, Vec3, Vec4, vec4},
    schema::{Type, Visitor},
};
use uniformly_tests::*;

use crate::stage::*;

thread_local!(static COMPOSED: Cell<usize> = const { Cell::new(0) });

/// A transform that counts how often it is composed.
#[derive(Clone, Default)]
struct Counted(Transform);

/// Passes a transform on to the visitor inside, and counts when that visitor asks for the matrix.
struct Counting<'a, V>(&'a mut V);

impl Uniform for Counted {
    const TYPE: Type = Transform::TYPE;

    fn visit(&self, visitor: &mut impl Visitor) {
        self.0.visit(&mut Counting(visitor));
    }
}

impl<V: Visitor> Visitor for Counting<'_, V> {
    fn keyed<T: Uniform>(&mut self, key: Key, value: impl FnOnce() -> T) {
        self.0.keyed(key, || {
            COMPOSED.set(COMPOSED.get() + 1);
            value()
        });
    }

    fn numbers(&mut self, _: &[u32]) {
        panic!("the transform was composed before a visitor asked for its matrix");
    }

    fn elements<T: Uniform>(&mut self, _: &[T]) {}

    fn structure(&mut self, _: &impl Uniforms) {}
}

fn at(x: f32) -> Transform {
    TransformStack::new().translate(Vec3::X * x).top()
}

#[derive(Uniforms, Clone, Default)]
struct Placed {
    model: Counted,
    bones: [Counted; 3],
    level: f32,
}

const PLACED: &str = "uniform mat4 model, bones[3]; uniform float level; out vec4 color;
    void main() { color = vec4(model[3].x, bones[0][3].x + bones[1][3].x, bones[2][3].x, level); }";

#[test]
fn an_unchanged_transform_is_never_composed() {
    on_each_api(|gpu| {
        let source = source(&format!("void main() {{ {COVER} }}"), PLACED);
        let mut shader = Shader::with_source(Placed::default(), source.clone());
        let mut batch = Batch::with_source(Values::new(), source);
        let mut placed = Placed::default();
        type Change = fn(&mut Placed);
        // Each change comes with the number of transforms that it makes a draw compose, and the colour that is drawn.
        let changes: [(Change, usize, Vec4); 5] = [
            (|placed| placed.model.0 = at(1.0), 4, vec4(1.0, 0.0, 0.0, 0.0)),
            (|placed| placed.level = 2.0, 0, vec4(1.0, 0.0, 0.0, 2.0)),
            (|placed| placed.bones[1].0 = at(3.0), 1, vec4(1.0, 3.0, 0.0, 2.0)),
            (
                |placed| placed.model.0 = TransformStack::new().load(placed.model.0.clone()).push().top(),
                0,
                vec4(1.0, 3.0, 0.0, 2.0),
            ),
            (|placed| placed.model.0 = Transform::IDENTITY, 1, vec4(0.0, 3.0, 0.0, 2.0)),
        ];
        for (change, composed, color) in changes {
            let before = placed.clone();
            change(&mut placed);
            let looped = first_pixel(gpu, |gpu| {
                shader.bound(gpu, |pass| {
                    // The first change is to the first draw, before which the program holds no values.
                    if composed < 4 {
                        **pass = before;
                        pass.draw(any_triangle)?;
                    }
                    **pass = placed.clone();
                    pass.draw(any_triangle)
                })
            });
            assert_eq!((looped.unwrap(), COMPOSED.take()), (color, composed));
            batch.clear();
            batch.push(placed.clone());
            assert_eq!(COMPOSED.get(), 0, "a push composes nothing");
            let batched = first_pixel(gpu, |gpu| batch.draw(gpu, any_triangles));
            assert_eq!((batched.unwrap(), COMPOSED.take()), (color, composed));
        }
    });
}

#[test]
fn a_transform_is_sent_again_after_another_value_took_its_place() {
    #[derive(Uniforms)]
    struct Holds<T> {
        model: T,
        bones: [T; 2],
    }
    fn holding<T: Uniform + Clone>(value: T) -> Holds<T> {
        Holds { model: value.clone(), bones: [value.clone(), value] }
    }
    let declarations = "uniform mat4 model, bones[2];";
    let color = "vec4(model[3].x, bones[0][3].x, bones[1][3].x, 0)";
    let expected = |x| Vec3::splat(x).extend(0.0);
    on_each_api(|gpu| {
        // These four shaders share one program.
        let moved = at(2.0);
        let mut keyed = shader(holding(Some(moved.clone())), declarations, color);
        let mut plain = shader(holding(Mat4::from_translation(Vec3::X * 7.0)), declarations, color);
        let mut inverse = shader(holding(InverseMatrix(moved.clone())), declarations, color);
        let mut absent = shader(holding(None::<Transform>), declarations, color);
        assert_eq!(pixel(gpu, &mut keyed), expected(2.0));
        assert_eq!(pixel(gpu, &mut plain), expected(7.0));
        assert_eq!(pixel(gpu, &mut keyed), expected(2.0));
        assert_eq!(pixel(gpu, &mut inverse), expected(-2.0));
        assert_eq!(pixel(gpu, &mut keyed), expected(2.0));
        assert_eq!(pixel(gpu, &mut absent), expected(0.0));

        let mut batch = Batch::with_source(Values::new(), fragment(declarations, color));
        batch.push(holding(None));
        for (value, x) in [(Some(moved.clone()), 2.0), (None, 0.0), (Some(moved), 2.0)] {
            batch[0] = holding(value);
            assert_eq!(first_pixel(gpu, |gpu| batch.draw(gpu, any_triangles)).unwrap(), expected(x));
        }
    });
}

#[test]
fn ids_are_not_reused_with_the_nodes_or_by_a_cloned_stack() {
    #[derive(Uniforms, Default)]
    struct Model {
        model: Transform,
    }
    on_each_api(|gpu| {
        let mut shader = shader(Model::default(), "uniform mat4 model;", "model[3]");
        let mut stack = TransformStack::new();
        stack.translate(Vec3::Y);
        for (x, mut stack) in [1.0, 2.0, 3.0].map(|x| (x, stack.clone())) {
            shader.set_model(Transform::IDENTITY);
            shader.set_model(stack.translate(Vec3::X * x).top());
            assert_eq!(pixel(gpu, &mut shader), vec4(x, 1.0, 0.0, 1.0));
        }
        let before = gpu.stats();
        shader.set_model(stack.translate(Vec3::X * 3.0).top());
        pixel(gpu, &mut shader);
        assert_eq!((gpu.stats() - before).uploads, 0, "a new node with the same matrix");
    });
}
