//! Times push, translate, `top()` and pop on a `TransformStack`, beside the same on a `Vec<Mat4>`.

use std::hint::black_box;

use uniformly::{
    Gl, Result, Transform, TransformStack,
    glam::{Mat4, Quat, Vec3},
};

use crate::{
    table::{self, Row, row},
    workload::Column,
};

const OBJECTS: usize = 10_000;
/// How many objects share a parent.
const FAMILY: usize = 100;

/// What is done with each object's transform.
#[derive(Clone, Copy)]
enum Use {
    /// It overwrites one field.
    Field,
    /// It is appended to a list, which keeps it until the next frame.
    Journal,
    /// It is turned into a matrix.
    Matrix,
}

/// The operations that both kinds of stack are timed on.
trait Stack: Default + 'static {
    type Top: Default;
    fn push(&mut self);
    fn pop(&mut self);
    fn translate(&mut self, offset: Vec3);
    fn rotate(&mut self, rotation: Quat);
    fn top(&self) -> Self::Top;
    fn matrix(&self) -> Mat4;
}

struct Matrices(Vec<Mat4>);

impl Default for Matrices {
    fn default() -> Self {
        Self(vec![Mat4::IDENTITY])
    }
}

impl Stack for Matrices {
    type Top = Mat4;

    fn push(&mut self) {
        self.0.push(self.top());
    }

    fn pop(&mut self) {
        self.0.pop();
    }

    fn translate(&mut self, offset: Vec3) {
        *self.0.last_mut().unwrap() *= Mat4::from_translation(offset);
    }

    fn rotate(&mut self, rotation: Quat) {
        *self.0.last_mut().unwrap() *= Mat4::from_quat(rotation);
    }

    fn top(&self) -> Mat4 {
        *self.0.last().unwrap()
    }

    fn matrix(&self) -> Mat4 {
        self.top()
    }
}

impl Stack for TransformStack {
    type Top = Transform;

    #[inline(always)]
    fn push(&mut self) {
        self.push();
    }

    #[inline(always)]
    fn pop(&mut self) {
        self.pop().unwrap();
    }

    #[inline(always)]
    fn translate(&mut self, offset: Vec3) {
        self.translate(offset);
    }

    #[inline(always)]
    fn rotate(&mut self, rotation: Quat) {
        self.rotate(rotation);
    }

    #[inline(always)]
    fn top(&self) -> Transform {
        self.top()
    }

    #[inline(always)]
    fn matrix(&self) -> Mat4 {
        self.top().matrix()
    }
}

/// Walks a scene of two levels, and calls `each` while an object's transform is on top.
fn walk<S: Stack>(stack: &mut S, offsets: &[Vec3], mut each: impl FnMut(&S)) {
    for family in offsets.chunks(FAMILY) {
        stack.push();
        stack.rotate(black_box(Quat::IDENTITY));
        for &offset in family {
            stack.push();
            stack.translate(offset);
            each(stack);
            stack.pop();
        }
        stack.pop();
    }
}

fn row_of<S: Stack>(name: &'static str) -> Row<Use> {
    let mut stack = S::default();
    let mut field = S::Top::default();
    let mut journal = Vec::new();
    let offsets: Vec<_> = (0..OBJECTS).map(|index| Vec3::splat(index as f32)).collect();
    row(name, move |_, used, _| match used {
        Use::Field => walk(&mut stack, &offsets, |stack| *black_box(&mut field) = stack.top()),
        Use::Journal => {
            black_box(&mut journal).clear();
            walk(&mut stack, &offsets, |stack| journal.push(stack.top()))
        }
        Use::Matrix => walk(&mut stack, &offsets, |stack| _ = black_box(stack.matrix())),
    })
}

pub fn run(gl: &mut Gl) -> Result<()> {
    let mut rows = [row_of::<Matrices>("`Vec<Mat4>`"), row_of::<TransformStack>("**`TransformStack`**")];
    let columns = [
        Column { case: Use::Field, title: "Into a field" },
        Column { case: Use::Journal, title: "Into a journal" },
        Column { case: Use::Matrix, title: "Composed too" },
    ];
    table::print(gl, "Push, translate, `top()`, pop", &mut rows, &columns, OBJECTS);
    Ok(())
}
