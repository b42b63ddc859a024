//! Inside `bound`, by setter and by assignment.

use uniformly::{Shader, Source, Stage, Uniforms};
use uniformly_tests::triangle;

use crate::{Row, scene::*};

pub fn shader<U: Uniforms>(values: U, vertex: &'static str) -> Shader<U> {
    Shader::with_source(values, Source::from(FRAGMENT).stage(Stage::Vertex, "bench.vert", vertex))
}

pub fn rows() -> [Row; 2] {
    let [mut set, mut assigned] = [(); 2].map(|()| shader(Sixteen::default(), VERTEX));
    let by_setter = move |gl: &mut _, changed| {
        let draws = set.bound(gl, |pass| {
            (0..DRAWS).try_for_each(|draw| {
                let (matrix, vector, float) = values(draw);
                macro_rules! set {
                    ($value:ident: $($setter:ident)*) => { $(pass.$setter($value);)* };
                }
                if changed != Changed::None {
                    set!(matrix: set_m0);
                    set!(vector: set_v0);
                }
                if changed == Changed::All {
                    set!(matrix: set_m1 set_m2 set_m3);
                    set!(vector: set_v1 set_v2 set_v3 set_v4 set_v5);
                    set!(float: set_f0 set_f1 set_f2 set_f3 set_f4 set_f5);
                }
                pass.draw(triangle)
            })
        });
        draws.unwrap()
    };
    let by_assignment = move |gl: &mut _, changed| {
        let draws = assigned.bound(gl, |pass| {
            (0..DRAWS).try_for_each(|draw| {
                assign!(pass, changed, draw);
                pass.draw(triangle)
            })
        });
        draws.unwrap()
    };
    [("**`bound`, by setter**", Box::new(by_setter)), ("**`bound`, by assignment**", Box::new(by_assignment))]
}
