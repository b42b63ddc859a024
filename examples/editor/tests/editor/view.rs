//! `View`, painted by egui_glow into a target that is read back.

use eframe::{
    egui::{Color32, Context, Pos2, RawInput, Rect, Ui, ViewportId, pos2, vec2},
    egui_glow::Painter,
};
use uniformly::{
    Encoding, Format, Gl, Shader, Target, Values, View,
    glam::{UVec2, Vec4},
    glow::HasContext,
};

/// The side of the screen in pixels. It is 16 of egui's points.
const SIDE: u32 = 32;

struct Screen {
    gl: Gl,
    painter: Painter,
}

impl Screen {
    /// Paints one frame over blue. Returns a function that gives the bytes of a pixel, counted from the top left.
    fn paint(&mut self, mut contents: impl FnMut(&mut Ui, &mut Gl)) -> Box<dyn Fn(u32, u32) -> [u8; 3]> {
        let Self { gl, painter } = self;
        let context = Context::default();
        let mut input = RawInput { screen_rect: Some(square(0.0, 0.0, 16.0)), ..RawInput::default() };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(2.0);
        let mut output = context.run_ui(input, |ui| contents(ui, gl));
        let window = Target::new(gl, UVec2::splat(SIDE), Format::Rgba8).unwrap();
        window.clear(gl, Vec4::new(0.0, 0.0, 1.0, 1.0), 1.0).unwrap();
        window.bind(gl).unwrap();
        let primitives = context.tessellate(output.shapes, 2.0);
        painter.paint_and_update_textures([SIDE; 2], 2.0, &primitives, &mut output.textures_delta);
        // SAFETY: `glow` makes the context current.
        assert_eq!(unsafe { gl.glow().get_error() }, 0);
        let texels = window.read(gl).unwrap();
        Box::new(move |x, y| {
            (texels[((SIDE - 1 - y) * SIDE + x) as usize].truncate() * 255.0).round().to_array().map(|byte| byte as u8)
        })
    }
}

fn square(left: f32, top: f32, side: f32) -> Rect {
    Rect::from_min_size(pos2(left, top), vec2(side, side))
}

fn shader(color: &str) -> Shader<Values> {
    Shader::with_source(Values::new(), format!("out vec4 color; void main() {{ color = {color}; }}"))
}

#[test]
fn a_picture_is_placed_clipped_blended_and_painted_over_as_eguis_own_shapes_are() {
    const BLUE: [u8; 3] = [0, 0, 255];
    for make in [Gl::headless, Gl::headless_es] {
        let gl = make().unwrap();
        let mut screen = Screen { painter: Painter::new(gl.glow().clone(), "", None, false).unwrap(), gl };
        let mut view = View::default();
        let mut coordinates = shader("vec4(floor(gl_FragCoord.xy) / 255.0, 0.0, 1.0)");

        // The view hangs over the window's top left corner, and its right side is clipped.
        let at = screen.paint(|ui, gl| {
            ui.set_clip_rect(Rect::from_min_max(Pos2::ZERO, pos2(7.0, 16.0)));
            view.show(ui, gl, square(-2.0, -1.0, 10.0), |gl, target| coordinates.draw(gl, target)).unwrap();
            ui.painter().rect_filled(square(2.0, 2.0, 2.0), 0.0, Color32::GREEN);
        });
        assert_eq!([at(0, 0), at(13, 17), at(14, 17), at(13, 18)], [[4, 17, 0], [17, 0, 0], BLUE, BLUE]);
        assert_eq!(at(6, 6), [0, 255, 0]);

        let mut linear = View::new(Encoding::Srgb);
        let mut translucent = shader("vec4(0.2159, 0.0, 0.0, 0.2)");
        let at = screen.paint(|ui, gl| {
            let error = view.show(ui, gl, square(0.0, 0.0, 10.0), |gl, target| shader("oops").draw(gl, target));
            assert!(error.unwrap_err().to_string().contains("oops"));
            linear.show(ui, gl, square(12.0, 12.0, 4.0), |gl, target| translucent.draw(gl, target)).unwrap();
            for unseen in [square(20.0, 0.0, 4.0), square(1.0, 1.0, 0.0), Rect::NAN] {
                View::default().show(ui, gl, unseen, |_, _| panic!("{unseen} is out of sight")).unwrap();
            }
        });
        assert_eq!(at(3, 19), [3, 0, 0], "the last good picture stays");
        assert!(matches!(at(28, 28), [25 | 26, 0, 204]), "{:?}", at(28, 28));
        screen.painter.destroy();
    }
}
