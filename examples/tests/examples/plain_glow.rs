//! Draws a transition with glow alone. This is the reference picture, so it shares no code with uniformly or the example.

use serde_json::Value as Json;
use uniformly::glow::{self, HasContext, PixelPackData, PixelUnpackData};

const VERTEX: &str = "out vec2 position;
    void main() {
        position = vec2[](vec2(0, 0), vec2(2, 0), vec2(0, 2))[gl_VertexID];
        gl_Position = vec4(position * 2.0 - 1.0, 0.0, 1.0);
    }";
const BEFORE: &str = "uniform float progress, ratio;
    uniform sampler2D firstPhoto, secondPhoto;
    uniform vec2 one;
    vec4 getFromColor(vec2 uv) { return texture(firstPhoto, uv); }
    // This is the example's crop with a factor of one, so that the coordinates are rounded in the same way.
    vec4 getToColor(vec2 uv) { return texture(secondPhoto, 0.5 + (uv - 0.5) * one); }
    vec4 lookUp(sampler2D image, vec2 uv) { return texture(image, uv); }
    #define texture2D lookUp
    #define texture ownTexture";
const AFTER: &str = "in vec2 position; out vec4 pixel; void main() { pixel = transition(position); }";

/// Draws an `entry` of the package's JSON at each progress in `steps`, and returns the pictures as RGBA bytes. If the
/// shader does not compile, it returns the compiler's log.
///
/// The context must be current. Its state is changed and not restored.
pub fn draw(
    gl: &glow::Context,
    entry: &Json,
    size: [i32; 2],
    photos: [&[u8]; 2],
    steps: &[f32],
) -> Result<Vec<Vec<u8>>, String> {
    let [width, height] = size;
    assert!(photos.iter().all(|photo| photo.len() as i32 == 4 * width * height));
    // SAFETY: the context is current, and every buffer has the length that was just checked.
    unsafe {
        let textures = [(0, Some(photos[0])), (1, Some(photos[1])), (2, None)].map(|(unit, bytes)| {
            let texture = gl.create_texture().unwrap();
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_texture(glow::TEXTURE_2D, Some(texture));
            let format = glow::RGBA8 as i32;
            let bytes = PixelUnpackData::Slice(bytes);
            gl.tex_image_2d(glow::TEXTURE_2D, 0, format, width, height, 0, glow::RGBA, glow::UNSIGNED_BYTE, bytes);
            gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MIN_FILTER, glow::LINEAR as i32);
            gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_WRAP_S, glow::CLAMP_TO_EDGE as i32);
            gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_WRAP_T, glow::CLAMP_TO_EDGE as i32);
            texture
        });
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer().unwrap()));
        gl.framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D, Some(textures[2]), 0);
        gl.bind_vertex_array(Some(gl.create_vertex_array().unwrap()));
        gl.viewport(0, 0, width, height);

        let program = link(gl, entry["glsl"].as_str().unwrap())?;
        gl.use_program(Some(program));
        let location = |name: &str| gl.get_uniform_location(program, name);
        // Every other sampler stays on unit 0, and so reads the first photo, as the example's do.
        gl.uniform_1_i32(location("secondPhoto").as_ref(), 1);
        gl.uniform_2_f32(location("one").as_ref(), 1.0, 1.0);
        gl.uniform_1_f32(location("ratio").as_ref(), width as f32 / height as f32);
        for (name, ty) in entry["paramsTypes"].as_object().unwrap() {
            upload(gl, location(name).as_ref(), ty.as_str().unwrap(), &entry["defaultParams"][name]);
        }

        let pictures = steps.iter().map(|&progress| {
            gl.uniform_1_f32(location("progress").as_ref(), progress);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
            let mut bytes = vec![0; photos[0].len()];
            let into = PixelPackData::Slice(Some(&mut bytes));
            gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, into);
            assert_eq!(gl.get_error(), glow::NO_ERROR);
            bytes
        });
        Ok(pictures.collect())
    }
}

fn link(gl: &glow::Context, text: &str) -> Result<glow::Program, String> {
    let header = if gl.version().is_embedded {
        "#version 300 es\nprecision highp float; precision highp int; precision highp sampler2D;"
    } else {
        "#version 330 core"
    };
    let fragment = [BEFORE, text, AFTER].join("\n");
    // SAFETY: `draw` has the context current.
    unsafe {
        let program = gl.create_program().unwrap();
        for (stage, body) in [(glow::VERTEX_SHADER, VERTEX), (glow::FRAGMENT_SHADER, &fragment)] {
            let shader = gl.create_shader(stage).unwrap();
            gl.shader_source(shader, &format!("{header}\n{body}"));
            gl.compile_shader(shader);
            if !gl.get_shader_compile_status(shader) {
                return Err(gl.get_shader_info_log(shader));
            }
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        assert!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
        Ok(program)
    }
}

fn upload(gl: &glow::Context, location: Option<&glow::UniformLocation>, ty: &str, value: &Json) {
    let components = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let number = |json: &Json| json.as_f64().or(json.as_bool().map(f64::from)).unwrap();
    let floats: Vec<_> = components.iter().map(|json| number(json) as f32).collect();
    let ints: Vec<_> = components.iter().map(|json| number(json) as i32).collect();
    // SAFETY: `draw` has the context current, and glow takes each count from the slice.
    unsafe {
        match ty {
            "float" => gl.uniform_1_f32_slice(location, &floats),
            "vec2" => gl.uniform_2_f32_slice(location, &floats),
            "vec3" => gl.uniform_3_f32_slice(location, &floats),
            "vec4" => gl.uniform_4_f32_slice(location, &floats),
            "int" | "bool" => gl.uniform_1_i32_slice(location, &ints),
            "ivec2" => gl.uniform_2_i32_slice(location, &ints),
            _ => panic!("the reference cannot upload a {ty}"),
        }
    }
}
