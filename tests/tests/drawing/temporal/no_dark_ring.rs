//! A bright lamp that moves leaves the sky around it as it is.

use uniformly::glam::{Vec2, Vec3, vec2, vec3};

use super::{ANTIALIASING, rig::on_each_rig};

/// In 255ths of sRGB.
const DARKEST_RING: f32 = 4.0;

fn encoded(color: Vec3) -> Vec3 {
    255.0 * (1.055 * color.max(Vec3::ZERO).powf(1.0 / 2.4) - 0.055)
}

#[test]
fn the_sky_around_a_lamp_is_not_darkened() {
    on_each_rig(&ANTIALIASING, |gl, rig| {
        for (level, sky) in [(30.0, vec3(0.3, 0.45, 0.7)), (1.0, vec3(0.05, 0.06, 0.1))] {
            rig.history.invalidate();
            rig.camera = Vec2::ZERO;
            let mut ring = 0.0f32;
            for id in 0..24 {
                // As in a dolly, the lamp drifts and grows.
                rig.camera += vec2(0.37, 0.11);
                let radius = 1.2 + 0.012 * id as f32;
                let lamp = |at: Vec2| if at.distance(vec2(20.0, 13.0)) < radius { Vec3::splat(level) } else { sky };
                for texel in rig.show(gl, 1, |at| lamp(at).extend(1.0)).texels {
                    ring = ring.max((encoded(sky) - encoded(texel.truncate())).max_element());
                }
            }
            println!("a lamp of {level} has a ring of {ring:.1} levels");
            assert!(ring <= DARKEST_RING, "a lamp of {level} has a ring of {ring:.1} levels");
        }
    });
}
