//! The GLSL that the site puts around the code of one pass, and the uniforms that it declares.

use std::fmt::Write as _;

use glam::{Vec3, Vec4};

use super::toy::{Code, Toy, ToyPass};
use crate::{
    chain::Feed,
    import::{
        pass::FedUniform,
        words::{declares, words_of},
    },
    source::{Source, Stage},
    uniform::Uniform,
};

/// The name of the mouse among a chain's values, and in GLSL.
pub(super) const MOUSE: &str = "iMouse";

/// An input of the site's that is worked out from others.
struct Derived {
    ty: &'static str,
    name: &'static str,
    glsl: &'static str,
}

// These are variables and not macros, since functions in Common often have parameters of the same names.
const DERIVED: [Derived; 6] = [
    // The site counts months from 0, as JavaScript does.
    Derived { ty: "vec4", name: "iDate", glsl: "shadertoy_date - vec4(0.0, 1.0, 0.0, 0.0)" },
    Derived { ty: "float", name: "iFrameRate", glsl: "iTimeDelta > 0.0 ? 1.0 / iTimeDelta : 60.0" },
    Derived { ty: "float", name: "iSampleRate", glsl: "44100.0" },
    Derived { ty: "float", name: OLD_TIME, glsl: "iTime" },
    Derived { ty: "float[4]", name: "iChannelTime", glsl: "float[4](iTime, iTime, iTime, iTime)" },
    Derived {
        ty: "vec3[4]",
        name: "iChannelResolution",
        glsl: "vec3[4](vec3(textureSize(iChannel0, 0), 1), vec3(textureSize(iChannel1, 0), 1), \
               vec3(textureSize(iChannel2, 0), 1), vec3(textureSize(iChannel3, 0), 1))",
    },
];

/// The site's former name for `iTime`, which many saved shaders have. Newer ones may declare it themselves.
const OLD_TIME: &str = "iGlobalTime";

/// The program of one pass.
///
/// It declares only what the code mentions. So a pass that has no use for the time is not fed it, and can be skipped.
pub(super) struct Program {
    pub source: Source,
    pub uniforms: Vec<FedUniform>,
}

impl Program {
    pub fn of(toy: &Toy, pass: &ToyPass) -> Self {
        let files: Vec<&Code> = toy.common.iter().chain([&pass.code]).collect();
        let mentions = toy.mentions(pass);
        let is_own = |name| name == OLD_TIME && files.iter().any(|file| declares(&file.text, "float", name));
        let derived: Vec<_> =
            DERIVED.iter().filter(|derived| mentions.has(derived.name) && !is_own(derived.name)).collect();
        let is_used =
            |name| mentions.has(name) || derived.iter().any(|derived| words_of(derived.glsl).any(|word| word == name));
        let uniforms: Vec<_> = fed_uniforms().into_iter().filter(|uniform| is_used(uniform.name)).collect();

        // Writing to a string cannot fail.
        let mut text = String::from("#define HW_PERFORMANCE 1\n");
        for FedUniform { name, ty, .. } in &uniforms {
            _ = writeln!(text, "uniform {} {name};", ty.glsl());
        }
        for (name, _) in toy.channels_of(pass) {
            _ = writeln!(text, "uniform sampler2D {name};");
        }
        for Derived { ty, name, glsl } in derived {
            _ = writeln!(text, "{ty} {name} = {glsl};");
        }
        let mut source = Source::new();
        for Code { name, text: code, .. } in files {
            _ = writeln!(text, "#include \"{name}\"");
            source = source.include(name, code.clone());
        }
        // The code's macros hold here too, and often have names of one letter. So this has no swizzle and no short name.
        text += "#undef main\n#undef gl_FragCoord\n#undef gl_FragColor\n";
        text += "void main() {\n    vec4 shadertoy_color = vec4(0.0, 0.0, 0.0, 1.0);\n";
        text += "    mainImage(shadertoy_color, vec2(gl_FragCoord));\n";
        if !pass.is_buffer {
            text += "    shadertoy_color[3] = 1.0;\n";
        }
        // This word makes the program count as old GLSL. The code then keeps names that only WebGL leaves free.
        text += "    gl_FragColor = shadertoy_color;\n}\n";
        Self { source: source.stage(Stage::Fragment, "<shadertoy>", text), uniforms }
    }
}

fn fed_uniforms() -> [FedUniform; 6] {
    [
        FedUniform { name: "iResolution", ty: Vec3::TYPE, feed: Feed::Size },
        FedUniform { name: "iTime", ty: f32::TYPE, feed: Feed::Time },
        FedUniform { name: "iTimeDelta", ty: f32::TYPE, feed: Feed::TimeStep },
        FedUniform { name: "iFrame", ty: i32::TYPE, feed: Feed::FrameNumber },
        FedUniform { name: "shadertoy_date", ty: Vec4::TYPE, feed: Feed::Date },
        FedUniform { name: MOUSE, ty: Vec4::TYPE, feed: Feed::Value(MOUSE.into()) },
    ]
}
